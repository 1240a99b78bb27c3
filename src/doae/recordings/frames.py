"""A recording's frames: what any holder of them can do, and the holder in memory."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np


class Frames(ABC):
    """Values with their times, in memory (`ArrayFrames`) or left in a file (`Stored`)."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """(n_frames, n_channels)."""

    @property
    @abstractmethod
    def has_times(self) -> bool:
        """Whether the times are more than a count of frames."""

    @property
    @abstractmethod
    def has_lines(self) -> bool:
        """Whether each frame is a known line of a text file."""

    @abstractmethod
    def read(self) -> "ArrayFrames":
        """The frames in memory."""

    @abstractmethod
    def cut(self, start: int, stop: int) -> "Frames":
        """Frames `start` to `stop`, at their own times."""

    @abstractmethod
    def take(self, columns: Sequence[int]) -> "Frames":
        """Only these channels."""

    @abstractmethod
    def times_at(self, frames: np.ndarray) -> np.ndarray:
        """The seconds at which these frames lie."""

    @abstractmethod
    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """For each time, the first frame that is not before it."""

    @abstractmethod
    def totals(self) -> np.ndarray:
        """(3, channels): the count of observed values, their sum, and the sum of their squares."""


@dataclass(frozen=True, eq=False)
class ArrayFrames(Frames):
    values: np.ndarray
    times: np.ndarray | None = None
    lines: np.ndarray | None = None
    """Each frame's line, if its file is delimited text."""
    rate: float | None = None
    """Spaces the frames where there are no `times`."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    @property
    def has_times(self) -> bool:
        return self.times is not None

    @property
    def has_lines(self) -> bool:
        return self.lines is not None

    def read(self) -> "ArrayFrames":
        return self

    def cut(self, start: int, stop: int) -> "ArrayFrames":
        times = self.times_at(np.arange(start, stop))
        lines = None if self.lines is None else self.lines[start:stop]
        return ArrayFrames(self.values[start:stop], times, lines)

    def take(self, columns: Sequence[int]) -> "ArrayFrames":
        return replace(self, values=self.values.take(columns, axis=1))

    def all_times(self) -> np.ndarray:
        if self.times is None:
            return self.times_at(np.arange(len(self.values)))
        return self.times

    def times_at(self, frames: np.ndarray) -> np.ndarray:
        if self.times is None:
            return frames / (self.rate or 1)
        return self.times[frames]

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.all_times(), times)

    def totals(self) -> np.ndarray:
        values = self.values
        counts = np.full(values.shape[1], len(values))
        # einsum adds in double precision without a copy of the values.
        sums = np.einsum("ij->j", values, dtype=float)
        if np.isnan(sums).any():
            missing = np.isnan(values)
            counts = counts - missing.sum(axis=0)
            values = np.where(missing, 0, values)
            sums = np.einsum("ij->j", values, dtype=float)
        return np.stack([counts, sums, np.einsum("ij,ij->j", values, values, dtype=float)])
