"""Text states, such as a machine's mode, as channels of zeros and ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.details import State
from doae.recordings.names import plain_cell, plain_name

# Free text, such as a comment, has more different values than this.
MAX_STATES = 32
# Each state may be typed in a few ways. With more, the text is not worth tidying to count them.
MAX_SPELLINGS = 4 * MAX_STATES
NAMES = re.compile(r"\b(mode|state|status|valve|pump|switch|recipe)\b")


class Channels(NamedTuple):
    """Columns as numbers, by channel name."""

    values: dict[str, np.ndarray]
    states: dict[str, State]


def has_states(column: pd.Series) -> bool:
    return 0 < column.nunique() <= MAX_SPELLINGS and _tidied(column).nunique() <= MAX_STATES


def is_named_as_state(name: str) -> bool:
    return bool(NAMES.search(plain_name(name)))


def as_channels(columns: Iterable[pd.Series]) -> Channels:
    """A column of numbers is one channel. A state is missing where its cell is empty."""
    channels = Channels({}, {})
    for column in columns:
        name = str(column.name)
        if column.dtype.kind in "fiub":
            channels.values[name] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        codes, words = pd.factorize(_tidied(column), sort=True)
        for code, word in enumerate(words):
            state = State(name, word)
            channels.values[state.channel] = np.where(codes < 0, np.nan, codes == code)
            channels.states[state.channel] = state
    return channels


def _tidied(column: pd.Series) -> pd.Series:
    words = {cell: plain_cell(str(cell)) or None for cell in column.dropna().unique()}
    return column.map(words).astype("str")
