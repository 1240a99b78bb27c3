"""What the first lines of delimited text say about how to parse the rest."""

from collections.abc import Callable
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.text.dialect import Row, find_delimiter, line_error, split_line, split_rows
from doae.io.text.header import find_layout, long_columns
from doae.io.text.numbers import (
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

IsText = Callable[[str], bool]


class Plan(NamedTuple):
    names: list[str]
    units: list[str]
    text_columns: set[int]
    """Those that stay text, even where they look like numbers."""
    numeric_columns: set[int]
    """Those that start with numbers. In the others, a word such as "none" may be a state."""
    delimiter: str
    decimal: str
    is_spaced: bool
    """Whether spaces part the cells, or stand before quotes."""
    trailing_cells: int
    """The empty cells past the header's last in the first row, as spreadsheets leave them."""
    first_line: int
    """The line of the first row of data."""


def plan_table(source: object, text: str, is_text: IsText, delimiter: str | None = None) -> Plan:
    """`is_text` says, of a column's name, whether it stays text."""
    head = text
    if len(text) > HEAD_CHARACTERS:
        head = text[: text.rfind("\n", 0, HEAD_CHARACTERS)]
    delimiter = delimiter or find_delimiter(head)
    header, units, body = find_layout(source, list(split_rows(source, head, delimiter, HEAD_LINES)))
    width = len(header or body[0].cells)
    if width > MAX_COLUMNS:
        raise DoaeError(
            f"{source} has {width} columns, past the limit of {MAX_CHANNELS} channels. "
            "If frames run along the columns, transpose it."
        )
    names = distinct(header or map(str, range(width)))
    long = long_columns(names) or ()
    text_columns = set()
    numeric_columns = set()
    for at, name in enumerate(names):
        opening = _opening_cells(body, at)
        if is_text(name) or name in long or _are_clock_times(opening):
            text_columns.add(at)
        elif opening and all(map(is_number, opening)):
            numeric_columns.add(at)
    decimal = _decimal_mark(source, body, delimiter)
    first_line = body[0].line
    first_row = split_line(head.split("\n", first_line)[first_line - 1], delimiter)
    trailing_cells = max(len(first_row) - width, 0)
    is_spaced = delimiter == " " or f'{delimiter} "' in head
    return Plan(
        names,
        units,
        text_columns,
        numeric_columns,
        delimiter,
        decimal,
        is_spaced,
        trailing_cells,
        first_line,
    )


def _opening_cells(body: list[Row], column: int) -> list[str]:
    """The first two that are not missing, so that one stray cell does not decide."""
    found = []
    for _, cells in body:
        if column < len(cells) and not is_missing(cells[column]):
            found.append(cells[column])
            if len(found) == 2:
                break
    return found


def _are_clock_times(cells: list[str]) -> bool:
    """Every cell of such a column differs, so trying each as a number would be slow."""
    return len(cells) > 1 and all(":" in cell and is_stamp(cell) for cell in cells)


def _decimal_mark(source: object, body: list[Row], delimiter: str) -> str:
    try:
        return decimal_mark([cell for row in body for cell in row.cells], delimiter) or "."
    except UnclearComma as cause:
        line = next(row.line for row in body if cause.cell in row.cells)
        problem = f"{cause}. Save the file with decimal points and no thousands separator."
        raise line_error(source, line, problem) from cause
