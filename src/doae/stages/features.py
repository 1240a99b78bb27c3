"""Feature extractors: the stages that describe what the signals do around each moment."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from doae.recordings.chunks import chunks
from doae.stages.stage import Reach, ceil_div

# The filter bank works tile by tile, so that its responses stay in the processor's cache.
TILE_FRAMES = 8192  # The most frames in a tile.
TILE_SIZE = 16384  # About how many frames times groups are in a tile.


def mirrored(n_rows: int, before: int, after: int, known: int, repeat_end: bool) -> np.ndarray:
    """The positions of rows, continued at both ends as in a mirror.

    The start mirrors only the first `known` rows, so that it looks no further ahead than those.
    A negative `before` or `after` leaves rows out.

    >>> mirrored(4, before=3, after=1, known=2, repeat_end=False)
    array([1, 0, 1, 0, 1, 2, 3, 2])
    """
    places = np.arange(-before, n_rows + after)
    if before <= 0 and after <= 0:
        return places
    size = np.where(places < 0, min(known, n_rows), n_rows)
    period = np.maximum(2 * (size - 1 + repeat_end), 1)
    places %= period
    return np.minimum(places, period - repeat_end - places)


@dataclass(frozen=True)
class Bank:
    """A filter bank: many small linear filters, their responses averaged over blocks of frames.

    r[g, u, t] = sum_k weights[g, u, k] x[t - lags[g, k], signals[g, k]]

    for unit u of group g; a negative lag looks ahead. The output is every unit's mean of |r|,
    then its mean of r clipped to `low` and `high`. The latter is a soft count of the frames above
    a threshold, like ROCKET's proportion of positive values.
    """

    signals: np.ndarray  # (groups, taps)
    lags: np.ndarray  # (groups, taps)
    weights: np.ndarray  # (groups, units, taps)
    low: np.ndarray  # (groups, units)
    high: np.ndarray  # (groups, units)
    block: int
    ahead: int
    """The frames past a block's end that it may see: no fewer than `-lags.min()`."""

    @property
    def reach(self) -> Reach:
        # A last block that is short is filled from the mirror, which takes up to a block more.
        return Reach(self._span + self.block, self.ahead, self.block)

    @property
    def _span(self) -> int:
        return int(np.abs(self.lags).max())

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        span = self._span
        block = self.block
        n_blocks = ceil_div(len(rows), block)
        after = self.ahead + n_blocks * block - len(rows)
        places = mirrored(len(rows), span, after, self.ahead + block, repeat_end=False)
        padded = np.ascontiguousarray(rows.take(places, axis=0).T)
        means = np.empty((2, *self.low.shape, n_blocks), dtype=np.float32)
        averager = np.full(block, 1 / block, dtype=np.float32)
        for blocks, _ in chunks(n_blocks, max(TILE_FRAMES // block, 1)):
            length = (blocks.stop - blocks.start) * block
            shifted = sliding_window_view(padded[:, blocks.start * block :], length, axis=1)
            for groups, _ in chunks(len(self.lags), max(TILE_SIZE // length, 1)):
                seen = shifted[self.signals[groups], span - self.lags[groups]]
                responses = self.weights[groups] @ seen
                both = np.empty((2, *responses.shape), dtype=np.float32)
                np.abs(responses, out=both[0])
                # Twice as quick as `clip`.
                np.maximum(responses, self.low[groups, :, None], out=responses)
                np.minimum(responses, self.high[groups, :, None], out=both[1])
                tile = both.reshape(-1, block) @ averager
                means[:, groups, :, blocks] = tile.reshape(*both.shape[:3], -1)
        return np.ascontiguousarray(means.reshape(-1, n_blocks).T)


@dataclass(frozen=True)
class Pool:
    """Weighted sums over neighbouring rows, side by side.

    Kernel i applies to the first `widths[i]` columns. It is centred on the row, unless it would
    then end more than `ahead` rows after it: then it is moved into the past.
    """

    kernels: tuple[np.ndarray, ...]
    widths: tuple[int, ...]
    ahead: int

    @classmethod
    def mean(cls, length: int, width: int, ahead: int | None = None) -> "Pool":
        """A moving average, which is centred unless `ahead` is given."""
        if ahead is None:
            ahead = length // 2
        return cls((np.full(length, 1 / length, dtype=np.float32),), (width,), ahead)

    @property
    def reach(self) -> Reach:
        longest = max(len(kernel) for kernel in self.kernels)
        ahead = min(longest // 2, self.ahead)
        return Reach(longest - 1 - ahead, ahead)

    def skipped(self, kernel: np.ndarray) -> int:
        """How many of the rows that the stage looks back on come before this kernel."""
        back, ahead, _ = self.reach
        return back + min(len(kernel) // 2, ahead) + 1 - len(kernel)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.part(rows, 0, len(rows))

    def part(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        back, ahead, _ = self.reach
        after = stop + ahead - len(rows)
        places = mirrored(len(rows), back - start, after, ahead + 1, repeat_end=True)
        padded = rows.take(places, axis=0)
        row_bytes, column_bytes = padded.strides
        sums = []
        for kernel, width in zip(self.kernels, self.widths, strict=True):
            windows = np.ndarray(
                shape=(stop - start, len(kernel), width),
                dtype=padded.dtype,
                buffer=padded,
                offset=self.skipped(kernel) * row_bytes,
                strides=(row_bytes, row_bytes, column_bytes),
            )
            sums.append(kernel @ windows)
        return np.hstack(sums)


@dataclass(frozen=True)
class Log:
    """log(x + floor) of the first `width` columns, which turns a gain into an offset."""

    width: int
    floor: float

    @property
    def reach(self) -> Reach:
        return Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.hstack([np.log(rows[:, : self.width] + self.floor), rows[:, self.width :]])


@dataclass(frozen=True)
class Departure:
    """The input, and then how far some of its columns are from their mean over the recent past.

    That mean is over the latest `length` rows, or as many as there have been. It holds what is
    particular to a subject or a sensor's fit, so the departure is alike across them.

    >>> Departure(np.array([0]), length=2)(np.float32([[1], [3], [3]]))[:, 1]
    array([0., 1., 0.], dtype=float32)
    """

    columns: np.ndarray
    length: int

    @property
    def reach(self) -> Reach:
        return Reach(back=self.length - 1)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.part(rows, 0, len(rows))

    def part(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        chosen = rows[:stop].T[self.columns]
        first = max(start - self.length, 0)
        leaving = chosen[:, first : max(stop - self.length, 0)]
        # In float64, so that the sums do not depend on where a chunk starts.
        changes = chosen[:, start:].astype(np.float64)
        changes[:, changes.shape[1] - leaving.shape[1] :] -= leaving
        changes[:, 0] += chosen[:, first:start].sum(axis=1, dtype=np.float64)
        sums = np.cumsum(changes, axis=1)
        counts = np.minimum(np.arange(start + 1, stop + 1), self.length)
        means = (sums / counts).astype(np.float32)
        return np.vstack([rows[start:stop].T, chosen[:, start:] - means]).T


# Each stage's tag in model files. A tag never changes, whatever its class comes to be called.
TAGS = {
    "Bank": Bank,
    "Pool": Pool,
    "Log": Log,
    "Departure": Departure,
}
