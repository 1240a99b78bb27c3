"""The steps of a fitted model. Each maps rows in time to rows in time.

A stage treats the ends of its input as the ends of a segment, and its `reach` says how much
context makes that irrelevant. Stage and field names are part of the model file format.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from doae.recordings.chunks import chunks
from doae.recordings.resample import hold_last

# Scaled values are cut off here, so that one wild reading cannot overflow float32.
SCALED_LIMIT = 1e4
# Responses are computed in tiles of about this many frames times groups, to stay in cache.
TILE_FRAMES, TILE_SIZE = 8192, 16384


class Reach(NamedTuple):
    """How many input rows a stage looks back and ahead, and how many make one output row.

    `ahead` counts from the last of those rows, so it is negative if they are not all needed.
    """

    back: int = 0
    ahead: int = 0
    stride: int = 1


class Stage(Protocol):
    @property
    def reach(self) -> Reach: ...

    def __call__(self, rows: np.ndarray) -> np.ndarray: ...


def sigmoid(x: Any) -> Any:
    """The logistic function, for NumPy and JAX arrays alike; it cannot overflow."""
    return 0.5 + 0.5 * x.__array_namespace__().tanh(0.5 * x)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


ACTIVATIONS = {
    "linear": lambda x: x,
    "sigmoid": sigmoid,
    "tanh": lambda x: x.__array_namespace__().tanh(x),
    "relu": lambda x: x.__array_namespace__().where(x > 0, x, 0),
    "softmax": softmax,
}


def through(stages: Iterable[Stage], rows: np.ndarray) -> np.ndarray:
    for stage in stages:
        rows = stage(rows)
    return rows


def mirrored(n_rows: int, before: int, after: int, known: int, repeat_end: bool) -> np.ndarray:
    """The positions of rows, continued at both ends as in a mirror.

    The start mirrors only the first `known` rows, so that it looks no further ahead than those.

    >>> mirrored(4, before=3, after=1, known=2, repeat_end=False)
    array([1, 0, 1, 0, 1, 2, 3, 2])
    """
    places = np.arange(-before, n_rows + after)
    size = np.where(places < 0, min(known, n_rows), n_rows)
    period = np.maximum(2 * (size - 1 + repeat_end), 1)
    places %= period
    return np.minimum(places, period - repeat_end - places)


@dataclass(frozen=True)
class Scale:
    """Standardise. A missing value repeats the last one for `hold` frames, then is the mean."""

    mean: np.ndarray
    gain: np.ndarray
    """One over the deviation; zero for a constant signal."""
    hold: int

    @property
    def reach(self) -> Reach:
        return Reach(back=self.hold)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        scaled = np.clip((rows - self.mean) * self.gain, -SCALED_LIMIT, SCALED_LIMIT)
        if np.isnan(scaled).any():
            scaled = np.nan_to_num(hold_last(scaled, self.hold))
        return scaled.astype(np.float32)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return self.mean + scaled / np.where(self.gain > 0, self.gain, np.inf)


@dataclass(frozen=True)
class Dense:
    weights: np.ndarray
    bias: np.ndarray
    activation: str = "linear"

    @property
    def reach(self) -> Reach:
        return Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return ACTIVATIONS[self.activation](rows @ self.weights + self.bias)


@dataclass(frozen=True)
class Lags:
    """The paper's visible layer: output k is input `signals[k]`, `lags[k]` frames ago."""

    signals: np.ndarray
    lags: np.ndarray

    @property
    def reach(self) -> Reach:
        return Reach(back=int(self.lags.max()))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        back = self.reach.back
        padded = np.pad(rows, ((back, 0), (0, 0)), "edge")
        return sliding_window_view(padded, len(rows), axis=0)[back - self.lags, self.signals].T


@dataclass(frozen=True)
class Join:
    """The output of some stages, with their input beside it."""

    stages: tuple[Stage, ...]

    @property
    def reach(self) -> Reach:
        return Reach(back=sum(stage.reach.back for stage in self.stages))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.hstack([through(self.stages, rows), rows])


@dataclass(frozen=True)
class Bank:
    """Many small linear encoders, their responses averaged over blocks of frames.

    Group g sees the pairs (`signals[g]`, `lags[g]`); a negative lag looks ahead. The output is
    every unit's mean absolute response, then its mean response clipped to `low` and `high`,
    which acts as a soft count of the frames above a threshold.
    """

    signals: np.ndarray  # (groups, taps)
    lags: np.ndarray  # (groups, taps)
    weights: np.ndarray  # (groups, units, taps)
    low: np.ndarray  # (groups, units)
    high: np.ndarray  # (groups, units)
    block: int
    ahead: int | None = None
    """The frames past a block's end that it may see; None for as many as it looks back."""

    @property
    def reach(self) -> Reach:
        span = int(np.abs(self.lags).max())
        return Reach(span + self.block, span if self.ahead is None else self.ahead, self.block)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        back, ahead, block = self.reach
        span, n_blocks = back - block, -(-len(rows) // block)
        after = ahead + n_blocks * block - len(rows)
        places = mirrored(len(rows), span, after, ahead + block, repeat_end=False)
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

    Kernel i applies to the first `widths[i]` columns. It is centred on the row, or else ends
    `ahead` rows after it.
    """

    kernels: tuple[np.ndarray, ...]
    widths: tuple[int, ...]
    ahead: int | None = None

    @classmethod
    def mean(cls, length: int, width: int, ahead: int | None = None) -> "Pool":
        return cls((np.full(length, 1 / length, dtype=np.float32),), (width,), ahead)

    @property
    def reach(self) -> Reach:
        longest = max(len(kernel) for kernel in self.kernels)
        ahead = longest // 2 if self.ahead is None else min(longest // 2, self.ahead)
        return Reach(longest - 1 - ahead, ahead)

    def skipped(self, kernel: np.ndarray) -> int:
        """How many of the rows that the stage looks back on come before this kernel."""
        back, ahead, _ = self.reach
        return back + min(len(kernel) // 2, ahead) + 1 - len(kernel)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        back, ahead, _ = self.reach
        padded = rows.take(mirrored(len(rows), back, ahead, ahead + 1, repeat_end=True), axis=0)
        sums = []
        for kernel, width in zip(self.kernels, self.widths, strict=True):
            first, (down, across) = padded[self.skipped(kernel) :], padded.strides
            windows = as_strided(first, (len(rows), len(kernel), width), (down, down, across))
            sums.append(kernel @ windows)
        return np.hstack(sums)


@dataclass(frozen=True)
class Log:
    """The logarithm of the first `width` columns, which turns a gain into an offset."""

    width: int
    floor: float

    @property
    def reach(self) -> Reach:
        return Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.hstack([np.log(rows[:, : self.width] + self.floor), rows[:, self.width :]])
