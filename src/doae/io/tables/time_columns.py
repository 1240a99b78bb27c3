"""Finding the columns of a table that tell time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from doae.io.text.dialect import plain_name, words_of
from doae.io.text.stamps import DATE, TIME_OF_DAY, per_second, unix_unit

TIME_NAMES = ("time", "timestamp", "time stamp", "datetime", "date time")
TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "date", "elapsed", "t", "ts"}


def time_columns(table: Mapping[str, pd.Series] | pd.DataFrame, given: str | None) -> list[str]:
    """Every column that tells time, the one to use first."""
    ranked = []
    for name, column in table.items():
        words = words_of(str(name))
        bare = " ".join(word for word in words if not per_second(word))
        is_text = column.dtype.kind not in "fiub"
        if name == given:
            ranked.append((0, name))
        elif bare in TIME_NAMES:
            ranked.append((1 + is_text / 2, name))
        elif is_text:
            first = str(column.iloc[0]).strip()
            if re.match(f"{DATE}|{TIME_OF_DAY}", first):
                ranked.append((3 + (":" not in first), name))
        # A name such as "T" or "lap time" is a clock only if the values run like one.
        elif (
            (TIME_WORDS.intersection(words) or (words and not bare) or _is_nameless_time(column))
            and column.dropna().is_monotonic_increasing
            and column.nunique() > len(column) / 10 + (len(column) > 2)
        ):
            ranked.append((2, name))
    return [str(name) for _, name in sorted(ranked, key=lambda pair: pair[0])]


def _is_nameless_time(column: pd.Series) -> bool:
    """Without a header: Unix times, or a first column that rises by even fractions."""
    if not str(column.name).isdigit() or len(column) < 20:
        return False
    steps = np.diff(column.to_numpy(dtype=float)[:100])
    even = column.name == "0" and 0 < steps.max() < min(1.5 * steps.min(), 1)
    return bool(even or unix_unit(column.iloc[0]))


def stamp_column(table: pd.DataFrame, clocks: list[str]) -> pd.Series:
    """The first clock, behind the date if that has a column of its own."""
    column = table[clocks[0]]
    dates = [name for name in clocks[1:] if plain_name(name) == "date"]
    if dates and re.fullmatch(TIME_OF_DAY, str(column.iloc[0]).strip()):
        return (table[dates[0]].astype(str) + " " + column.astype(str)).rename(clocks[0])
    return column
