"""Labels for arriving frames, with "unknown" and the floor on bouts."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.model.model import Model
from doae.model.stream import SOURCE, Labelled, Stream
from doae.workflows.tables import HeldFrames, Labeller


class LabelStream:
    """Gives the rows of `label_frames` as they become due. `doae.label_stream` makes one.

    Rows come as a dict of arrays, which may be empty: time, label and confidence.
    """

    def __init__(
        self,
        model: Model,
        labeller: Labeller,
        channels: Sequence[Any] | None = None,
        rate: float | None = None,
    ) -> None:
        self._stream = Stream(model, channels, rate)
        self._labeller = labeller
        self._held: HeldFrames | None = None
        self._latest_time = -np.inf

    @property
    def rate(self) -> float | None:
        """The frames a second that are arriving, as far as is known."""
        return self._stream.rate

    @property
    def delay(self) -> float:
        """The most seconds that a frame waits. The floor adds up to twice its length."""
        return self._stream.delay + 2 * self._labeller.min_bout

    def feed(self, frames: Any, times: Any = None) -> dict[str, np.ndarray]:
        """Take one frame or many, as `Stream.feed` does."""
        due = self._stream.feed(frames, times)
        return self._rows(due, self._stream.gap_ends, self._period(), is_over=False)

    def finish(self) -> dict[str, np.ndarray]:
        """The rows still owed. Frames fed afterwards are those of a new recording."""
        gap_ends = self._stream.gap_ends
        period = self._period()
        rows = self._rows(self._stream.finish(), gap_ends, period, is_over=True)
        self._held = None
        self._latest_time = -np.inf
        return rows

    def _rows(
        self, due: Labelled, gap_ends: list[float], period: float, is_over: bool
    ) -> dict[str, np.ndarray]:
        if self._labeller.min_bout and self._held is None and len(due.times):
            self._held = HeldFrames(self._labeller, self._floor())
        if self._held is None:
            return {"time": due.times} | self._labeller.row_columns(due.probabilities)
        places = np.searchsorted(due.times, gap_ends[bisect_right(gap_ends, self._latest_time) :])
        boundaries = places[places < len(due.times)].tolist()
        if len(due.times):
            self._latest_time = due.times[-1]
        return self._held.add(due.times, due.probabilities, period, boundaries, is_over)

    def _period(self) -> float:
        return 1.0 if self._stream.counts_frames else 1 / (self.rate or 1)

    def _floor(self) -> float:
        """As the stream counts time."""
        if not self._stream.counts_frames:
            return self._labeller.min_bout
        if not self.rate:
            raise DoaeError(f"{SOURCE}: it has no times, to count seconds by. Give --rate.")
        return self._labeller.min_bout * self.rate
