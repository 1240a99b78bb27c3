"""A fixed random sample of moments, and what the signals did around them."""

from collections.abc import Sequence

import numpy as np


class WindowSampler:
    """Past the end of its segment, a window repeats the end frame."""

    def __init__(
        self, segments: Sequence[np.ndarray], count: int, rng: np.random.Generator
    ) -> None:
        self.values = np.concatenate(segments)
        edges = np.cumsum([0, *map(len, segments)])
        self.moments = np.sort(rng.integers(len(self.values), size=count))
        segment = np.searchsorted(edges, self.moments, side="right")
        self.first = edges[segment - 1]
        self.last = edges[segment] - 1

    def frames(self, lag: int) -> np.ndarray:
        """(moments, signals): every signal, `lag` frames before each moment."""
        return self.values[np.clip(self.moments - lag, self.first, self.last)]

    def windows(self, signals: np.ndarray, lags: np.ndarray) -> np.ndarray:
        """(groups, taps, moments), for (groups, taps) arrays of signals and lags."""
        windows = np.empty((*lags.shape, len(self.moments)), dtype=np.float32)
        for lag in np.unique(lags):
            windows[lags == lag] = self.frames(lag).T[signals[lags == lag]]
        return windows
