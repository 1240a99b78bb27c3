"""From cells to numbers, however they are spelled, for files and streams alike."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from doae.recordings.names import plain_cell

MISSING = ("", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "?", "-", "--")
SWITCH_WORDS = {"true": "1", "false": "0", "on": "1", "off": "0"}

# What looks like a number, with either decimal mark.
NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+−]?\d+)?|[-+]?inf(inity)?", re.I)
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+(e[-+−]?\d+)?", re.I)
DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+(e[-+−]?\d+)?", re.I)
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
# By decimal mark. Thousands separators are clear only where one follows.
GROUPED = {
    ".": re.compile(r"-?\d{1,3}([, ']\d\d\d)+\.\d+"),
    ",": re.compile(r"-?\d{1,3}([. ']\d\d\d)+,\d+"),
}


class UnclearComma(ValueError):
    """A cell such as 1,250, with nothing beside it to say what its comma is."""

    def __init__(self, cell: str) -> None:
        super().__init__(f'the comma in "{cell}" may mark decimals or thousands')
        self.cell = cell


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that these trimmed cells use; None if they have no fractions.

    >>> decimal_mark(["1.250", "999,5"], ";"), decimal_mark(["1.5"], ";"), decimal_mark(["7"], ";")
    (',', '.', None)
    """
    unclear = None
    has_point = False
    for cell in cells:
        if "," not in cell:
            has_point = has_point or bool(DECIMAL_POINT.fullmatch(cell))
        elif DECIMAL_COMMA.fullmatch(cell):
            # Semicolons part the cells where, and because, commas mark decimals.
            if delimiter == ";" or not THOUSANDS.fullmatch(cell):
                return ","
            unclear = unclear or cell
    if unclear:
        raise UnclearComma(unclear)
    return "." if has_point else None


def number_of(cell: str, decimal: str) -> float | None:
    """NaN if the cell is missing, and None if it is a word.

    >>> number_of("1.234,5", ","), number_of("1.5", ","), number_of(" ON", "."), number_of("?", ".")
    (1234.5, None, 1.0, nan)
    """
    number = _plain_number(cell, decimal)
    if number is not None:
        return number
    cell = plain_cell(cell).replace("−", "-")
    if is_missing(cell):
        return np.nan
    if GROUPED[decimal].fullmatch(cell):
        cell = re.sub(rf"[^-\d{decimal}]", "", cell)
    return _plain_number(SWITCH_WORDS.get(cell, cell), decimal)


def numbers_of(column: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The column's numbers, and which of its cells are words."""
    codes, cells = pd.factorize(column)
    numbers, is_word = numbers_by_code(cells.tolist(), decimal)
    return numbers[codes], is_word[codes]


def numbers_by_code(different: Iterable[object], decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The same for a column's different cells, and last for an empty one, whose code is -1."""
    found = [number_of(str(cell), decimal) for cell in different]
    found.append(np.nan)
    return np.array(found, dtype=float), np.array([number is None for number in found])


def _plain_number(cell: str, decimal: str) -> float | None:
    # Python would take 1_0 for ten. Beside decimal commas, a point may mark thousands.
    if "_" in cell or (decimal == "," and "." in cell):
        return None
    try:
        return float(cell.replace(decimal, "."))
    except ValueError:
        return None
