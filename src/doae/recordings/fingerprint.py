"""What a model keeps of its training data, so as to know that data again.

It is a few of the hashes by which `overlaps` finds copies. They rest on values alone, so a file may
be renamed, relabelled or cut. Each is one number for dozens of frames, and gives none of them back.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from doae.parallel import on_workers
from doae.recordings.intake import Intake
from doae.recordings.overlaps import window_hashes
from doae.recordings.recording import Recording

# Hashes of 8 bytes: about this many in all, but within these bounds for each recording.
N_HASHES = 2048
MOST_A_RECORDING = 64
LEAST_A_RECORDING = 4
# One window in common may be chance, if the channels take few values.
LEAST_SHARED = 2


def take_fingerprint(intake: Intake, recordings: Sequence[Recording]) -> np.ndarray:
    """The hashes of windows that are spread evenly over each recording."""
    count = np.clip(N_HASHES // len(recordings), LEAST_A_RECORDING, MOST_A_RECORDING)
    kept = []
    for recording in recordings:
        hashes = np.concatenate(list(_hashes(intake, recording)))
        kept.append(hashes[:: 1 + len(hashes) // count])
    return np.unique(np.concatenate(kept))


def find_trained_on(
    fingerprint: np.ndarray, intake: Intake, recordings: Sequence[Recording]
) -> list[int]:
    """The positions of the recordings that share frames with the training data."""
    count = partial(_count_shared, fingerprint, intake)
    counts = on_workers(count, recordings, "Looking for training data")
    return [at for at, shared in enumerate(counts) if shared >= LEAST_SHARED]


def _count_shared(fingerprint: np.ndarray, intake: Intake, recording: Recording) -> int:
    return sum(int(np.isin(fingerprint, hashes).sum()) for hashes in _hashes(intake, recording))


def _hashes(intake: Intake, recording: Recording) -> Iterator[np.ndarray]:
    """Only the model's channels count, whatever other columns a file has."""
    for _, part in recording.in_parts():
        own = Recording(intake.values(part), intake.channels)
        yield window_hashes(1, own)["hash"].to_numpy()
