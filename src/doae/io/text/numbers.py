"""From text to numbers, however they are spelled."""

import re

import numpy as np
import pandas as pd

from doae.io.tables.states import SWITCH_WORDS, spelled
from doae.io.text.header import MISSING

# Thousands separators are clear where a decimal mark follows.
GROUPED = {
    mark: re.compile(r"-?\d{1,3}([" + other + " '" + rf"]\d\d\d)+[{mark}]\d+")
    for mark, other in (".,", ",.")
}


def number_of(cell: str, decimal: str) -> float | None:
    """NaN if the cell is missing, and None if it is a word.

    >>> number_of("1.234,5", ","), number_of("1.5", ","), number_of(" ON", "."), number_of("?", ".")
    (1234.5, None, 1.0, nan)
    """
    cell = spelled(cell).replace("−", "-")
    if cell in MISSING:
        return np.nan
    if GROUPED[decimal].fullmatch(cell):
        cell = re.sub(f"[^-\\d{decimal}]", "", cell)
    if "_" in cell or (decimal == "," and "." in cell):
        return None
    try:
        return float(SWITCH_WORDS.get(cell, cell).replace(decimal, "."))
    except ValueError:
        return None


def numbers_of(column: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The column's numbers, and which of its cells are words."""
    codes, cells = pd.factorize(column)
    found = np.array([*(number_of(str(cell), decimal) for cell in cells.tolist()), np.nan], object)
    return found.astype(float)[codes], np.equal(found, np.array(None))[codes]
