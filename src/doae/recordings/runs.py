"""Sequences kept as their unbroken stretches of one value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    starts: np.ndarray
    stops: np.ndarray
    values: np.ndarray

    @classmethod
    def starting(cls, starts: np.ndarray, values: np.ndarray, length: int) -> "Runs":
        return cls(starts, np.concatenate([starts[1:], [length]]), values)

    @property
    def lengths(self) -> np.ndarray:
        return self.stops - self.starts

    def expanded(self) -> np.ndarray:
        """A value for each position."""
        return np.repeat(self.values, self.lengths)

    def blank(self) -> "Runs":
        """One run of None that is as long as these."""
        return Runs.starting(np.array([0]), np.array([None]), self.stops[-1])

    def at(self, positions: np.ndarray) -> np.ndarray:
        return self.values[np.searchsorted(self.stops, positions, "right")]

    def cut(self, start: int, stop: int) -> "Runs":
        """
        >>> find_runs(np.array([7, 7, 2, 2, 5])).cut(1, 4).expanded()
        array([7, 2, 2])
        """
        first, last = np.searchsorted(self.stops, [start, stop - 1], "right")
        starts = np.maximum(self.starts[first : last + 1] - start, 0)
        return Runs.starting(starts, self.values[first : last + 1], stop - start)

    def merged(self, boundaries: Sequence[int] = ()) -> "Runs":
        """Neighbours of one value as one run, but parted at `boundaries`."""
        starts = self.starts[_changes(self.values)]
        starts = np.union1d(starts, boundaries) if len(boundaries) else starts
        return Runs.starting(starts, self.at(starts), self.stops[-1])

    def overlaid(self, start: int, stop: int, value: object) -> "Runs":
        """With `value` from `start` to `stop`.

        >>> find_runs(np.array([7, 7, 2])).overlaid(1, 3, None).expanded()
        array([7, None, None], dtype=object)
        """
        runs = self.merged([edge for edge in (start, stop) if edge < self.stops[-1]])
        values = runs.values.astype(object)
        values[(runs.starts >= start) & (runs.starts < stop)] = value
        return runs._replace(values=values)


def find_runs(values: np.ndarray, boundaries: Sequence[int] = ()) -> Runs:
    """Split where the value changes, and at `boundaries`.

    >>> find_runs(np.array([7, 7, 2])).stops
    array([2, 3])
    """
    starts = _changes(values)
    starts = np.union1d(starts, boundaries) if len(boundaries) else starts
    return Runs.starting(starts, values[starts], len(values))


def aligned(*sequences: Runs) -> list[Runs]:
    """Copies of sequences of one length, each parted wherever any of them changes.

    >>> first, second = aligned(find_runs(np.array([7, 7, 2])), find_runs(np.array([1, 5, 5])))
    >>> first.values, second.values
    (array([7, 7, 2]), array([1, 5, 5]))
    """
    starts = np.unique(np.concatenate([runs.starts for runs in sequences]))
    return [Runs.starting(starts, runs.at(starts), runs.stops[-1]) for runs in sequences]


def end_to_end(parts: Sequence[Runs]) -> Runs:
    lengths = np.concatenate([part.lengths for part in parts])
    stops = np.cumsum(lengths)
    return Runs(stops - lengths, stops, np.concatenate([part.values for part in parts])).merged()


def _changes(values: np.ndarray) -> np.ndarray:
    """The first position, and each whose value differs from the one before."""
    return np.concatenate([[True], values[1:] != values[:-1]]).nonzero()[0]
