"""Telling titles, the header and a row of units from the block of numbers below them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from doae.errors import NotARecording
from doae.io.text.dialect import plain_name
from doae.io.text.stamps import DATE, TIME_OF_DAY

MISSING = ["", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "?", "-", "--"]
NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+−]?\d+)?|[-+]?inf(inity)?", re.I)
UNIT = re.compile(r"-*|[(\[].*|.*[/°%^].*|[mµμunk]?(s|sec|V|m|g|N|Hz|Pa|A)|deg|rad|(no_)?units?")

TAG = re.compile(r"(tag|sensor|signal|variable|point|channel|metric|parameter)( ?name| id)?|name")
VALUE = re.compile(r"val(ue)?|reading")

PLAIN_ROWS = 20

Row = tuple[int, list[str]]


class Layout(NamedTuple):
    header: list[str]
    """Empty if the file has none; likewise `units`."""
    units: list[str]
    body: list[Row]


def long_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """The columns of tags and of values, if this is a table with a row for each reading."""
    tags, values = ([x for x in names if kind.fullmatch(plain_name(x))] for kind in (TAG, VALUE))
    return (tags[0], values[0]) if tags and len(values) == 1 and len(names) > 2 else None


def is_units_row(cells: Sequence[str]) -> bool:
    return _mostly_units(cells) and not any(map(NUMBER.fullmatch, cells))


def _mostly_units(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def find_layout(source: object, rows: list[Row]) -> Layout:
    """`rows` are a file's first, with their line numbers. The last of them show what data is."""
    for at, (_, cells) in enumerate(rows[:-1][:50]):
        if not any(map(NUMBER.fullmatch, cells)) and long_columns(cells):
            return Layout(cells, [], rows[at + 1 :])
    tail = [cells for _, cells in rows[len(rows) // 2 :][-20:]]
    numeric = {at for cells in tail for at, cell in enumerate(cells) if NUMBER.fullmatch(cell)}
    if 2 * sum(any(map(NUMBER.fullmatch, cells)) for cells in tail) < max(min(len(tail), 6), 1):
        raise NotARecording(source, "it holds no rows of numbers")
    keys = [cells[0] for _, cells in rows if len(cells) <= 2 and re.fullmatch(r"\D+", cells[0])]
    if len(set(keys)) == len(rows) > 2:
        raise NotARecording(source, "it is a list of properties")
    # Only the lines down to the first run of plain data need a close look.
    plain = "".join(
        "01"[len(row) >= len(tail[-1]) and bool(re.match(r"[-\d]", row[0]))] for _, row in rows
    )
    close = rows[: (plain + "1" * PLAIN_ROWS).index("1" * PLAIN_ROWS) + PLAIN_ROWS]
    # What each row has in the columns where data has numbers.
    found = [[c for at, c in enumerate(cells) if at in numeric] for _, cells in close]
    numbers = [sum(map(bool, map(NUMBER.fullmatch, cells))) for cells in found]
    words = [
        sum(cell.lower() not in MISSING for cell in cells) - count
        for cells, count in zip(found, numbers, strict=True)
    ]
    # A title line can pass for data, but not if a whole row of names is still to come.
    names = words.index(len(numeric)) if len(numeric) > 1 and len(numeric) in words else 0
    names *= names < len(rows) // 2
    data = (at for at in range(names, len(close)) if numbers[at] and not words[at])
    start = next(data, len(close) - 1)

    units, best = [], None
    for at in reversed(range(start)):
        cells = rows[at][1]
        if best is None and re.match(f"{DATE}|{TIME_OF_DAY}", cells[0]) and not words[at]:
            continue  # A row of a sparse table, with no number yet.
        below_names = at > 0 and len(rows[at - 1][1]) >= max(len(cells), max(numeric) + 1)
        if best is None and below_names and _mostly_units(cells) and not numbers[at]:
            units = cells
        elif cells[0].startswith(("%", "//")) or len(cells) <= max(numeric):
            break
        elif best is None or words[at] > words[best]:
            best = at
    if best is not None:
        first, *others = rows[best][1]
        body = [row for row in rows[best + 1 :] if row[1] is not units]
        return Layout([first.lstrip("# "), *others], units, body)
    named = [cell for cell in rows[start][1] if cell]
    if len(named) > 1 and named == list(map(str, range(len(named)))) and rows[start + 1 :]:
        return Layout(rows[start][1], [], rows[start + 1 :])  # pandas numbers unnamed columns.
    # Some loggers write zeros where the header belongs, even in the column of clock times.
    blank = not "".join(rows[start][1]).strip("0.") and any(":" in cell for cell in rows[-1][1])
    return Layout([], [], rows[start + blank :])
