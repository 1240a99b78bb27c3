"""One channel's spectrogram, as an image of the view's width."""

from base64 import b64encode
from typing import Any

import numpy as np

from doae.labeller.traces import Traces

# A window spans about this many columns, within these numbers of frames.
WINDOW_COLUMNS = 16
MIN_WINDOW = 32
MAX_WINDOW = 256
# A wider view stretches this many columns, since each costs a Fourier transform.
MAX_COLUMNS = 1024
# The quantiles of power that are drawn darkest and brightest.
POWER_RANGE = (0.05, 0.998)


def channel_spectrogram(
    traces: Traces, start: float, end: float, width: int, name: str
) -> dict[str, Any]:
    """Each column is the spectrum of one window, around that column's middle."""
    period = traces.recording.period
    n_columns = min(width, MAX_COLUMNS)
    step = (end - start) / n_columns
    size = 2 ** round(np.log2(np.clip(WINDOW_COLUMNS * step / period, MIN_WINDOW, MAX_WINDOW)))
    middles = traces.frames_shown_at(start + step * (np.arange(n_columns) + 0.5))
    windows = _windows(traces, name, middles, size)
    power = _power(windows)

    levels = np.zeros(power.shape, dtype=np.uint8)
    has_data = (middles >= 0) & np.isfinite(windows).any(axis=1)
    levels[has_data] = _levels(power[has_data])
    return {
        "start": start,
        "end": end,
        "columns": n_columns,
        "rows": size // 2,
        "top": 0.5 / period,
        "levels": b64encode(levels.T[::-1].tobytes()).decode(),
    }


def _windows(traces: Traces, name: str, middles: np.ndarray, size: int) -> np.ndarray:
    """(middles, size). A window is moved to lie within its segment."""
    recording = traces.recording
    first, last = recording.ends[np.searchsorted(recording.boundaries, middles, "right")].T
    starts = np.maximum(np.minimum(middles - size // 2, last + 1 - size), first)
    frames = np.minimum(starts[:, None] + np.arange(size), last[:, None])
    return traces.values_at(frames, traces.column(name)).astype(float)


def _power(windows: np.ndarray) -> np.ndarray:
    """(windows, frequencies above 0). A missing value counts as its window's mean."""
    is_known = np.isfinite(windows)
    means = windows.sum(axis=1, where=is_known) / np.maximum(is_known.sum(axis=1), 1)
    tapered = np.where(is_known, windows - means[:, None], 0) * np.hanning(windows.shape[1])
    return abs(np.fft.rfft(tapered)[:, 1:]) ** 2


def _levels(power: np.ndarray) -> np.ndarray:
    """From 1 to 255, on a logarithmic scale."""
    if not power.any():
        return np.ones(power.shape)
    low, high = np.quantile(np.log(power[power > 0]), POWER_RANGE)
    return np.interp(np.log(np.maximum(power, np.exp(low))), [low, high], [1, 255])
