"""Placing a recording's clock in a time zone."""

import numpy as np
import pandas as pd

from doae.recordings.clock import Clock
from doae.recordings.recording import Recording

# In seconds. Every zone changes its offset on a quarter of an hour.
QUARTER_HOUR = 900


def in_zone(recording: Recording, zone: str | None) -> Recording:
    """The same moments, on the clocks of `zone`. A start with no offset is local time there."""
    clock = recording.calendar
    if zone is None or clock is None or not clock.dated:
        return recording
    first, last = recording.extent
    zero = clock.zero
    if not clock.offsets:
        shown = pd.Timestamp(zero + first, unit="s")
        local = shown.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
        zero -= offsets_of(zone, np.array([local.timestamp()]))[0]
    start = (zero + first) // QUARTER_HOUR * QUARTER_HOUR
    moments = np.arange(start, zero + last + QUARTER_HOUR, QUARTER_HOUR)
    offsets = offsets_of(zone, moments)
    at = np.flatnonzero(np.diff(offsets, prepend=np.nan))
    changes = zip((moments[at] - zero).tolist(), offsets[at].tolist(), strict=True)
    return recording.replace(clock=Clock(float(zero), offsets=tuple(changes)))


def offsets_of(zone: str, unix_times: np.ndarray) -> np.ndarray:
    """The seconds by which `zone` is ahead of UTC at these times.

    >>> offsets_of("Europe/Paris", np.array([1.7e9, 1.72e9])).tolist()
    [3600, 7200]
    """
    instants = pd.DatetimeIndex(unix_times.astype("M8[s]"))
    shown = instants.tz_localize("UTC").tz_convert(zone).tz_localize(None)
    return (shown.to_numpy() - instants.to_numpy()).astype(int)
