"""From a column of times, however they are spelled, to seconds and a clock."""

import re
import warnings
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.text.dialect import line_error, words_of
from doae.recordings.clock import DAY, Clock

# Each unit's spellings, and how many of it make a second.
UNITS = {
    "ns|nanos|nanoseconds?": 1e9,
    "[uµμ]s|usec|micros|microseconds?": 1e6,
    "ms|msecs?|millis|milliseconds?": 1e3,
    "ss?|secs?|seconds?": 1.0,
    "mins?|minutes?": 1 / 60,
    "h|hours?": 1 / 3600,
    "days?": 1 / DAY,
}
TIME_OF_DAY = r"(\d{1,3}:)?\d{1,3}:\d{2}([.,]\d+)?( ?[AaPp][Mm])?"
DATE = r"\d+[-/.]\w+[-/.]\d+|(\d+ )?[A-Za-z]{3,9}\.? (\d+,? )?\d{4}"
ZONE = r"(?::\d\d(?:\.\d+)?) ?(?:UTC|GMT)?(?:Z|UTC|GMT|([-+])(\d\d?):?(\d\d)?)$"
# Spreadsheets count days from 1900; these are the years 1982 to 2064.
SPREADSHEET_DAYS, SERIAL_1970 = (30_000, 60_000), 25_569
YEARS = (6.3e8, 2.5e9)  # 1990 to 2049, in Unix time.


class Stamps(NamedTuple):
    seconds: np.ndarray
    """NaN where a cell is no time."""
    clock: Clock | None = None


@lru_cache(4096)
def per_second(text: str) -> float | None:
    """The first unit of time that `text` names.

    >>> per_second("Time (ms)"), per_second("Begin - ss.msec"), per_second("Time")
    (1000.0, 1.0, None)
    """
    found = (n for word in words_of(text) for unit, n in UNITS.items() if re.fullmatch(unit, word))
    return next(found, None)


def unix_unit(number: float) -> float | None:
    """How many a second, if `number` is as large as only a Unix time is."""
    return next((n for n in (1e9, 1e6, 1e3, 1.0) if YEARS[0] < number / n < YEARS[1]), None)


def duration(text: str | float, what: str) -> float:
    """Seconds, from a number with or without a unit.

    >>> duration("1.5h", "x"), duration(-2, "x")
    (5400.0, -2.0)
    """
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) *(\w*)", str(text).strip())
    unit = match and per_second({"": "s", "m": "min", "d": "day"}.get(match[2], match[2]))
    if not match or not unit:
        raise DoaeError(f'{what} is "{text}". Give a length of time, such as 30s, 5min or 1h.')
    return float(match[1]) / unit


def read_stamps(
    source: str,
    column: pd.Series,
    unit: str,
    rate: float | None,
    day_first: bool | None,
    notes: list[str],
    rising: bool = True,
) -> Stamps:
    """A recording's times. Numbers keep their own zero; dates count from the first row."""
    if column.dtype.kind in "fiu":
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
        name = str(column.name)
        count = per_second(f"{unit} {name}") or guess_unit(source, name, numbers, rate, notes)
        stamps = from_numbers(numbers, count)
    else:
        stamps = from_dates(column, day_first, notes)
        if stamps.clock and not stamps.clock.dated:
            stamps = stamps._replace(seconds=np.unwrap(stamps.seconds, period=DAY))
    require_times(source, column, stamps.seconds)
    back = np.flatnonzero(np.diff(stamps.seconds) < 0)
    if rising and len(back):
        before, after = column.iloc[back[0] : back[0] + 2]
        raise line_error(
            source,
            column.index[back[0] + 1],
            f"time goes back from {before} to {after}. If a new recording starts here, split the "
            "file or name the column that tells them apart with --split-column; if the rows are "
            f'out of order, sort them by the column "{column.name}".',
        )
    return stamps


def require_times(source: object, column: pd.Series, seconds: np.ndarray) -> None:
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


def from_numbers(numbers: np.ndarray, count: float) -> Stamps:
    """`count` of them make a second."""
    if count == 1 / DAY and _is_serial(numbers[0]):
        seconds = ((numbers - SERIAL_1970) * DAY).round(3)
        return Stamps(seconds - seconds[0], Clock(seconds[0]))
    return Stamps(numbers / count)


def from_dates(column: pd.Series, day_first: bool | None, notes: list[str]) -> Stamps:
    """Dates or times of day, as seconds from the first. Unless told, days last as few as can be."""
    if column.dtype.kind == "m":
        return Stamps(column.dt.total_seconds().to_numpy())
    if column.dtype.kind == "M":
        if column.dt.tz is None:
            return _from_instants(column, None)
        instants = column.dt.tz_convert(None)
        return _from_instants(instants, (column.dt.tz_localize(None) - instants).dt.total_seconds())
    text = column.astype(str).str.strip().str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    if re.fullmatch(TIME_OF_DAY, str(text.iloc[0])):
        seconds = sexagesimal(text)
        return Stamps(seconds - seconds[0], Clock(seconds[0], dated=False))
    # Many programs leave the fraction off whole seconds.
    text = text.str.replace(r"(\d:\d\d:\d\d)($|[^.\d])", r"\1.0\2", regex=True)
    layouts = [("ISO8601", False), *((None, x) for x in (False, True) if day_first in (None, x))]
    readings = []
    for layout, swapped in layouts:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            instants = pd.to_datetime(
                text, errors="coerce", utc=True, format=layout, dayfirst=swapped
            ).dt.tz_convert(None)
        readings.append(instants)
        if layout and instants.notna().all():
            break
    # With day and month swapped, a recording that crosses midnight would seem to last a month.
    costs = [(x.isna().sum(), x.diff().abs().dt.total_seconds().sum()) for x in readings]
    best = [x for x, cost in zip(readings, costs, strict=True) if cost == min(costs)]
    if re.match(r"\d\d?\.", str(text.iloc[0])):  # Nobody writes the month first with dots.
        best = best[-1:]
    if not best[0].equals(best[-1]):
        notes.append(f'assumed that "{column.name}" gives the month first; if not, use --day-first')
    return _from_instants(best[0], _offsets(text))


def sexagesimal(text: pd.Series) -> np.ndarray:
    """Seconds from [hours:]minutes:seconds, or from a time with AM or PM.

    >>> sexagesimal(pd.Series(["1:30", "1:00:02.5", "12:30 AM", "soon"])).tolist()
    [90.0, 3602.5, 1800.0, nan]
    """
    pattern = r"(?i)^(?:(\d+):)?(\d+):(\d+(?:\.\d+)?) ?([ap]m)?$"
    parts = text.str.replace(",", ".").str.extract(pattern)
    hours, minutes, seconds = parts.iloc[:, :3].astype(float).to_numpy().T
    total = np.nan_to_num(hours) * 3600 + minutes * 60 + seconds
    of_day = np.where(np.isnan(hours), 60 * total, total) % (DAY / 2)
    half = parts[3].astype(str).str.lower()
    return np.select([half == "am", half == "pm"], [of_day, of_day + DAY / 2], total)


def guess_unit(
    source: str, name: str, numbers: np.ndarray, rate: float | None, notes: list[str]
) -> float:
    steps = np.diff(numbers)
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0
    # A device's own count can be as large as a Unix time, but then its steps make no sense.
    if (unit := unix_unit(numbers[0])) and not _is_odd_step(step / unit):
        return unit
    for count in (1.0, 1e3, 1e6, 1e9) if rate else ():
        if 1 / 3 < step / count * (rate or 1) < 3:
            return count
    if _is_odd_step(step):
        raise DoaeError(
            f'{source}: the column "{name}" rises in steps of {step:g}, and does not say of what. '
            "Give --time-unit (s, ms, us or ns), or the frames a second with --rate."
        )
    # In seconds, such steps would be rates like 1,440 Hz and 86,400 Hz.
    is_round = abs(step * DAY - round(step * DAY)) < 0.02 and step * DAY < 61
    if _is_serial(numbers[0]) and (is_round or step * DAY < 1):
        return 1 / DAY
    if step >= 2 or (_is_serial(numbers[0]) and step < 1):
        notes.append(f'assumed seconds in "{name}"; if not, give --time-unit')
    return 1.0


def _is_serial(number: float) -> bool:
    return SPREADSHEET_DAYS[0] < number < SPREADSHEET_DAYS[1]


def _is_odd_step(step: float) -> bool:
    """Nobody who logs this seldom, in seconds, chooses anything but whole minutes."""
    return bool(step >= 1000 and (step % 60 or (step > DAY and step % DAY)))


def _offsets(text: pd.Series) -> pd.Series | None:
    if not re.search(ZONE, str(text.iloc[0])):
        return None
    sign, hours, minutes = (column for _, column in text.str.extract(ZONE).items())
    size = hours.astype(float).fillna(0) * 3600 + minutes.astype(float).fillna(0) * 60
    return size.where(sign != "-", -size)


def _from_instants(instants: pd.Series, offsets: pd.Series | None) -> Stamps:
    first = instants.iloc[0]
    if pd.isna(first):
        return Stamps(np.where(instants.isna(), np.nan, 0))
    seconds = (instants - first).dt.total_seconds().to_numpy()
    changes = ()
    if offsets is not None:
        at = np.flatnonzero(offsets.diff().ne(0) & offsets.notna())
        changes = tuple(
            sorted(zip(seconds[at].tolist(), offsets.iloc[at].astype(int), strict=True))
        )
    return Stamps(seconds, Clock(first.timestamp(), offsets=changes))
