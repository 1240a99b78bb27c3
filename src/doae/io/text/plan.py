"""What the first lines of delimited text say about how to parse the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import filterfalse, islice
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.text.dialect import Row, find_delimiter, first_rows, line_error, split_line
from doae.io.text.header import Layout, find_layout, given_layout, long_columns
from doae.io.text.numbers import (
    DECIMAL_POINT,
    UnclearComma,
    decimal_mark,
    is_missing,
    is_number,
)
from doae.io.text.stamps import is_stamp
from doae.recordings.names import distinct
from doae.recordings.recording import MAX_CHANNELS

# A file is judged by its head: enough for a long title block and as many rows of data again.
HEAD_LINES = 300
HEAD_CHARACTERS = 2**18
# Up to half of a table's columns may be set aside.
MAX_COLUMNS = 2 * MAX_CHANNELS

WITH_THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
HUNDREDS = re.compile(r"-?[1-9]\d\d")

IsText = Callable[[str], bool]


class Kind(Enum):
    """What a column starts with."""

    NUMBERS = auto()
    WORDS = auto()
    """It may yet turn out to be numbers, with a stray word or an unusual spelling."""
    NOTHING = auto()
    TEXT = auto()
    """It stays text, even where it looks like numbers."""


class Plan(NamedTuple):
    names: list[str]
    units: list[str]
    kinds: list[Kind]
    delimiter: str
    decimal: str
    is_spaced: bool
    """Whether spaces part the cells, or stand before quotes."""
    trailing_cells: int
    """The empty cells past the header's last in the first row, as spreadsheets leave them."""
    first_line: int
    """The line of the first row of data."""
    missing: tuple[str, ...] = ()
    """Further words for a missing value, in lower case."""


def head_of(text: str) -> str:
    """The whole lines by which a file is judged."""
    return text if len(text) <= HEAD_CHARACTERS else text[: text.rfind("\n", 0, HEAD_CHARACTERS)]


def plan_table(
    source: object,
    text: str,
    is_text: IsText,
    delimiter: str | None = None,
    header_line: int | None = None,
) -> Plan:
    """`is_text` says, of a column's name, whether it stays text. `header_line` is 0 for none."""
    head = head_of(text)
    # Empty lines stand in for those above the header, so that lines keep their numbers.
    n_above = min(max((header_line or 0) - 1, 0), len(head))
    if n_above:
        head = "\n" * n_above + "\n".join(head.split("\n")[n_above:])
    delimiter = delimiter or find_delimiter(head)
    rows = first_rows(source, head, delimiter, n_above + HEAD_LINES)
    if header_line is None:
        layout = find_layout(source, head, rows)
    else:
        layout = given_layout(source, rows, header_line)
    return plan_layout(source, head, layout, delimiter, is_text)


def plan_layout(source: object, head: str, layout: Layout, delimiter: str, is_text: IsText) -> Plan:
    """For a reader that knows the `layout` of the file's `head`."""
    header, units, body = layout
    width = len(header or body[0].cells)
    if width > MAX_COLUMNS:
        raise DoaeError(
            f"{source} has {width} columns, past the limit of {MAX_CHANNELS} channels. "
            "If frames run along the columns, transpose it."
        )
    names = distinct(header or map(str, range(width)))
    long = long_columns(names) or ()
    kinds = [
        Kind.TEXT if is_text(name) or name in long else _kind(body, at)
        for at, name in enumerate(names)
    ]
    cells_may_hold_commas = "," in head and (delimiter != "," or '"' in head)
    decimal = _decimal_mark(source, body, delimiter) if cells_may_hold_commas else "."
    if delimiter == ";" and decimal == ".":
        _refuse_unclear_points(source, body)
    first_line = body[0].line
    first_row = split_line(head.split("\n", first_line)[first_line - 1], delimiter)
    trailing_cells = max(len(first_row) - width, 0)
    is_spaced = delimiter == " " or ('"' in head and f'{delimiter} "' in head)
    return Plan(names, units, kinds, delimiter, decimal, is_spaced, trailing_cells, first_line)


def _kind(body: Sequence[Row], column: int) -> Kind:
    """Judged by the first two cells that are not missing, so that one stray does not decide."""
    cells = (row.cells[column] for row in body if column < len(row.cells))
    opening = list(islice(filterfalse(is_missing, cells), 2))
    if not opening:
        return Kind.NOTHING
    if all(map(is_number, opening)):
        return Kind.NUMBERS
    # Every cell of a clock differs, so trying each as a number would be slow.
    if len(opening) > 1 and all(":" in cell and is_stamp(cell) for cell in opening):
        return Kind.TEXT
    return Kind.WORDS


def _decimal_mark(source: object, body: Sequence[Row], delimiter: str) -> str:
    try:
        return decimal_mark((cell for row in body for cell in row.cells), delimiter) or "."
    except UnclearComma as cause:
        line = next(row.line for row in body if cause.cell in row.cells)
        problem = f"{cause}. Save the file with decimal points and no thousands separator."
        raise line_error(source, line, problem) from cause


def _cells(body: Sequence[Row]) -> Iterator[tuple[int, int, str]]:
    """Each with its line and column."""
    return ((row.line, at, cell) for row in body for at, cell in enumerate(row.cells))


def _refuse_unclear_points(source: object, body: Sequence[Row]) -> None:
    """Where semicolons part the cells, a 1.002 below a 999 may well be a thousand and two."""
    pointed = []
    for line, at, cell in _cells(body):
        if WITH_THOUSANDS_POINT.fullmatch(cell):
            pointed.append((line, at, cell))
        elif DECIMAL_POINT.fullmatch(cell):
            return
    with_hundreds = {at for _, at, cell in _cells(body) if HUNDREDS.fullmatch(cell)}
    for line, at, cell in pointed:
        if at in with_hundreds and abs(float(cell)) < 100:
            raise line_error(
                source,
                line,
                f'the point in "{cell}" may mark decimals or thousands. '
                "Save the file with no thousands separator, or with commas between the cells.",
            )
