"""The stages that any model is built from: scaling, dense layers, lags and branches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from doae.recordings.resample import hold_last
from doae.stages.activations import ACTIVATIONS
from doae.stages.stage import Reach, Stage, exact_reach, through

# Scaled values are cut off here, so that one wild reading cannot overflow float32.
SCALED_LIMIT = 1e4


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
        is_missing = np.isnan(scaled)
        if is_missing.any():
            has_gaps = is_missing.any(axis=0)
            scaled[:, has_gaps] = np.nan_to_num(hold_last(scaled[:, has_gaps], self.hold))
        return scaled.astype(np.float32)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return self.mean + scaled / np.where(self.gain > 0, self.gain, np.inf)


@dataclass(frozen=True)
class Dense:
    """activation(x W + b), row by row."""

    weights: np.ndarray  # (inputs, outputs)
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
class Residual:
    """One layer of a temporal convolutional network (Bai et al. 2018), with three taps.

    y[t] = x[t] + b + sum_k relu(x[t + ahead - (2 - k) dilation]) W[k]

    Taps beyond the ends of a segment see zeros.
    """

    weights: np.ndarray  # (3, units, units)
    bias: np.ndarray
    dilation: int
    ahead: int
    """From `dilation`, which centres the taps, down to 0, which sees only the past."""

    @property
    def reach(self) -> Reach:
        return Reach(2 * self.dilation - self.ahead, self.ahead)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        back = self.reach.back
        active = np.zeros((len(rows) + 2 * self.dilation, rows.shape[1]), dtype=np.float32)
        np.maximum(rows, 0, out=active[back : back + len(rows)])
        result = rows + self.bias
        for tap, weights in enumerate(self.weights):
            result += active[tap * self.dilation :][: len(rows)] @ weights
        return result


@dataclass(frozen=True)
class Concat:
    """Several branches of stages on the same input, with their outputs side by side.

    An empty branch gives the input itself. All branches must have the same stride.

    >>> previous = Lags(signals=np.array([0]), lags=np.array([1]))
    >>> Concat(((previous,), ()))(np.array([[1], [2], [3]])).tolist()
    [[1, 1], [1, 2], [2, 3]]
    """

    branches: tuple[tuple[Stage, ...], ...]

    def __post_init__(self) -> None:
        strides = [exact_reach(branch).stride for branch in self.branches]
        if len(set(strides)) != 1:
            raise ValueError(f"Branches side by side need one stride, and these have {strides}.")

    @property
    def reach(self) -> Reach:
        reaches = [exact_reach(branch) for branch in self.branches]
        return Reach(
            back=max(reach.back for reach in reaches),
            ahead=max(reach.ahead for reach in reaches),
            stride=reaches[0].stride,
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.hstack([through(branch, rows) for branch in self.branches])


def unnested(stages: Iterable[Stage]) -> Iterator[Stage]:
    """The stages in order, with the stages of its branches in place of each `Concat`."""
    for stage in stages:
        if isinstance(stage, Concat):
            for branch in stage.branches:
                yield from unnested(branch)
        else:
            yield stage


# Each stage's tag in model files. A tag never changes, whatever its class comes to be called.
TAGS = {
    "Scale": Scale,
    "Dense": Dense,
    "Lags": Lags,
    "Residual": Residual,
    "Concat": Concat,
}
