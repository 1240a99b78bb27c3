"""Keeping only a period of what was read."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.stamps import from_dates, is_stamp
from doae.io.text.time_units import duration
from doae.recordings.channels import select_channels
from doae.recordings.clock import DAY, EPOCH, Clock
from doae.recordings.recording import Recording
from doae.recordings.timing import SAME_TIME


def within_period(recordings: Sequence[Recording], options: Options) -> list[Recording]:
    """From `start`, up to but not including `end`."""
    if options.start is None and options.end is None:
        return list(recordings)
    kept = []
    for recording in recordings:
        start, end = -np.inf, np.inf
        if options.start is not None:
            start = _time_of(str(options.start).strip(), "--from", recording, options)
        if options.end is not None:
            end = _time_of(str(options.end).strip(), "--to", recording, options)
        first, stop = recording.frames_at(np.array([start, end]) - SAME_TIME)
        if stop > first:
            kept.append(_without_absent_states(recording.cut(first, stop)))
    if not kept:
        first, last = recordings[0].stamps(np.array(recordings[0].extent))
        raise DoaeError(
            f"No frame lies between --from and --to. {recordings[0].name} runs from {first} to "
            f"{last}; give times within that."
        )
    return kept


def _without_absent_states(recording: Recording) -> Recording:
    """A state that only comes at other times must not pass for one that training has seen."""
    if not recording.states:
        return recording
    counts, sums, _ = recording.totals()
    kept = []
    for name, count, total in zip(recording.channels, counts, sums, strict=True):
        is_absent = name in recording.states and count > 0 and total == 0
        if not is_absent:
            kept.append(name)
    return recording if len(kept) == len(recording.channels) else select_channels(recording, kept)


def _time_of(text: str, option: str, recording: Recording, options: Options) -> float:
    """The recording's time that the value of an `option` means."""
    first, last = recording.extent
    if not is_stamp(text):
        seconds = duration(text, option)
        # Among Unix times, a small number counts from the first frame.
        return first + seconds if seconds < EPOCH < first else seconds
    given = _moment(text, option, options.day_first)
    clock = recording.calendar
    if clock is None or (given.dated and not clock.dated):
        raise recording.error(f"it has no dates to hold {option} against. Give seconds.")
    if given.offsets and clock.offsets:
        return given.zero - clock.zero
    shown = given.shown(np.zeros(1))
    if not given.dated:
        if last - first > DAY:
            raise recording.error(f"it lasts for more than a day. Give {option} a date too.")
        # The day that brings it nearest to the middle of the recording.
        middle = clock.zero + (first + last) / 2 + clock.offset(np.array(first))
        shown += DAY * np.round((middle - shown) / DAY)
    return float(clock.time_of(shown)[0])


def _moment(text: str, option: str, day_first: bool | None) -> Clock:
    """A date or a time of day, as a clock that starts then."""
    is_hours_and_minutes = re.fullmatch(r"\d+:\d\d", text)
    cell = f"{text}:00" if is_hours_and_minutes else text
    _, clock, doubts = from_dates(pd.Series([cell], name=option), day_first)
    if clock is None or doubts:
        raise DoaeError(f'{option} is "{text}". Give a date like 2024-05-31 or "2024-05-31 14:30".')
    return clock
