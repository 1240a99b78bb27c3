"""An intake's work on a segment whose frames are still arriving."""

import numpy as np

from doae.recordings.intake import Intake
from doae.recordings.recording import without_failures
from doae.recordings.resample import filter_reach, is_other_rate, is_switch, nearest, resample


class LiveIntake:
    """Gives the rows that `Intake.segments` would, as soon as later frames cannot change them."""

    def __init__(self, intake: Intake, rate: float | None) -> None:
        self.intake, self.rate = intake, intake.rate or 1
        self.factor = (rate or 1) / self.rate if is_other_rate(rate, intake.rate) else None
        self.arrived: list[np.ndarray] = []
        self.values, self.times = np.empty((0, len(intake.channels))), np.empty(0)
        """What resampling still needs. `times` goes on over the frames in `arrived`."""
        self.switches = np.ones(len(intake.channels), dtype=bool)
        self.angles, self.last_row = None, self.values
        self.origin, self.n_frames, self.n_rows = 0.0, 0, 0

    def add(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Take some frames, and give the row that each belongs to."""
        self.origin = self.origin if self.n_frames else times[0]
        self.arrived.append(values)
        self.n_frames += len(values)
        if not self.factor:
            return np.arange(self.n_frames - len(values), self.n_frames)
        self.times = np.append(self.times, times)
        first, last = ((times[[0, -1]] - self.origin) * self.rate).astype(int)
        return first + nearest(self._moments(first, last + 2), times)

    def known_rows(self, is_over: bool) -> int:
        """How many rows the frames so far decide."""
        count = self.n_frames
        if self.factor and count:
            sure = len(self.times) - 1 - (0 if is_over else filter_reach(self.factor))
            steps = (self.times[sure] - self.origin) * self.rate if sure >= 0 else -1
            count = (round(steps) if is_over else int(np.floor(steps))) + 1
        # The first row's speed is the second's.
        return 0 if self.intake.ground and count < 2 and not is_over else count

    def take(self, stop: int) -> np.ndarray:
        """The rows that have not been taken yet, up to `stop`, which is `known_rows`."""
        rows = np.concatenate([self.last_row[:0], *self.arrived])
        self.arrived = []
        if len(rows):
            rows, self.angles = self.intake.unwrapped(without_failures(rows), self.angles)
        rows = self._resampled(rows, stop) if self.factor else rows
        rows, skipped = np.concatenate([self.last_row, rows]), len(self.last_row)
        self.last_row, self.n_rows = rows[-1:], stop
        return self.intake.with_speed(rows)[skipped:]

    def _resampled(self, new: np.ndarray, stop: int) -> np.ndarray:
        values, times = np.concatenate([self.values, new]), self.times
        self.switches[self.switches] = [is_switch(column) for column in new.T[self.switches]]
        moments = self._moments(self.n_rows, stop + 1)
        kept = max(int(np.searchsorted(times, moments[-1])) - filter_reach(self.factor or 1) - 2, 0)
        self.values, self.times = values[kept:], times[kept:]
        return resample(values, times, moments[:-1], self.factor, self.switches)

    def _moments(self, start: int, stop: int) -> np.ndarray:
        return self.origin + np.arange(start, stop) / self.rate
