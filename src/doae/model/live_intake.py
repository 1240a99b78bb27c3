"""An intake's work on a segment whose frames are still arriving."""

import numpy as np

from doae.model.live_timing import LiveTiming
from doae.recordings.intake import Intake
from doae.recordings.recording import without_failures
from doae.recordings.resample import filter_reach, is_other_rate, is_switch, nearest, resample


class LiveIntake:
    """Gives the rows that `Intake.segments` would, as soon as later frames cannot change them."""

    def __init__(self, intake: Intake, timing: LiveTiming) -> None:
        self.intake = intake
        self.rate = intake.rate or 1
        self.factor: float | None = None
        """Frames for each row; None if they need no resampling."""
        self.arrived: list[np.ndarray] = []
        """The frames that have not been prepared yet."""
        self.values = np.empty((0, len(intake.channels)))
        """The prepared frames that resampling still needs."""
        self.times = np.empty(0)
        """The times of `values`, and then those of `arrived`."""
        self.switches = np.ones(len(intake.channels), dtype=bool)
        """The channels that have looked like switches so far."""
        self.angles = None
        """The latest unwrapped angles, which the next ones continue."""
        self.last_row = self.values
        """The latest row, if there is one, which the next row's speed needs."""
        self.origin = 0.0
        """The time of the first frame."""
        self.n_frames = 0
        self.n_rows = 0
        self.latest = 0.0
        """The time of the last frame."""
        self.shift = 0.0
        """How far the times here have moved from the stamps, by spacing packets evenly."""
        self.follow(timing)

    def follow(self, timing: LiveTiming) -> None:
        """Take the next frames at this timing. Once resampled, a segment stays so."""
        self.timing = timing
        if not timing.rate or not (self.factor or is_other_rate(timing.rate, self.intake.rate)):
            return
        if not self.factor:
            # The frames so far were rows as they came, so the rows go on from the last of them.
            self.origin = self.latest - (self.n_frames - 1) / self.rate
            self.times = self._row_times(self.n_rows, self.n_frames)
        self.factor = timing.rate / self.rate

    def add(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Take some frames, and give the row that each belongs to."""
        times = self._own_times(times)
        if not self.n_frames:
            self.origin = times[0]
        self.latest = times[-1]
        self.arrived.append(values)
        self.n_frames += len(values)
        if not self.factor:
            return np.arange(self.n_frames - len(values), self.n_frames)
        self.times = np.append(self.times, times)
        first, last = ((times[[0, -1]] - self.origin) * self.rate).astype(int)
        return first + nearest(self._row_times(first, last + 2), times)

    def known_rows(self, is_over: bool) -> int:
        """How many rows the frames so far decide."""
        count = self.n_frames
        if self.factor and count:
            count = max(self._known_resampled(self.factor, is_over), self.n_rows)
        if self.intake.ground and count < 2 and not is_over:
            return 0  # The first row's speed is the second's.
        return count

    def take(self, stop: int) -> np.ndarray:
        """The rows that have not been taken yet, up to `stop`, which is `known_rows`."""
        rows = np.concatenate([self.last_row[:0], *self.arrived])
        self.arrived = []
        if len(rows):
            rows, self.angles = self.intake.unwrapped(without_failures(rows), self.angles)
        if self.factor:
            rows = self._resampled(rows, stop, self.factor)
        n_earlier = len(self.last_row)
        rows = np.concatenate([self.last_row, rows])
        self.last_row = rows[-1:]
        self.n_rows = stop
        return self.intake.with_speed(rows)[n_earlier:]

    def _own_times(self, stamps: np.ndarray) -> np.ndarray:
        if not (self.timing.in_packets and self.timing.rate):
            return stamps + self.shift
        times = self.latest + np.arange(1, len(stamps) + 1) / self.timing.rate
        self.shift = times[-1] - stamps[-1]
        return times

    def _known_resampled(self, factor: float, is_over: bool) -> int:
        if is_over:
            return round((self.times[-1] - self.origin) * self.rate) + 1
        # The last frame whose neighbours in the resampling filter have all arrived.
        settled = len(self.times) - 1 - filter_reach(factor)
        if settled < 0:
            return 0
        return int((self.times[settled] - self.origin) * self.rate) + 1

    def _resampled(self, new: np.ndarray, stop: int, factor: float) -> np.ndarray:
        values = np.concatenate([self.values, new])
        self.switches[self.switches] = [is_switch(column) for column in new.T[self.switches]]
        row_times = self._row_times(self.n_rows, stop + 1)
        rows = resample(values, self.times, row_times[:-1], factor, self.switches)
        # The next row needs the frame before it and that frame's filter; one more is to spare.
        next_frame = int(np.searchsorted(self.times, row_times[-1]))
        kept = max(next_frame - filter_reach(factor) - 2, 0)
        self.values = values[kept:]
        self.times = self.times[kept:]
        return rows

    def _row_times(self, start: int, stop: int) -> np.ndarray:
        return self.origin + np.arange(start, stop) / self.rate
