"""A floor on the length of bouts, by one rule for whole recordings and for arriving frames.

A run that is long enough keeps its label. Shorter runs in a row are pooled until together they
are long enough, and then all take the label that fills most of their time. A pool that stays too
short joins the bout before it, or the bout after it if it holds more of that one's label.

So a frame's label is settled within twice the floor. The only shorter bout that can be left is a
whole segment, since nothing joins across a boundary.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from doae.recordings.runs import find_runs

# In seconds. Lengths that differ by less are equal, but for rounding in times since 1970.
ROUNDING = 1e-5


def floored(
    numbers: np.ndarray, times: np.ndarray, floor: float, boundaries: Sequence[int] = ()
) -> np.ndarray:
    """New labels for some intervals, such as runs or epochs, that leave no bout below `floor`.

    `times` is (2, intervals): their starts and ends. `boundaries` are the intervals after a gap.

    >>> floored(np.array([0, 1, 0, 2]), np.array([[0, 5, 6, 9], [5, 6, 9, 12]]), floor=2)
    array([0, 0, 0, 2])
    """
    if not floor:
        return numbers
    runs = find_runs(numbers, boundaries)
    lengths = times[1, runs.stops - 1] - times[0, runs.starts]
    segment_stops = {*boundaries, len(numbers)}
    pool = _Pool(floor)
    for number, length, start, stop in zip(
        runs.values.tolist(), lengths.tolist(), runs.starts, runs.stops, strict=True
    ):
        pool.add(number, length, stop - start)
        if stop in segment_stops:
            pool.end_segment()
    return pool.take_settled().astype(numbers.dtype)


class LiveFloor:
    """The labels of `floored`, for frames that come a few at a time."""

    def __init__(self, floor: float) -> None:
        self._pool = _Pool(floor)
        self._number: int | None = None
        """The label of the run that is going on; None before a segment's first frame."""
        self._start = 0.0
        self._latest = 0.0
        self._n_frames = 0
        """Those of that run which the pool has not had."""

    def add(
        self,
        times: np.ndarray,
        numbers: np.ndarray,
        period: float,
        boundaries: Sequence[int],
        is_over: bool,
    ) -> np.ndarray:
        """The labels that are now settled, in order; all that are owed, if `is_over`.

        `boundaries` are the frames after a gap. A segment's last frame lasts `period`.
        """
        after_gaps = set(boundaries)
        for start, stop in pairwise(sorted({0, *after_gaps, len(times)})):
            if start in after_gaps:
                self._end_segment(period)
            self._extend(times[start:stop], numbers[start:stop])
        if is_over:
            self._end_segment(period)
        return self._pool.take_settled()

    def _extend(self, times: np.ndarray, numbers: np.ndarray) -> None:
        starts, stops, numbers = find_runs(numbers)
        for number, time, n_frames in zip(
            numbers.tolist(), times[starts].tolist(), (stops - starts).tolist(), strict=True
        ):
            if number != self._number:
                self._pass_on(time)
                self._number = number
                self._start = time
            self._n_frames += n_frames
        self._latest = float(times[-1])
        # A run that is long enough already need not end for its label to be sure.
        if self._pool.is_long(self._latest - self._start):
            self._pass_on(self._latest)

    def _end_segment(self, period: float) -> None:
        self._pass_on(self._latest + period)
        self._pool.end_segment()
        self._number = None

    def _pass_on(self, end: float) -> None:
        if self._number is not None:
            self._pool.add(self._number, end - self._start, self._n_frames)
        self._n_frames = 0


class _Pool:
    """Takes runs in order, and holds the short ones until their label is settled."""

    def __init__(self, floor: float) -> None:
        self._floor = floor
        self._previous: int | None = None
        """The label of the segment's latest bout."""
        self._held_time: dict[int, float] = defaultdict(float)
        self._n_held = 0
        self._settled: list[tuple[int, int]] = []
        """Labels, and how many items take each."""

    def is_long(self, length: float) -> bool:
        return length >= self._floor - ROUNDING

    def add(self, number: int, length: float, n_items: int) -> None:
        if not self.is_long(length):
            self._held_time[number] += length
            self._n_held += n_items
            if self.is_long(sum(self._held_time.values())):
                self._settle(self._commonest(list(self._held_time)))
            return
        if self._n_held and self._previous is not None:
            self._settle(self._commonest([self._previous, number]))
        self._n_held += n_items
        self._settle(number)

    def end_segment(self) -> None:
        if self._previous is not None:
            self._settle(self._previous)
        elif self._n_held:
            self._settle(self._commonest(list(self._held_time)))
        self._previous = None

    def take_settled(self) -> np.ndarray:
        numbers, counts = np.array(self._settled, dtype=int).reshape(-1, 2).T
        self._settled = []
        return np.repeat(numbers, counts)

    def _commonest(self, choices: list[int]) -> int:
        """The one that has most of the held time; in a tie, the first."""
        most = max(self._held_time[number] for number in choices)
        return next(number for number in choices if self._held_time[number] >= most - ROUNDING)

    def _settle(self, number: int) -> None:
        self._settled.append((number, self._n_held))
        self._previous = number
        self._held_time.clear()
        self._n_held = 0
