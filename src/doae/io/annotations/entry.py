"""One row of annotation, and the ways in which its times can lie on a recording."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.text.dialect import line_error
from doae.recordings.clock import DAY, EPOCH, Clock
from doae.recordings.details import Source
from doae.recordings.marks import as_answer
from doae.recordings.recording import Recording

# In days. An entry that ends just as a recording begins belongs to the next day.
JUST_AFTER = 1e-9
# In frames. A time this close to a multiple of the period is one, but for rounding.
WHOLE = 1e-6

Span = tuple[float, float]
Key = tuple[Source, int]


class TimeBase(Enum):
    """What an entry's seconds count from."""

    UTC = auto()
    """1970, in UTC."""
    LOCAL = auto()
    """1970, as the recording's clock shows it."""
    MIDNIGHT = auto()
    RECORDING = auto()
    """The zero of the recording's own times."""
    FIRST_FRAME = auto()
    FRAME = auto()
    """No seconds, but the numbers of frames."""


class Entry(NamedTuple):
    source: Source
    line: int
    label: str
    spans: dict[TimeBase, Span]
    """Its start and end on each base that its spelling allows, the likeliest first.

    A whole recording's label has none.
    """
    file: str = ""
    hints: tuple[str, ...] = ()
    """Names that may be a recording's, if `file` is blank."""
    subject: str = ""
    clock_zero: float | None = None
    """When its own file starts, if that says. A recording that starts then too is meant."""
    rate: float | None = None
    """That of the video that was annotated, if its file says."""
    in_seconds: bool = False
    """Whether its times show that they are no numbers of frames."""
    rank: float = 0
    """It corrects entries of a lower rank."""
    erases: bool = False
    """Whether it says that there is no label, and is not merely blank."""
    origin: str = ""
    """Where the label came from, if that is stated. It was then placed on the signals."""
    in_own_layout: bool = False
    """Whether its table has the columns of a labels.csv, and is no other program's."""
    is_predicted: bool = False
    """Whether its file shows that a model first wrote it."""

    @property
    def key(self) -> Key:
        """What tells it from other entries."""
        return self.source, self.line

    @property
    def is_instant(self) -> bool:
        return any(start == end for start, end in self.spans.values())

    @property
    def is_edit(self) -> bool:
        """Whether it is of those that are laid over a recording's labels, one stretch at a time."""
        return bool(self.origin or as_answer(self.label))

    def error(self, problem: str) -> DoaeError:
        return line_error(self.source, self.line, problem)


def extent(recording: Recording) -> Span:
    """Its first frame's time, and the end of its last."""
    first, last = recording.extent
    return first, last + recording.period


def time_zero(recording: Recording) -> float:
    """The time from which a label's seconds count. Among Unix times, that is the first frame's."""
    first, _ = recording.extent
    return first if first > EPOCH else 0.0


def place(entries: Sequence[Entry], recording: Recording, base: TimeBase) -> np.ndarray:
    """(entries, 2): the recording's times for each on this `base`, or NaN."""
    spans = np.array([entry.spans.get(base, (np.nan, np.nan)) for entry in entries], float)
    if base is TimeBase.FRAME:
        return _frame_times(spans, recording)
    if base is TimeBase.FIRST_FRAME:
        return spans + recording.extent[0]
    if base is TimeBase.RECORDING:
        return spans + time_zero(recording)
    clock = recording.calendar
    if clock is None:
        return np.full(spans.shape, np.nan)
    if base is TimeBase.UTC:
        return spans - clock.zero if clock.dated and clock.offsets else np.full(spans.shape, np.nan)
    if base is TimeBase.LOCAL and clock.dated:
        # An EDF's onsets are elapsed time, which goes on evenly when the clocks change.
        if (zero := entries[0].clock_zero) is not None:
            return clock.time_of(np.array([zero])) + (spans - zero)
        return clock.time_of(spans)
    days = _days(spans, recording, clock, are_times_of_day=base is TimeBase.MIDNIGHT)
    return clock.time_of(spans + DAY * days[:, None])


def within(spans: np.ndarray, recording: Recording) -> np.ndarray:
    """Which of `spans` overlap the recording, or are instants in it."""
    first, last = extent(recording)
    starts, ends = spans.T
    return (starts < last) & ((ends > first) | (starts >= first))


def _frame_times(numbers: np.ndarray, recording: Recording) -> np.ndarray:
    """Frames are a recording's rows, from 0, unless it has numbered them itself."""
    counted = np.array(recording.extent) / recording.period
    # Only frame numbers give whole multiples of the period, where rows are also lost or skipped.
    is_numbered = not recording.calendar and np.allclose(counted, counted.round(), 0, WHOLE)
    if is_numbered and round(counted[1]) != len(recording) - 1:
        has_lost = round(counted[1] - counted[0]) != len(recording) - 1
        if has_lost or np.nanmin(numbers) >= round(counted[0]):
            return numbers * recording.period
    rows = np.nan_to_num(numbers).clip(0, len(recording) - 1).astype(int)
    return recording.times_at(rows) + (numbers - rows) * recording.period


def _days(
    spans: np.ndarray, recording: Recording, clock: Clock, are_times_of_day: bool
) -> np.ndarray:
    """The days to add to each span, so that it first ends after the recording has begun."""
    first, last = extent(recording)
    starts, ends = spans.T
    ends = np.where(np.isfinite(ends), ends, starts)
    with np.errstate(invalid="ignore"):
        days = np.ceil((clock.shown(first) - ends) / DAY + JUST_AFTER)
    if are_times_of_day and last - first > DAY and len(spans) > 1:
        # Over several days the rows are in order, and a large step back is a new day.
        is_new_day = np.diff(starts, prepend=starts[0]) < -DAY / 2
        return days[0] + np.cumsum(is_new_day)
    return days
