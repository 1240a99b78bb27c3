"""Text states, such as a machine's mode, as channels of zeros and ones."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from doae.io.text.dialect import plain_name
from doae.recordings.intake import STATE

MAX_STATES = 32
SWITCH_WORDS = {"true": "1", "false": "0", "on": "1", "off": "0"}
NAMES = re.compile(r"\b(mode|state|status|valve|pump|switch|recipe)\b")


def has_states(column: pd.Series) -> bool:
    """Free text, such as a comment, has too many different values."""
    return 0 < column.nunique() <= 4 * MAX_STATES and _spelled(column).nunique() <= MAX_STATES


def is_named_as_state(name: str) -> bool:
    return bool(NAMES.search(plain_name(name)))


def as_channels(column: pd.Series) -> dict[str, np.ndarray]:
    """A column of numbers is one channel. A state is missing where its cell is empty."""
    if column.dtype.kind in "fiub":
        return {str(column.name): column.to_numpy(dtype=float, na_value=np.nan)}
    codes, states = pd.factorize(_spelled(column), sort=True)
    return {
        f"{column.name}{STATE}{state}": np.where(codes < 0, np.nan, codes == at)
        for at, state in enumerate(states)
    }


def spelled(cell: str) -> str:
    return normalize("NFKC", cell).strip().lower()


def _spelled(column: pd.Series) -> pd.Series:
    spellings = {cell: spelled(str(cell)) or None for cell in column.dropna().unique()}
    return column.map(spellings).astype("str")
