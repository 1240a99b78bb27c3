"""What a model keeps of its training data, so as to know that data again.

It is a few of the hashes by which `overlaps` finds copies. They rest on values alone, so a file may
be renamed, relabelled or cut. Each is one number for dozens of frames, and gives none of them back.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from doae.parallel import on_workers
from doae.recordings.intake import Intake
from doae.recordings.overlaps import WINDOW_CHANGES, window_hashes
from doae.recordings.recording import Recording

# Hashes of 8 bytes: about this many in all, but within these bounds for each recording.
N_HASHES = 2048
MOST_A_RECORDING = 64
LEAST_A_RECORDING = 4
# One window in common may be chance, if the channels take few values.
LEAST_SHARED = 2
# These hold just one window: its changes, and the two frames before them.
STRETCH_FRAMES = WINDOW_CHANGES + 2


def take_fingerprint(intake: Intake, recordings: Sequence[Recording]) -> np.ndarray:
    """The hashes of windows that are spread evenly over each recording."""
    count = np.clip(N_HASHES // len(recordings), LEAST_A_RECORDING, MOST_A_RECORDING)
    return np.unique(np.concatenate([_some_hashes(intake, x, count) for x in recordings]))


def find_trained_on(
    fingerprint: np.ndarray, intake: Intake, recordings: Sequence[Recording]
) -> list[int]:
    """The positions of the recordings that share frames with the training data."""
    count = partial(_count_shared, fingerprint, intake)
    counts = on_workers(count, recordings, "Looking for training data")
    return [at for at, shared in enumerate(counts) if shared >= LEAST_SHARED]


def _some_hashes(intake: Intake, recording: Recording, count: int) -> np.ndarray:
    """About `count`. Only their own frames are hashed, which spares a tenth of a quick fit."""
    values = np.ascontiguousarray(intake.values(recording), dtype=np.float32)
    # A frame that repeats the last is no part of any hash. As bits, NaN repeats NaN.
    bits = values.view(np.uint32)
    frames = np.append(0, np.flatnonzero((bits[1:] != bits[:-1]).any(axis=1)) + 1)
    step = max(len(frames) // count, STRETCH_FRAMES)
    chosen = frames[np.arange(len(frames)) % step < STRETCH_FRAMES]
    windows = window_hashes(1, Recording(values[chosen], intake.channels))
    is_unbroken = (windows["frame"] - 1) // STRETCH_FRAMES == windows["last"] // STRETCH_FRAMES
    return windows["hash"].to_numpy()[is_unbroken]


def _count_shared(fingerprint: np.ndarray, intake: Intake, recording: Recording) -> int:
    """Only the model's channels count, whatever other columns a file has."""
    count = 0
    for _, part in recording.in_parts():
        windows = window_hashes(1, Recording(intake.values(part), intake.channels))
        count += int(windows["hash"].isin(fingerprint).sum())
    return count
