"""Frames that stay in their file until they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from secrets import token_hex
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.frames import ArrayFrames, Frames

# A file that is read again gives the same totals, but for the rounding of their sums.
TOTALS_TOLERANCE = 1e-9
# Sums of times are off by at most a few of the smallest steps that a float can take.
ROUNDING_STEPS = 8


@dataclass(frozen=True)
class Origin:
    """A call that reads the same frames in any process: those of each recording in a slab."""

    read: Callable[[], Sequence[ArrayFrames]] = field(compare=False)
    key: str = field(default_factory=token_hex)


@lru_cache(2)  # A chunk may lie across two slabs.
def _read_with_totals(origin: Origin) -> list[tuple[ArrayFrames, np.ndarray]]:
    return [(frames, frames.totals()) for frames in origin.read()]


class Spacing(NamedTuple):
    """The line on which a slab's times lie."""

    first: float
    step: float
    jitter: float
    """The furthest that a time is from it."""

    @classmethod
    def of(cls, times: np.ndarray) -> "Spacing":
        step = (times[-1] - times[0]) / max(len(times) - 1, 1)
        jitter = abs(times - times[0] - step * np.arange(len(times))).max()
        rounding = ROUNDING_STEPS * np.spacing(abs(times[[0, -1]]).max())
        return cls(float(times[0]), float(step), float(jitter + rounding))


class Slab(NamedTuple):
    """Frames that are read all at once: those at `position` in what `origin` reads."""

    origin: Origin
    position: int
    name: str
    n_frames: int
    totals: np.ndarray
    columns: np.ndarray
    """Those that are wanted."""
    absent: np.ndarray
    """Which of `columns` only stand in for a state that this slab is never in."""
    spacing: Spacing
    has_lines: bool
    shift: float = 0.0
    """What is added to its times."""

    def read(self) -> ArrayFrames:
        found = _read_with_totals(self.origin)
        if self.position < len(found):
            frames, totals = found[self.position]
            if frames.shape[0] == self.n_frames and self._has_totals(totals):
                return frames
        raise DoaeError(
            f"{self.name} has changed since it was first read. Work on a copy, or run again."
        )

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """The file is only read if a time is too near a frame's for the spacing to tell."""
        times = times - self.shift
        first, step, jitter = self.spacing
        if step > 0:
            steps = (np.array([times - jitter, times + jitter]) - first) / step
            earliest, latest = np.ceil(steps).clip(0, self.n_frames)
            if np.array_equal(earliest, latest):
                return earliest.astype(int)
        return self.read().frames_at(times)

    def wanted(self, rows: np.ndarray) -> np.ndarray:
        """The wanted columns of `rows`. An absent state is zero, or NaN where its stand-in is."""
        if np.array_equal(self.columns, range(rows.shape[1])) and not self.absent.any():
            return rows
        return rows[:, self.columns] * ~self.absent

    def _has_totals(self, totals: np.ndarray) -> bool:
        if totals.shape != self.totals.shape:
            return False
        # Plain sums may cancel to nearly zero, where a relative tolerance says nothing.
        counts_and_squares = [0, 2]
        return np.allclose(
            totals[counts_and_squares], self.totals[counts_and_squares], TOTALS_TOLERANCE, atol=0
        )


@dataclass(frozen=True)
class Stored(Frames):
    """`length` frames of some slabs laid end to end, after the first `skipped`."""

    slabs: tuple[Slab, ...]
    skipped: int
    length: int
    known_times: dict[int, float]
    """Times by frame, which spare a read: at least those at the ends of each slab and segment."""
    is_timed: bool

    @classmethod
    def of(
        cls, frames: Frames, ends: np.ndarray, origin: Origin, position: int, name: str
    ) -> "Stored":
        """What finds `frames` again. `ends` are the first and last frames of their segments."""
        length, width = frames.shape
        columns = np.arange(width)
        absent = np.zeros(width, dtype=bool)
        spacing = Spacing.of(frames.times_at(np.arange(length)))
        totals = frames.totals()
        slab = Slab(
            origin, position, name, length, totals, columns, absent, spacing, frames.has_lines
        )
        known_times = dict(zip(ends.tolist(), frames.times_at(ends).tolist(), strict=True))
        return cls((slab,), 0, length, known_times, frames.has_times)

    @property
    def shape(self) -> tuple[int, int]:
        return self.length, len(self.slabs[0].columns)

    @property
    def has_times(self) -> bool:
        return self.is_timed

    @property
    def has_lines(self) -> bool:
        return all(slab.has_lines for slab in self.slabs)

    def read(self) -> ArrayFrames:
        """The values cannot be changed in place, since the file would not change with them."""
        values, times, lines = [], [], []
        for slab, rows in self._rows_by_slab():
            frames = slab.read().cut(rows.start, rows.stop)
            values.append(slab.wanted(frames.values))
            times.append(frames.all_times() + slab.shift)
            if frames.lines is not None:
                lines.append(frames.lines)
        whole = ArrayFrames(_joined(values), _joined(times), _joined(lines) if lines else None)
        whole.values.flags.writeable = False
        return whole

    def cut(self, start: int, stop: int) -> "Stored":
        first, last = self._slab_numbers(np.array([start, stop - 1]))
        skipped = int(start - self._edges[first])
        known_times = {
            frame - start: time for frame, time in self.known_times.items() if start <= frame < stop
        }
        slabs = self.slabs[first : last + 1]
        return Stored(slabs, skipped, stop - start, known_times, is_timed=True)

    def take(self, columns: Sequence[int]) -> "Stored":
        slabs = tuple(
            slab._replace(columns=slab.columns[columns], absent=slab.absent[columns])
            for slab in self.slabs
        )
        return replace(self, slabs=slabs)

    def times_at(self, frames: np.ndarray) -> np.ndarray:
        known = [self.known_times.get(frame, np.nan) for frame in frames.ravel().tolist()]
        times = np.array(known).reshape(frames.shape)
        numbers = self._slab_numbers(frames)
        for number in np.unique(numbers[np.isnan(times)]):
            slab = self.slabs[number]
            inside = numbers == number
            times[inside] = slab.read().times_at(frames[inside] - self._edges[number]) + slab.shift
        return times

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        last_times = [self.known_times[edge - 1] for edge in self._edges[1:-1].tolist()]
        numbers = np.searchsorted(last_times, times)
        frames = np.zeros(times.shape, dtype=int)
        for number in np.unique(numbers):
            slab = self.slabs[number]
            inside = numbers == number
            frames[inside] = self._edges[number] + slab.frames_at(times[inside])
        return frames.clip(0, self.length)

    def totals(self) -> np.ndarray:
        total = np.zeros((3, self.shape[1]))
        for slab, rows in self._rows_by_slab():
            if rows.stop - rows.start == slab.n_frames:
                totals = slab.totals
            else:
                totals = ArrayFrames(slab.read().values[rows]).totals()
            total[0] += totals[0, slab.columns]
            total[1:] += slab.wanted(totals[1:])
        return total

    @cached_property
    def _edges(self) -> np.ndarray:
        """The frame at which each slab starts, and the last one ends."""
        return np.cumsum([0, *(slab.n_frames for slab in self.slabs)]) - self.skipped

    def _slab_numbers(self, frames: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._edges, frames, "right") - 1

    def _rows_by_slab(self) -> list[tuple[Slab, slice]]:
        return [
            (slab, slice(max(-edge, 0), min(self.length - edge, slab.n_frames)))
            for slab, edge in zip(self.slabs, self._edges[:-1].tolist(), strict=True)
        ]


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    """A lone array is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
