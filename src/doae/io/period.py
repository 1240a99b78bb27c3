"""Keeping only a period of what was read."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.stamps import DATE, TIME_OF_DAY, duration, from_dates
from doae.recordings.clock import DAY, EPOCH
from doae.recordings.intake import STATE, select_channels
from doae.recordings.recording import Recording


def within_period(recordings: Sequence[Recording], options: Options) -> list[Recording]:
    """From `start`, up to but not including `end`."""
    if options.start is None and options.end is None:
        return list(recordings)
    kept = []
    for recording in recordings:
        start, end = (
            limit if given is None else _time_of(str(given), name, recording, options)
            for given, name, limit in (
                (options.start, "--from", -np.inf),
                (options.end, "--to", np.inf),
            )
        )
        first, stop = recording.frames_at(np.array([start, end]) - 1e-6)
        kept += [_without_absent_states(recording.cut(first, stop))] if stop > first else []
    if not kept:
        first, last = recordings[0].stamps(np.array(recordings[0].extent))
        raise DoaeError(
            f"No frame lies between --from and --to. {recordings[0].name} runs from {first} to "
            f"{last}; give times within that."
        )
    return kept


def _without_absent_states(recording: Recording) -> Recording:
    """A state that only comes at other times must not pass for one that training has seen."""
    if not any(STATE in name for name in recording.channels):
        return recording
    columns = zip(recording.channels, *recording.totals()[:2], strict=True)
    kept = [name for name, count, total in columns if STATE not in name or total or not count]
    return recording if len(kept) == len(recording.channels) else select_channels(recording, kept)


def _time_of(text: str, option: str, recording: Recording, options: Options) -> float:
    clock, first, text = recording.calendar, recording.extent[0], text.strip()
    if not re.match(f"{DATE}|{TIME_OF_DAY}", text):
        seconds = duration(text, option)
        return seconds + first * (first > EPOCH > seconds)
    notes: list[str] = []
    # On a clock, 14:30 is hours and minutes.
    cell = pd.Series([text + ":00" * bool(re.fullmatch(r"\d+:\d\d", text))], name=option)
    given = from_dates(cell, options.day_first, notes).clock
    if given is None or notes:
        raise DoaeError(f'{option} is "{text}". Give a date like 2024-05-31 or "2024-05-31 14:30".')
    if clock is None or (given.dated and not clock.dated):
        raise recording.error(f"it has no dates to hold {option} against. Give seconds.")
    if given.offsets and clock.offsets:
        return given.zero - clock.zero
    shown = given.shown(np.zeros(1))
    if not given.dated:
        if np.ptp(recording.extent) > DAY:
            raise recording.error(f"it lasts for more than a day. Give {option} a date too.")
        middle = clock.zero + np.mean(recording.extent) + clock.offset(np.array(first))
        shown += DAY * np.round((middle - shown) / DAY)
    return float(clock.time_of(shown)[0])
