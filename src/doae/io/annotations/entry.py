"""One row of annotation, and the ways in which its times can lie on a recording."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.text.dialect import line_error
from doae.recordings.clock import DAY, EPOCH
from doae.recordings.recording import Recording

Span = tuple[float, float]


class Entry(NamedTuple):
    source: str
    line: int
    label: str
    readings: dict[str, Span]
    """Its start and end under each reckoning that its spelling allows, the likeliest first.

    "utc" and "shown" are seconds since 1970, "day" is since midnight, "own" is as the recording
    counts, and "first" is from the first frame. A whole recording's label has none.
    """
    file: str = ""
    hints: tuple[str, ...] = ()
    """Names that may be a recording's, if `file` is blank."""
    subject: str = ""

    @property
    def is_instant(self) -> bool:
        return any(start == end for start, end in self.readings.values())

    def error(self, problem: str) -> DoaeError:
        return line_error(self.source, self.line, problem)


def extent(recording: Recording) -> Span:
    """Its first frame's time, and the end of its last."""
    first, last = recording.extent
    return first, last + recording.period


def place(entries: Sequence[Entry], recording: Recording, reckoning: str) -> np.ndarray:
    """(entries, 2): the recording's times for each under `reckoning`, or NaN."""
    spans = np.array([entry.readings.get(reckoning, (np.nan, np.nan)) for entry in entries], float)
    (first, last), clock = extent(recording), recording.calendar
    if reckoning in ("own", "first"):
        return spans + first * (reckoning == "first" or first > EPOCH)
    if clock and clock.dated and reckoning == "shown":
        return clock.time_of(spans)
    if clock and clock.dated and reckoning == "utc" and clock.offsets:
        return spans - clock.zero
    if clock and (reckoning == "day" or (reckoning == "shown" and not clock.dated)):
        # The first day on which it ends after the recording has begun.
        starts, ends = spans.T
        shown = clock.shown(first)
        with np.errstate(invalid="ignore"):
            days = np.ceil((shown - np.where(np.isfinite(ends), ends, starts)) / DAY + 1e-9)
        if reckoning == "day" and last - first > DAY and len(entries) > 1:
            days = days[0] + np.cumsum(np.diff(starts, prepend=starts[0]) < -DAY / 2)
        return clock.time_of(spans + DAY * days[:, None])
    return np.full(spans.shape, np.nan)


def within(spans: np.ndarray, recording: Recording) -> np.ndarray:
    first, last = extent(recording)
    return (spans[:, 0] < last) & ((spans[:, 1] > first) | (spans[:, 0] >= first))
