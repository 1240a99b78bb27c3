"""From a column of times, however they are spelled, to seconds and a clock."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from doae.io.table import TEXT
from doae.io.text.dialect import line_error
from doae.io.text.spellings import plain_stamps, with_whole_times
from doae.io.text.time_units import (
    SPREADSHEET_1970,
    guess_unit,
    is_spreadsheet_date,
    per_second,
    without_wraps,
)
from doae.io.text.times_of_day import are_hours_and_minutes, past_midnight, past_the_hour
from doae.recordings.clock import DAY, HOUR, Clock
from doae.recordings.details import Assumption

TIME_OF_DAY = r"(\d{1,3}:)?\d{1,3}:\d{2}([.,]\d+|:\d{3})?( ?[AaPp][Mm])?"
DATE = r"\d+[-/.]\w+[-/.]\d+|(\d+ )?[A-Za-z]{3,9}\.? (\d+,? )?\d{4}"
ZONE = r"(?::\d\d(?:\.\d+)?) ?(?:UTC|GMT)?(?:Z|UTC|GMT|([-+])(\d\d?):?(\d\d)?)$"
# As Python and pandas write a length of time.
DAYS_AND_TIME = r"\d+ days?,? \d+:\d\d:\d\d"
STAMP = re.compile(f"{DATE}|{TIME_OF_DAY}|{DAYS_AND_TIME}")
PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?")


class MonthFirst(Assumption):
    """The note that dates could also have been read with the day first."""

    __slots__ = ()


class Stamps(NamedTuple):
    seconds: np.ndarray
    """NaN where a cell is no time."""
    clock: Clock | None = None
    notes: Sequence[str] = ()


def is_stamp(cell: str) -> bool:
    """Whether it begins with a date or a time of day."""
    return STAMP.match(cell) is not None


def read_stamps(
    source: object,
    column: pd.Series,
    unit: str,
    rate: float | None,
    day_first: bool | None,
    series: np.ndarray | None = None,
) -> Stamps:
    """A recording's times. Numbers keep their own zero; dates count from the first row.

    `series` numbers the tags of a long table, each of which passes midnight by itself.
    """
    if column.dtype.kind in "fiu":
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
        require_times(source, column, numbers)
        if series is None:
            numbers = without_wraps(numbers)
        count = per_second(f"{unit} {column.name}")
        notes = []
        if count is None:
            count, notes = guess_unit(source, str(column.name), numbers, rate)
        return from_numbers(numbers, count)._replace(notes=notes)
    text = (
        column.str.strip() + ":00" if are_hours_and_minutes(source, column, unit, rate) else column
    )
    stamps = from_dates(text, day_first)
    require_times(source, column, stamps.seconds)
    if stamps.clock is None or stamps.clock.dated:
        return stamps
    if re.fullmatch(r"\d+:[\d.,]+", str(text.iloc[0]).strip()) and series is None:
        return stamps._replace(seconds=past_the_hour(stamps.seconds))
    return stamps._replace(seconds=past_midnight(stamps.seconds, series))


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


def require_rising(source: object, column: pd.Series, seconds: np.ndarray) -> None:
    goes_back = np.diff(seconds) < 0
    if goes_back.any():
        at = int(goes_back.argmax()) + 1
        zone_advice = ""
        if column.dtype.kind not in "fiu" and HOUR / 2 <= seconds[at - 1] - seconds[at] <= HOUR:
            zone_advice = "; if summer time ends, give --timezone"
        raise line_error(
            source,
            column.index[at],
            f"time goes back from {column.iloc[at - 1]} to {column.iloc[at]}. If a new recording "
            "starts here, split the file or name the column that tells them apart with "
            "--split-column; if the rows are out of order, sort them by the column "
            f'"{column.name}"{zone_advice}.',
        )


def from_numbers(numbers: np.ndarray, count: float) -> Stamps:
    """`count` of them make a second."""
    if count == 1 / DAY and is_spreadsheet_date(numbers[0]):
        seconds = ((numbers - SPREADSHEET_1970) * DAY).round(3)  # They keep milliseconds.
        return Stamps(seconds - seconds[0], Clock(seconds[0]))
    return Stamps(numbers / count)


def from_dates(column: pd.Series, day_first: bool | None) -> Stamps:
    """Dates or times of day, typed or as text, as seconds from the first."""
    if column.dtype.kind == "m":
        return Stamps(column.dt.total_seconds().to_numpy())
    if column.dtype.kind != "M":
        return _from_text(column if column.dtype == TEXT else column.astype(str), day_first)
    if column.dt.tz is None:
        return _from_instants(column.to_numpy(), None)
    instants = column.dt.tz_convert(None)
    offsets = (column.dt.tz_localize(None) - instants).dt.total_seconds()
    return _from_instants(instants.to_numpy(), offsets)


def sexagesimal(text: pd.Series) -> np.ndarray:
    """Seconds from [hours:]minutes:seconds, or from a time with AM or PM.

    >>> sexagesimal(pd.Series(["1:30", "1:00:02.5", "12:30 AM", "soon"])).tolist()
    [90.0, 3602.5, 1800.0, nan]
    """
    pattern = r"(?i)^(?:(\d+):)?(\d+):(\d+(?:\.\d+)?) ?([ap]m)?$"
    parts = text.str.replace(",", ".").str.extract(pattern)
    hours, minutes, seconds = parts.iloc[:, :3].astype(float).to_numpy().T
    total = np.nan_to_num(hours) * 3600 + minutes * 60 + seconds
    # Before AM or PM, two numbers are hours and minutes, and 12 o'clock is zero.
    in_half_day = np.where(np.isnan(hours), 60 * total, total) % (DAY / 2)
    half = parts[3].astype(str).str.lower()
    return np.select([half == "am", half == "pm"], [in_half_day, in_half_day + DAY / 2], total)


def _from_text(text: pd.Series, day_first: bool | None) -> Stamps:
    if PLAIN_ISO.fullmatch(str(text.array[0])):
        # Most long files have such dates throughout, and need none of the slow tidying below.
        with suppress(pa.ArrowInvalid):
            instants = pa.array(text.array).cast(pa.timestamp("ns"))
            return _from_instants(instants.to_numpy(zero_copy_only=False), None)
    text = plain_stamps(text)
    if re.match(DAYS_AND_TIME, str(text.iloc[0])):
        return Stamps(pd.to_timedelta(text, errors="coerce").dt.total_seconds().to_numpy())
    if re.fullmatch(TIME_OF_DAY, str(text.iloc[0])):
        seconds = sexagesimal(text)
        return Stamps(seconds - seconds[0], Clock(seconds[0], dated=False))
    text = with_whole_times(text)
    best = _best_readings(text, day_first)
    stamps = _from_instants(best[0].to_numpy(), _offsets(text))
    if best[0].equals(best[-1]):
        return stamps
    note = MonthFirst(f'assumed that "{text.name}" gives the month first; if not, use --day-first')
    return stamps._replace(notes=[note])


def _best_readings(text: pd.Series, day_first: bool | None) -> list[pd.Series]:
    """The instants under each order of day and month that fits best, month first."""
    iso = _instants(text, format="ISO8601")
    if iso.notna().all():
        return [iso]
    orders = (False, True) if day_first is None else (day_first,)
    readings = [iso, *(_instants(text, dayfirst=order) for order in orders)]
    # With day and month swapped, a recording that crosses midnight would seem to last a month.
    # So among the readings that leave fewest cells unread, the shortest is best.
    costs = [(x.isna().sum(), x.diff().abs().dt.total_seconds().sum()) for x in readings]
    best = [x for x, cost in zip(readings, costs, strict=True) if cost == min(costs)]
    if re.match(r"\d\d?\.", str(text.iloc[0])):  # Nobody writes the month first with dots.
        return best[-1:]
    return best


def _instants(text: pd.Series, format: str | None = None, dayfirst: bool = False) -> pd.Series:
    """In UTC where the text has an offset, and NaT where it cannot be read."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        instants = pd.to_datetime(text, errors="coerce", utc=True, format=format, dayfirst=dayfirst)
    return instants.dt.tz_convert(None)


def _offsets(text: pd.Series) -> pd.Series | None:
    """The seconds by which each stamp is ahead of UTC, if the first says."""
    if not re.search(ZONE, str(text.iloc[0])):
        return None
    sign, hours, minutes = (column for _, column in text.str.extract(ZONE).items())
    size = hours.astype(float).fillna(0) * 3600 + minutes.astype(float).fillna(0) * 60
    return size.where(sign != "-", -size)


def _from_instants(instants: np.ndarray, offsets: pd.Series | None) -> Stamps:
    if np.isnat(instants[0]):
        return Stamps(np.where(np.isnat(instants), np.nan, 0))
    seconds = (instants - instants[0]) / np.timedelta64(1, "s")
    zero = pd.Timestamp(instants[0]).timestamp()
    if offsets is None:
        return Stamps(seconds, Clock(zero))
    at = np.flatnonzero(offsets.diff().ne(0) & offsets.notna())
    changes = zip(seconds[at].tolist(), offsets.iloc[at].astype(int), strict=True)
    return Stamps(seconds, Clock(zero, offsets=tuple(sorted(changes))))
