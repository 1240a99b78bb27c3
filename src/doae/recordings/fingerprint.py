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
    # Only these stretches are hashed, which spares a tenth of a quick fit.
    stretches = np.concatenate([_stretches(intake.values(x), count) for x in recordings])
    # A window that recurs gets no hash, so a copy of a recording must not bring it twice.
    stretches = list({stretch.tobytes(): stretch for stretch in stretches}.values())
    if not stretches:
        return np.empty(0, np.uint64)
    windows = window_hashes(1, Recording(np.concatenate(stretches), intake.channels))
    is_unbroken = (windows["frame"] - 1) // STRETCH_FRAMES == windows["last"] // STRETCH_FRAMES
    return np.sort(windows["hash"].to_numpy()[is_unbroken])


def find_trained_on(
    fingerprint: np.ndarray, intake: Intake, recordings: Sequence[Recording]
) -> list[int]:
    """The positions of the recordings that share frames with the training data."""
    count = partial(_count_shared, fingerprint, intake)
    counts = on_workers(count, recordings, "Looking for training data")
    return [at for at, shared in enumerate(counts) if shared >= LEAST_SHARED]


def _stretches(values: np.ndarray, count: int) -> np.ndarray:
    """(about `count`, STRETCH_FRAMES, channels), without the frames that repeat the last."""
    values = np.ascontiguousarray(values, dtype=np.float32)
    bits = values.view(np.uint32)  # As bits, NaN repeats NaN.
    frames = np.append(0, np.flatnonzero((bits[1:] != bits[:-1]).any(axis=1)) + 1)
    step = max(len(frames) // count, STRETCH_FRAMES)
    starts = np.arange(0, len(frames) - STRETCH_FRAMES + 1, step)
    return values[frames[starts[:, None] + np.arange(STRETCH_FRAMES)]]


def _count_shared(fingerprint: np.ndarray, intake: Intake, recording: Recording) -> int:
    """Only the model's channels count, whatever other columns a file has."""
    count = 0
    for _, part in recording.in_parts():
        windows = window_hashes(1, Recording(intake.values(part), intake.channels))
        count += int(windows["hash"].isin(fingerprint).sum())
    return count
