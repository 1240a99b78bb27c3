"""Finding the columns of a table that tell time."""

import re
from collections.abc import Mapping
from enum import IntEnum, auto

import numpy as np
import pandas as pd

from doae.io.text.stamps import TIME_OF_DAY, is_stamp
from doae.io.text.time_units import per_second, unix_unit
from doae.recordings.names import plain_name, words_of

TIME_NAMES = ("time", "timestamp", "time stamp", "datetime", "date time")
TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "date", "elapsed", "t", "ts"}
# Stamps may repeat, but a column with more frames than this to a value is a signal that steps.
FRAMES_A_STAMP = 10
# With no name to go by, fewer rows could rise evenly by chance. More than the most add nothing.
FEWEST_NAMELESS_ROWS = 20
MOST_NAMELESS_ROWS = 100
# Even steps differ by less than this factor, which allows for rounding but not a lost frame.
EVEN_STEPS = 1.5


class Evidence(IntEnum):
    """Why a column is taken to tell time, the surest first."""

    GIVEN = auto()
    NAMED_NUMBERS = auto()
    NAMED_TEXT = auto()
    RISING_NUMBERS = auto()
    TIMES_OF_DAY = auto()
    DATES = auto()


def time_columns(table: Mapping[str, pd.Series] | pd.DataFrame, given: str | None) -> list[str]:
    """Every column that tells time, the one to use first."""
    found = {}
    for name, column in table.items():
        evidence = Evidence.GIVEN if name == given else _evidence(str(name), column)
        if evidence:
            found[str(name)] = evidence
    return sorted(found, key=found.__getitem__)


def _evidence(name: str, column: pd.Series) -> Evidence | None:
    words = words_of(name)
    without_unit = " ".join(word for word in words if not per_second(word))
    is_text = column.dtype.kind not in "fiub"
    if without_unit in TIME_NAMES:
        return Evidence.NAMED_TEXT if is_text else Evidence.NAMED_NUMBERS
    if is_text:
        first = str(column.iloc[0]).strip()
        if not is_stamp(first):
            return None
        return Evidence.TIMES_OF_DAY if ":" in first else Evidence.DATES
    # A name such as "T", "ms" or "lap time" is a clock only if the values run like one.
    is_only_a_unit = bool(words) and not without_unit
    may_be_time = TIME_WORDS.intersection(words) or is_only_a_unit or _is_nameless_time(column)
    return Evidence.RISING_NUMBERS if may_be_time and _runs_like_a_clock(column) else None


def _runs_like_a_clock(column: pd.Series) -> bool:
    too_few_values = len(column) / FRAMES_A_STAMP
    if len(column) > 2:  # With enough rows to show it, a clock has moved at least once.
        too_few_values += 1
    return column.dropna().is_monotonic_increasing and column.nunique() > too_few_values


def _is_nameless_time(column: pd.Series) -> bool:
    """Without a header: Unix times, or a first column that rises by even fractions."""
    if not str(column.name).isdigit() or len(column) < FEWEST_NAMELESS_ROWS:
        return False
    if unix_unit(column.iloc[0]):
        return True
    steps = np.diff(column.to_numpy(dtype=float)[:MOST_NAMELESS_ROWS])
    return column.name == "0" and bool(0 < steps.max() < min(EVEN_STEPS * steps.min(), 1))


def stamp_column(table: pd.DataFrame, clocks: list[str]) -> pd.Series:
    """The first clock, behind the date if that has a column of its own."""
    column = table[clocks[0]]
    dates = [name for name in clocks[1:] if plain_name(name) == "date"]
    if dates and re.fullmatch(TIME_OF_DAY, str(column.iloc[0]).strip()):
        return (table[dates[0]].astype(str) + " " + column.astype(str)).rename(clocks[0])
    return column
