"""What a few seconds of an accelerometer's readings say of gravity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.recording import Recording

# One g in g, m/s² and mg.
G_IN_UNITS = np.array([1, 9.81, 1000])
# Long enough to average out a stride, and short enough to lie within one posture.
WINDOW_SECONDS = 2.0
# That many frames of a window are read.
WINDOW_FRAMES = 32
# In Hz: for recordings that state none, a rate that is usual for worn sensors.
USUAL_RATE = 50.0
# Of a recording that stays in its file, this many stretches of this many frames are read.
N_STRETCHES = 8
STRETCH_FRAMES = 2**13


class Gravity(NamedTuple):
    """Each has a row for every window in which the accelerometer gave a reading."""

    directions: np.ndarray
    """Unit vectors along the mean reading."""
    lengths: np.ndarray
    """The mean reading's."""
    movement: np.ndarray
    """The root mean square distance of the readings from their mean, as a share of its length."""
    turn: np.ndarray
    """How far the mean moves from the first half to the second, as a share of its length."""

    @classmethod
    def of(cls, windows: np.ndarray) -> "Gravity":
        """From (windows, frames, 3). A window with a missing value, or only zeros, is left out."""
        early, late = (half.mean(axis=1) for half in np.split(windows, 2, axis=1))
        means = (early + late) / 2
        lengths = np.linalg.norm(means, axis=1)
        movement = np.sqrt(windows.var(axis=1).sum(axis=1))
        turn = np.linalg.norm(late - early, axis=1)
        is_read = lengths > 0
        lengths = lengths[is_read]
        directions = means[is_read] / lengths[:, None]
        return cls(directions, lengths, movement[is_read] / lengths, turn[is_read] / lengths)


def sample_windows(segments: Sequence[np.ndarray], rate: float | None, count: int) -> np.ndarray:
    """(windows, frames, channels): about `count`, spread evenly, and one or more a segment."""
    total = sum(map(len, segments))
    length = max(round(WINDOW_SECONDS * (rate or USUAL_RATE)), 1)
    windows = []
    for segment in segments:
        own_length = min(length, len(segment))
        own_count = np.clip(count * len(segment) // total, 1, len(segment) // own_length)
        starts = np.arange(own_count) * (len(segment) // own_count)
        frames = np.arange(WINDOW_FRAMES) * own_length // WINDOW_FRAMES
        windows.append(segment[starts[:, None] + frames])
    return np.concatenate(windows, dtype=np.float64)


def stretches(recording: Recording) -> list[Recording]:
    """The recording, or if it stays in its file, a few parts from all over it, in memory."""
    if recording.in_memory or len(recording) <= N_STRETCHES * STRETCH_FRAMES:
        return [recording.loaded()]
    starts = np.linspace(0, len(recording) - STRETCH_FRAMES, N_STRETCHES).astype(int)
    return [recording.cut(start, start + STRETCH_FRAMES).loaded() for start in starts.tolist()]
