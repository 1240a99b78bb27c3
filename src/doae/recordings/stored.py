"""Frames that stay in their file until they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from secrets import token_hex
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from doae.errors import DoaeError

if TYPE_CHECKING:
    from doae.recordings.recording import Recording


def totals_of(values: np.ndarray) -> np.ndarray:
    """(3, channels): the count of observed values, their sum, and the sum of their squares."""
    counts = np.full(values.shape[1], len(values))
    if np.isnan(sums := np.einsum("ij->j", values, dtype=float)).any():
        missing = np.isnan(values)
        counts, values = counts - missing.sum(axis=0), np.where(missing, 0, values)
        sums = np.einsum("ij->j", values, dtype=float)
    return np.stack([counts, sums, np.einsum("ij,ij->j", values, values, dtype=float)])


@dataclass(frozen=True)
class Origin:
    """A call that reads the same recordings in any process."""

    read: Callable[[], "list[Recording]"] = field(compare=False)
    key: str = field(default_factory=token_hex)


# A chunk may lie across two slabs.
@lru_cache(2)
def _recordings_of(origin: Origin) -> "list[tuple[Recording, np.ndarray]]":
    return [(recording, recording.totals()) for recording in origin.read()]


class Slab(NamedTuple):
    """Frames that are read all at once: one of the recordings of `origin`."""

    origin: Origin
    position: int
    name: str
    n_frames: int
    totals: np.ndarray
    columns: np.ndarray
    """Those that are wanted."""
    never: np.ndarray
    """Which of `columns` stand in for a state that this slab is never in."""
    shift: float = 0.0
    """What is added to its times."""

    def read(self) -> "Recording":
        for recording, totals in _recordings_of(self.origin)[self.position : self.position + 1]:
            same_size = (len(recording), totals.shape) == (self.n_frames, self.totals.shape)
            if same_size and np.allclose(totals[::2], self.totals[::2], 1e-9, 0):
                return recording
        raise DoaeError(
            f"{self.name} has changed since it was first read. Work on a copy, or run again."
        )

    def wanted(self, rows: np.ndarray) -> np.ndarray:
        if np.array_equal(self.columns, range(rows.shape[1])) and not self.never.any():
            return rows
        return rows[:, self.columns] * ~self.never


@dataclass(frozen=True)
class Stored:
    """`length` frames of some slabs laid end to end, after the first `skipped`."""

    slabs: tuple[Slab, ...]
    skipped: int
    length: int
    landmarks: dict[int, float]
    """The times of some frames: at least those at the ends of each slab and segment."""
    has_times: bool

    @classmethod
    def of(cls, recording: "Recording", origin: Origin, position: int) -> "Stored":
        width, ends = len(recording.channels), recording.ends.ravel()
        columns = np.arange(width), np.zeros(width, dtype=bool)
        name, length = str(recording.name), len(recording)
        slab = Slab(origin, position, name, length, recording.totals(), *columns)
        times = recording.times_at(ends).tolist()
        return cls(
            (slab,), 0, length, dict(zip(ends.tolist(), times, strict=True)), recording.has_times
        )

    def __len__(self) -> int:
        return self.length

    @property
    def shape(self) -> tuple[int, int]:
        return self.length, len(self.slabs[0].columns)

    def __getitem__(self, frames: slice) -> "Stored":
        start, stop, _ = frames.indices(self.length)
        first, last = np.searchsorted(self._edges, [start, stop - 1], "right") - 1
        landmarks = {at - start: x for at, x in self.landmarks.items() if start <= at < stop}
        skipped = int(start - self._edges[first])
        return Stored(self.slabs[first : last + 1], skipped, stop - start, landmarks, True)

    def take(self, columns: Sequence[int], axis: int) -> "Stored":
        """Some channels, as an array's `take` gives them."""
        slabs = (x._replace(columns=x.columns[columns], never=x.never[columns]) for x in self.slabs)
        return replace(self, slabs=tuple(slabs))

    def read(self) -> dict[str, Any]:
        """A `Recording`'s values, times and lines. They cannot be changed in place."""
        parts = {"values": [], "times": [], "lines": []}
        for slab, rows in self._parts():
            recording = slab.read()
            parts["values"].append(slab.wanted(recording.values[rows]))
            parts["times"].append(recording.times_at(np.arange(rows.start, rows.stop)) + slab.shift)
            parts["lines"].append(None if recording.lines is None else recording.lines[rows])
        whole: dict[str, Any] = {
            name: x[0] if len(x) == 1 or x[0] is None else np.concatenate(x)
            for name, x in parts.items()
        }
        whole["values"].flags.writeable = False
        return whole

    def totals(self) -> np.ndarray:
        total = np.zeros((3, self.shape[1]))
        for slab, rows in self._parts():
            is_whole = rows.stop - rows.start == slab.n_frames
            own = slab.totals if is_whole else totals_of(slab.read().values[rows])
            total += np.vstack([own[0, slab.columns], slab.wanted(own[1:])])
        return total

    def times_at(self, frames: np.ndarray) -> np.ndarray:
        times = np.array([self.landmarks.get(at, np.nan) for at in frames.ravel().tolist()])
        times, numbers = times.reshape(frames.shape), np.searchsorted(self._edges, frames, "right")
        for number in np.unique(numbers[np.isnan(times)]):
            slab, own = self.slabs[number - 1], numbers == number
            times[own] = slab.read().times_at(frames[own] - self._edges[number - 1]) + slab.shift
        return times

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        lasts = [self.landmarks[at - 1] for at in self._edges[1:-1].tolist()]
        numbers, frames = np.searchsorted(lasts, times), np.zeros(times.shape, dtype=int)
        for number in np.unique(numbers):
            slab, own = self.slabs[number], numbers == number
            frames[own] = self._edges[number] + slab.read().frames_at(times[own] - slab.shift)
        return frames.clip(0, self.length)

    @cached_property
    def _edges(self) -> np.ndarray:
        """The frame at which each slab starts, and the last one ends."""
        return np.cumsum([0, *(slab.n_frames for slab in self.slabs)]) - self.skipped

    def _parts(self) -> list[tuple[Slab, slice]]:
        return [
            (slab, slice(max(-edge, 0), min(self.length - edge, slab.n_frames)))
            for slab, edge in zip(self.slabs, self._edges.tolist(), strict=False)
        ]
