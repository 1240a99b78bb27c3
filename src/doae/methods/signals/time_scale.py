"""Choosing the block, the number of frames from which every other length follows."""

from collections.abc import Sequence
from itertools import chain
from statistics import median_low
from typing import NamedTuple

import numpy as np

from doae.recordings.chunks import Piece, sample_pieces
from doae.recordings.runs import find_runs
from doae.stages.base import Scale
from doae.stages.batch import run

SAMPLE_VALUES, SAMPLE_PIECE = 2**21, 2**14
MAX_BLOCK = 1024
# Long blocks must leave the second layer and the head enough rows to learn from.
ENOUGH_BLOCKS = 3500
AMPLE_BLOCK, MANY_BLOCKS, UNKNOWN_RUN = 16, 2**13, 240
ENERGY_FLOOR = 0.01
# A length this close to the steadiest counts as just as steady.
NEARLY = 0.96


class TimeScale(NamedTuple):
    block: int
    stretch: int | None
    """The frames in the median labelled run, if anything is labelled."""


def choose_time_scale(pieces: Sequence[Piece], scale: Scale, rng: np.random.Generator) -> TimeScale:
    """A block between what the data suggests and a tenth of the briefest class's usual run."""
    budget = max(SAMPLE_VALUES // len(scale.gain), 4 * SAMPLE_PIECE)
    sample = sample_pieces(pieces, budget, SAMPLE_PIECE, rng)
    steady = steadiest_length(run([scale], [piece.values for piece in sample]))
    lengths = _run_lengths(pieces, steady)
    if lengths:
        briefest = min(np.median(runs) for runs in lengths.values())
        block = min(np.sqrt(steady / 2 * briefest / 10), briefest / 6)
    else:
        briefest, block = UNKNOWN_RUN, steady / 2
    sizes = [len(piece.values) for piece in pieces]
    # Time goes by the block, and on much data very short ones only cost it.
    block = max(min(block, steady), min(AMPLE_BLOCK, briefest / 30, sum(sizes) / MANY_BLOCKS))
    block = min(block, max(sizes) / 12, max(sum(sizes) / ENOUGH_BLOCKS, 16))
    stretch = int(median_low(chain(*lengths.values()))) if lengths else None
    return TimeScale(int(np.clip(round(block), 1, MAX_BLOCK)), stretch)


def steadiest_length(segments: Sequence[np.ndarray]) -> int:
    """The number of frames over which the signals' energy best predicts the next as many.

    Shorter stretches measure energy noisily, and longer ones straddle changes of state. Pure
    noise is unpredictable at every length, so it has no say.
    """
    energies = [np.abs(np.diff(segment, n=2, axis=0)) for segment in segments]
    scores = []
    while len(scores) < np.log2(2 * MAX_BLOCK):
        energies = [(e[:-1:2] + e[1::2]) / 2 for e in energies if len(e) >= 8]
        if sum(map(len, energies)) < 16:
            break
        # Short lengths have many more rows than an estimate needs.
        logs = [np.log(e[: 2**12] + ENERGY_FLOOR) for e in energies]
        scores.append(np.sum(persistence(logs, 1, ENERGY_FLOOR) ** 2))
    if not scores or max(scores) < 0.1:
        return 16  # Energy never changes, so the data prefers no length.
    return 2 ** (1 + int(np.argmax(np.array(scores) >= NEARLY * max(scores))))


def persistence(segments: Sequence[np.ndarray], lag: int, floor: float) -> np.ndarray:
    """Each column's correlation with itself `lag` rows on; variance under `floor` is ignored."""
    before = np.concatenate([segment[:-lag] for segment in segments])
    after = np.concatenate([segment[lag:] for segment in segments])
    if len(before) < 2:
        return np.zeros(before.shape[1])
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    squares = np.einsum("ij,ij->j", before, before) + np.einsum("ij,ij->j", after, after)
    return np.maximum(np.einsum("ij,ij->j", before, after), 0) / (squares / 2 + floor * len(before))


def _run_lengths(pieces: Sequence[Piece], steady: int) -> dict[int, list[int]]:
    lengths: dict[int, list[int]] = {}
    for piece in pieces:
        starts, stops, labels = find_runs(piece.labels)
        # A run beside unlabelled frames may be a snippet of something longer.
        padded = np.pad(labels, 1)
        least = np.where((padded[:-2] < 0) | (padded[2:] < 0), 2 * steady, 0)
        for label, length in zip(labels.tolist(), np.maximum(stops - starts, least), strict=True):
            if label >= 0:
                lengths.setdefault(label, []).append(length)
    return lengths
