"""A fixed random sample of moments, and what the signals did around them."""

from collections.abc import Sequence

import numpy as np

# A few frames spread over a long stretch stand for it well enough to set thresholds by.
MAX_FRAMES_A_MEAN = 32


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
        """(moments, taps): for each tap, its signal at its lag."""
        windows = np.empty((len(lags), len(self.moments)), dtype=np.float32)
        for lag in np.unique(lags):
            windows[lags == lag] = self.frames(lag).T[signals[lags == lag]]
        return windows.T

    def means(self, scale: int, count: int) -> np.ndarray:
        """(signals, count, moments): means of `scale` frames, end to end, around each moment."""
        within = range(0, scale, max(scale // MAX_FRAMES_A_MEAN, 1))
        starts = [scale * (tap - count // 2) for tap in range(count)]
        means = [sum(self.frames(-start - at) for at in within) / len(within) for start in starts]
        return np.array(means, dtype=np.float32).transpose(2, 0, 1)
