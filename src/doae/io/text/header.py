"""Telling titles, the header and a row of units from the block of numbers below them.

The last of a file's first rows show which columns hold numbers or times. Data starts at the
first row with those and no words in these columns, and the header is looked for upwards from there.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from doae.errors import DoaeError, NotARecording
from doae.io.text.dialect import Row
from doae.io.text.numbers import is_missing, is_number
from doae.io.text.stamps import is_stamp
from doae.recordings.names import plain_name

UNIT = re.compile(r"-*|[(\[].*|.*[/°%^].*|[mµμunk]?(s|sec|V|m|g|N|Hz|Pa|A)|deg|rad|(no_)?units?")
TAG = re.compile(
    r"(tag|sensor|signal|variable|point|channel|metric|parameter|field|entity)( ?name| id)?|name"
)
VALUE_WORDS = ("val", "value", "reading")
VALUE = re.compile("|".join(VALUE_WORDS))
COMMENT_MARKS = ("%", "//")

# A header that is told by its names is looked for in this many rows, which outlasts a title block.
TITLE_ROWS = 50
# This many rows in a row are taken for data: a title block has no such run of numbers.
DATA_ROWS = 20
# A sparse table has rows with no number, so a few rows with numbers are enough to make it data.
ENOUGH_NUMERIC_ROWS = 3


class Layout(NamedTuple):
    header: list[str]
    """Empty if the file has none; likewise `units`."""
    units: list[str]
    body: Sequence[Row]


class Tally(NamedTuple):
    """What a row has in the columns where data has numbers. Missing values count as neither."""

    numbers: int
    words: int

    @property
    def is_data(self) -> bool:
        return self.numbers > 0 and self.words == 0


def find_layout(source: object, head: str, rows: Sequence[Row]) -> Layout:
    """`rows` are the first of a file's `head`."""
    # A long table's values may all be words, so it is known by its header instead.
    lower = head.lower()
    may_be_long = any(word in lower for word in VALUE_WORDS)  # Most files are spared the search.
    for at, row in enumerate(rows[:-1][:TITLE_ROWS] if may_be_long else ()):
        if not _has_number(row.cells) and long_columns(row.cells):
            return _with_units(row.cells, rows[at + 1 :])
    numeric = _numeric_columns(source, rows)
    start = _start_of_data(rows, numeric)
    above_data = [_tally(row, numeric) for row in rows[:start]]
    layout = _under_header(rows, above_data, width=max(numeric) + 1)
    return layout or _without_names(rows[start:])


def given_layout(source: object, rows: Sequence[Row], header_line: int) -> Layout:
    """`rows` begin at `header_line`. If that is 0, no line names the columns."""
    if not header_line:
        numeric = _numeric_columns(source, rows)
        start = next((at for at, row in enumerate(rows) if _tally(row, numeric).is_data), 0)
        return Layout([], [], rows[start:])
    if not any(_has_number(row.cells) for row in rows):
        raise NotARecording(source, f"it holds no rows of numbers below line {header_line}")
    header, *body = rows
    if header.line != header_line or not body:
        raise DoaeError(
            f"{source}: line {header_line} is no header with rows below it. Check --header-line, "
            "which counts every line from 1, as an editor does."
        )
    return _with_units(uncommented(header.cells), body)


def long_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """The columns of tags and of values, if this is a table with a row for each reading."""
    values = [name for name in names if VALUE.fullmatch(plain_name(name))]
    has_room_for_time = len(names) > 2
    if len(values) != 1 or not has_room_for_time:
        return None
    tags = [name for name in names if TAG.fullmatch(plain_name(name))]
    return (tags[0], values[0]) if tags else None


def is_units_row(cells: Sequence[str]) -> bool:
    return _mostly_units(cells) and not _has_number(cells)


def uncommented(header: Sequence[str]) -> list[str]:
    """NumPy and others write the header as a comment.

    >>> uncommented(["# time", "x"])
    ['time', 'x']
    """
    return [header[0].lstrip("# "), *header[1:]] if header else []


def _with_units(header: list[str], below: Sequence[Row]) -> Layout:
    first = below[0].cells
    if len(below) > 1 and is_units_row(first) and not any(map(is_stamp, first)):
        return Layout(header, first, below[1:])
    return Layout(header, [], below)


def _numeric_columns(source: object, rows: Sequence[Row]) -> set[int]:
    """The columns in which the last rows have numbers. A file that is no table is refused."""
    last_rows = rows[len(rows) // 2 :][-DATA_ROWS:]
    with_numbers = (row for row in last_rows if _has_number(row.cells))
    n_numeric = len(list(islice(with_numbers, ENOUGH_NUMERIC_ROWS)))
    if n_numeric == 0 or n_numeric < min(len(last_rows) / 2, ENOUGH_NUMERIC_ROWS):
        raise NotARecording(source, "it holds no rows of numbers")
    if _is_list_of_properties(rows):
        raise NotARecording(source, "it is a list of properties")
    columns = zip_longest(*(row.cells for row in last_rows), fillvalue="")
    return {at for at, cells in enumerate(columns) if _has_figure(cells)}


def _is_list_of_properties(rows: Sequence[Row]) -> bool:
    """Whether each of several rows is a name of its own, with at most one value."""
    if not all(len(cells) <= 2 and re.fullmatch(r"\D+", cells[0]) for _, cells in rows):
        return False
    return len(rows) > 2 and len({cells[0] for _, cells in rows}) == len(rows)


def _down_to_plain_data(rows: Sequence[Row]) -> Iterator[Row]:
    """Only the rows down to the first long run of full rows of figures need a close look."""
    width = len(rows[-1].cells)
    run = 0
    for row in rows:
        yield row
        is_plain = len(row.cells) >= width and re.match(r"[-\d]", row.cells[0])
        run = run + 1 if is_plain else 0
        if run == DATA_ROWS:
            return


def _tally(row: Row, numeric: set[int]) -> Tally:
    cells = [cell for at, cell in enumerate(row.cells) if at in numeric and not is_missing(cell)]
    numbers = sum(map(_is_figure, cells))
    return Tally(numbers, words=len(cells) - numbers)


def _start_of_data(rows: Sequence[Row], numeric: set[int]) -> int:
    """A title line can pass for data, but not if a whole row of names is still to come."""
    earliest = 0
    if len(numeric) > 1:  # In a lone column, one stray word would look like a row of names.
        first_half = islice(_down_to_plain_data(rows), len(rows) // 2)
        words = (_tally(row, numeric).words for row in first_half)
        earliest = next((at for at, count in enumerate(words) if count == len(numeric)), 0)
    start = earliest
    for start, row in islice(enumerate(_down_to_plain_data(rows)), earliest, None):
        if _tally(row, numeric).is_data:
            return start
    return start


def _under_header(rows: Sequence[Row], above_data: list[Tally], width: int) -> Layout | None:
    """Going up from the data, the header is the full row with the most words.

    `width` reaches the last column of numbers. A comment or a narrower row ends the search.
    """
    header_at = None
    units_row = None
    for at in reversed(range(len(above_data))):
        row, tally = rows[at], above_data[at]
        if header_at is None:
            is_below_names = at > 0 and len(rows[at - 1].cells) >= max(len(row.cells), width)
            if is_below_names and _mostly_units(row.cells) and not tally.numbers:
                units_row = row
                continue
        if row.cells[0].startswith(COMMENT_MARKS) or len(row.cells) < width:
            break
        if header_at is None or tally.words > above_data[header_at].words:
            header_at = at
    if header_at is None:
        return None
    body = rows[header_at + 1 :]
    if units_row:
        body = [row for row in body if row is not units_row]
    return Layout(uncommented(rows[header_at].cells), units_row.cells if units_row else [], body)


def _without_names(rows: Sequence[Row]) -> Layout:
    """All of `rows` look like data, but the first may stand where a header would."""
    first = rows[0].cells
    # pandas numbers the columns that have no names.
    filled = [cell for cell in first if cell]
    if len(rows) > 1 and len(filled) > 1 and filled == [str(at) for at in range(len(filled))]:
        return Layout(first, [], rows[1:])
    # Some loggers write zeros there, even in the column of clock times.
    is_zeros = not "".join(first).strip("0.")
    if is_zeros and any(":" in cell for cell in rows[-1].cells):
        return Layout([], [], rows[1:])
    return Layout([], [], rows)


def _is_figure(cell: str) -> bool:
    """A number or a time. A name such as "Probe 2024" only looks like a date."""
    return is_number(cell) or (is_stamp(cell) and (cell[0].isdigit() or ":" in cell))


def _has_figure(cells: Sequence[str]) -> bool:
    """A column of numbers shows it at once, and one of words has few different ones."""
    return _is_figure(cells[0]) or any(map(_is_figure, set(cells)))


def _has_number(cells: Sequence[str]) -> bool:
    return any(map(is_number, cells))


def _mostly_units(cells: Sequence[str]) -> bool:
    return sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2
