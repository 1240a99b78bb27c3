"""An intake's work on a segment whose frames are still arriving."""

import numpy as np

from doae.recordings.intake import Intake
from doae.recordings.recording import without_failures
from doae.recordings.resample import filter_reach, is_other_rate, is_switch, nearest, resample


class LiveIntake:
    """Gives the rows that `Intake.segments` would, as soon as later frames cannot change them."""

    def __init__(self, intake: Intake, rate: float | None) -> None:
        self.intake = intake
        self.rate = intake.rate or 1
        self.factor = (rate or 1) / self.rate if is_other_rate(rate, intake.rate) else None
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

    def add(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Take some frames, and give the row that each belongs to."""
        if not self.n_frames:
            self.origin = times[0]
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
            count = self._known_resampled(self.factor, is_over)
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
