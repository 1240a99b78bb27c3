"""From a column of times to seconds, a rate and gaps."""

import re
import warnings

import numpy as np
import pandas as pd

from doae.formats.text import line_error

# A pause longer than this many usual steps is a boundary.
GAP_STEPS = 4.5
UNITS = {
    "ns|nanos|nanoseconds?": 1e9,
    "[uµμ]s|usec|micros|microseconds?": 1e6,
    "ms|msecs?|millis|milliseconds?": 1e3,
    "s|secs?|seconds?": 1.0,
    "mins?|minutes?": 1 / 60,
    "h|hours?": 1 / 3600,
    "days?": 1 / 86_400,
}
TIME_OF_DAY = r"(\d{1,3}:)?\d{1,2}:\d{2}([.,]\d+)?"
DAY = 86_400


def words_of(name: str) -> list[str]:
    """A column name's words, in lower case.

    >>> words_of("SampleTime_fine (ms)")
    ['sample', 'time', 'fine', 'ms']
    """
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def to_seconds(source: str, column: pd.Series, unit: str, notes: list[str]) -> np.ndarray:
    """Numbers keep their own zero; dates and times of day count from the first row."""
    if column.dtype.kind in "fiu":
        seconds = _from_numbers(column, unit, notes)
    else:
        seconds = _from_dates(column)
    unread = ~np.isfinite(seconds)
    if unread.any():
        at = int(unread.argmax())
        cell = "an empty cell" if pd.isna(column.iloc[at]) else f'"{column.iloc[at]}"'
        raise line_error(
            source,
            column.index[at],
            f'{cell} in the column "{column.name}" is not a time like the others. '
            "Correct or remove the row.",
        )
    back = np.flatnonzero(np.diff(seconds) < 0)
    if len(back):
        before, after = column.iloc[back[0] : back[0] + 2]
        raise line_error(
            source,
            column.index[back[0] + 1],
            f"time goes back from {before} to {after}. If the logger restarted here, split the "
            f'file in two; if the rows are out of order, sort them by the column "{column.name}".',
        )
    return seconds


def rate_and_gaps(seconds: np.ndarray) -> tuple[float | None, np.ndarray]:
    """Frames a second, and the frames that follow a gap.

    >>> rate_and_gaps(np.array([0, 0.5, 1, 9, 9.5]))
    (2.0, array([3]))
    """
    steps = np.diff(seconds)
    if not steps.any():
        return None, np.array([], dtype=int)
    # Stamps often come in bursts, so the usual step is taken from among the longer ones.
    gaps = steps > GAP_STEPS * np.quantile(steps[steps > 0], 0.6, method="lower")
    steps = steps[~gaps]
    usual = np.median(steps)
    # Lost frames leave steps that are whole multiples of the true one.
    if usual > 0 and np.all(np.abs(steps / usual - np.round(steps / usual).clip(1)) < 0.1):
        single = steps < 1.5 * usual
        steps = steps[single] if usual > 0.0025 or single.mean() > 0.95 else steps
    return float(f"{1 / steps.mean():.6g}"), np.flatnonzero(gaps) + 1


def _from_numbers(column: pd.Series, unit: str, notes: list[str]) -> np.ndarray:
    numbers = column.to_numpy(dtype=np.float64)
    for word in words_of(f"{column.name} {unit}"):
        for pattern, per_second in UNITS.items():
            if re.fullmatch(pattern, word):
                return numbers / per_second
    for per_second in (1e9, 1e6, 1e3, 1.0):
        if 1e8 < numbers[0] / per_second < 1e10:  # Only a Unix time is this large.
            return numbers / per_second
    step = np.median(np.diff(numbers)) if len(numbers) > 1 else 1
    # Long steps may be milliseconds, and these values may be a spreadsheet's days since 1900.
    if step >= 2 or (30_000 < numbers[0] < 60_000 and step < 1):
        notes.append(
            f'assumed seconds in "{column.name}"; if not, name it "time (ms)" or "time (days)"'
        )
    return numbers


def _from_dates(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if column.dtype.kind == "M":
        return _elapsed(column)
    text = column.astype(str).str.strip().str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    if re.fullmatch(TIME_OF_DAY, str(text.iloc[0])):
        text = text.where(text.str.count(":") == 2, "0:" + text)
        seconds = _elapsed(pd.Series(pd.to_timedelta(text, errors="coerce")))
        return np.unwrap(seconds, period=DAY)
    # Many programs leave the fraction off whole seconds.
    text = text.str.replace(r"(\d:\d\d:\d\d)(?![.\d])", r"\1.0", regex=True)
    readings = []
    for layout, day_first in (("ISO8601", False), (None, False), (None, True)):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            stamps = pd.to_datetime(
                text, errors="coerce", utc=True, format=layout, dayfirst=day_first
            )
        readings.append(_elapsed(stamps))
        if layout and stamps.notna().all():
            break
    # With day and month swapped, a recording that crosses midnight would seem to last a month.
    return min(readings, key=lambda s: (np.isnan(s).sum(), np.nansum(np.abs(np.diff(s)))))


def _elapsed(stamps: pd.Series) -> np.ndarray:
    return (stamps - stamps.iloc[0]).dt.total_seconds().to_numpy()
