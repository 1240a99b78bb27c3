"""Times with colons and no date, which start again and may leave their unit unclear."""

import re

import numpy as np
import pandas as pd

from doae.io.text.dialect import line_error
from doae.io.text.time_units import is_near_rate, per_second
from doae.recordings.clock import DAY, HOUR
from doae.recordings.timing import usual_step

TWO_NUMBERS = r"\d{1,3}:\d\d"
# A fall of all but this share of a cycle is its end, and not the start of another trial.
CYCLE_END = 0.05


def are_hours_and_minutes(source: object, column: pd.Series, unit: str, rate: float | None) -> bool:
    """Whether times like 08:00 are those, and not minutes and seconds. If unsure, it asks."""
    if not re.fullmatch(TWO_NUMBERS, str(column.array[0]).strip()):
        return False
    text = column.dropna().astype(str).str.strip()
    if not text.str.fullmatch(TWO_NUMBERS).all():
        return False  # Some have a fraction, or hours before their minutes.
    stated = f"{unit} {column.name}".lower()
    if "h:m" in stated or "m:s" in stated:
        return "h:m" in stated
    if count := per_second(stated):
        return count < 1
    larger, smaller = text.str.split(":", expand=True).astype(float).to_numpy().T
    minutes = 60 * larger + smaller
    if minutes.max() > DAY / 60:
        return False
    steps = np.diff(minutes)
    if np.any(steps < -(1 - CYCLE_END) * DAY / 60):
        return True
    if rate and np.any(steps > 0):
        for step in (steps.mean(), usual_step(steps)):
            if is_near_rate(1, rate * step) or is_near_rate(1, 60 * rate * step):
                return not is_near_rate(1, rate * step)
    raise line_error(
        source,
        column.index[0],
        f'"{text.iloc[0]}" in the column "{column.name}" may be hours and minutes, or minutes and '
        "seconds. Give --time-unit min for the first, or --time-unit s for the second.",
    )


def past_midnight(seconds: np.ndarray, series: np.ndarray | None = None) -> np.ndarray:
    """Times of day that go on past midnight, in each of `series`. A long step forward is a pause.

    >>> past_midnight(np.array([25_200.0, 86_000, 100])).tolist()
    [25200.0, 86000.0, 86500.0]
    """
    if series is None:
        return seconds + DAY * np.cumsum(np.diff(seconds, prepend=seconds[0]) < -DAY / 2)
    return (
        pd.Series(seconds)
        .groupby(series)
        .transform(lambda x: past_midnight(x.to_numpy()))
        .to_numpy()
    )


def past_the_hour(seconds: np.ndarray) -> np.ndarray:
    """Spreadsheets show a time with a fraction as 59:59.9, without its hour."""
    falls = np.diff(seconds, prepend=seconds[0]) < -(1 - CYCLE_END) * HOUR
    return seconds + HOUR * np.cumsum(falls) if np.ptp(seconds) < HOUR else seconds
