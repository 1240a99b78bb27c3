"""Dates with no offset from UTC, across the hour that repeats when summer time ends."""

import numpy as np
import pandas as pd

from doae.io.text.dialect import line_error
from doae.io.text.stamps import Stamps
from doae.recordings.clock import DAY, HOUR, Clock
from doae.recordings.details import Assumption

# Europe, North America, Australia and New Zealand go back on a Sunday night of these months.
MONTHS = (4, 10, 11)
NIGHT_HOURS = (1, 2, 3)
SUNDAY = 6
# In seconds. A smaller step back is a row that came late, not a clock that was set back.
LATE_ROW = 60
# With more than this share of steps back, the rows are in no order that could show the hour.
UNSORTED_SHARE = 1 / 3


def as_elapsed(
    source: object, column: pd.Series, stamps: Stamps, zone: str | None, series: np.ndarray | None
) -> Stamps:
    """Seconds that run evenly while the clock is changed. `series` numbers a long table's tags."""
    clock = stamps.clock
    if clock is None or not clock.dated or clock.offsets:
        return stamps
    shown = clock.zero + stamps.seconds
    if zone:
        offsets = _zone_offsets(source, column, shown, zone, series)
        clock = Clock(clock.zero - offsets[0], offsets=((0, int(offsets[0])),))
        return Stamps(stamps.seconds - (offsets - offsets[0]), clock, stamps.notes)
    if (np.diff(shown) > 0).all():
        return stamps
    is_repeat = _second_pass(shown, _is_autumn_night(shown), series)
    if not is_repeat.any():
        return stamps
    repeated_hours = np.unique(shown[is_repeat] // HOUR)
    lost = HOUR * (np.searchsorted(repeated_hours, shown // HOUR) + is_repeat)
    zero = clock.zero + lost[0]
    set_back = HOUR * (repeated_hours + np.arange(len(repeated_hours)) + 1) - zero
    note = Assumption(
        f"assumed that summer time ends at {column.iloc[is_repeat.argmax()]}, where an hour "
        "repeats; --timezone settles it"
    )
    clock = Clock(float(zero), set_back=tuple(set_back.tolist()))
    return Stamps(stamps.seconds + (lost - lost[0]), clock, [*stamps.notes, note])


def _zone_offsets(
    source: object, column: pd.Series, shown: np.ndarray, zone: str, series: np.ndarray | None
) -> np.ndarray:
    """The seconds by which each local time is ahead of UTC."""
    local = pd.DatetimeIndex(shown.astype("M8[s]"))
    is_unclear = local.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").isna()
    is_summer = ~_second_pass(shown, np.asarray(is_unclear), series)
    instants = local.tz_localize(zone, ambiguous=is_summer, nonexistent="NaT")
    if instants.hasnans:
        at = int(instants.isna().argmax())
        raise line_error(
            source,
            column.index[at],
            f"clocks in {zone} skipped {column.iloc[at]}. If the logger keeps winter time all "
            "year, give a zone that does too, such as Etc/GMT-1 for UTC+1.",
        )
    return (local.to_numpy() - instants.tz_convert(None).to_numpy()).astype(int)


def _is_autumn_night(shown: np.ndarray) -> np.ndarray:
    is_night = np.isin(shown % DAY // HOUR, NIGHT_HOURS)
    dates = pd.DatetimeIndex(shown[is_night].astype("M8[s]"))
    is_night[is_night] = (dates.day_of_week == SUNDAY) & dates.month.isin(MONTHS)
    return is_night


def _second_pass(
    shown: np.ndarray, may_repeat: np.ndarray, series: np.ndarray | None
) -> np.ndarray:
    """Which rows come after time has gone back within their hour."""
    found = np.zeros(len(shown), dtype=bool)
    steps = np.diff(shown)
    if may_repeat.sum() < 2 or np.mean(steps < 0) > UNSORTED_SHARE:
        return found
    hours = shown // HOUR
    is_hourly = not (shown % HOUR).any() and np.any(steps == HOUR)
    keys = [hours[may_repeat]]
    # In a table that is sorted by time, a tag that seldom reports can go by the others.
    if series is not None and (is_hourly or np.any(np.diff(hours) < 0)):
        keys.append(series[may_repeat])
    own_steps = pd.Series(shown[may_repeat]).groupby(keys).diff()
    goes_back = own_steps == 0 if is_hourly else own_steps < -LATE_ROW
    found[may_repeat] = goes_back.groupby(keys).cummax()
    return found
