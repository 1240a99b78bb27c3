"""Choosing the block, the number of frames from which every other length follows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from statistics import median_low
from typing import NamedTuple

import numpy as np

from doae.recordings.pieces import Piece, sample_pieces
from doae.recordings.runs import find_runs
from doae.stages.batch import run
from doae.stages.layers import Scale

# Of standardised signals. Energies and variances below this are treated alike, as rest.
ENERGY_FLOOR = 0.01
MAX_BLOCK = 1024

# The sample in which the steadiest length is sought. A piece holds several of the longest.
SAMPLE_VALUES = 2**21
SAMPLE_PIECE = 2**14
# Short lengths have many more rows than an estimate needs.
MAX_ROWS = 2**12
# A length that predicts this nearly as well as the best is preferred if it is shorter.
NEARLY = 0.96
# With less predictable energy than this, the data prefers no length, and gets the usual one.
LEAST_PERSISTENCE = 0.1
USUAL_LENGTH = 16

# The blocks in the briefest class's usual run: ideally, at least, and more than is of any use.
IDEAL_BLOCKS_A_RUN = 10
MIN_BLOCKS_A_RUN = 6
AMPLE_BLOCKS_A_RUN = 30
# The frames that such a run is taken to last when nothing is labelled.
UNKNOWN_RUN = 240
# Time goes by the block, so data with more blocks than this gets longer ones, up to a usual length.
MANY_BLOCKS = 2**13
# Blocks longer than usual must leave the code and the head this many rows to learn from.
ENOUGH_BLOCKS = 3500
# The longest piece must have room for pooling over blocks.
MIN_BLOCKS_A_PIECE = 12


class TimeScale(NamedTuple):
    block: int
    median_run: int | None
    """The frames in the median labelled run, if anything is labelled."""


def choose_time_scale(pieces: Sequence[Piece], scale: Scale, rng: np.random.Generator) -> TimeScale:
    """A block between what the data suggests and a tenth of the briefest class's usual run."""
    budget = max(SAMPLE_VALUES // len(scale.gain), 4 * SAMPLE_PIECE)
    sample = sample_pieces(pieces, budget, SAMPLE_PIECE, rng)
    steady = steadiest_length(run([scale], [piece.values for piece in sample]))
    by_signals = steady / 2

    lengths = _run_lengths(pieces, steady)
    if lengths:
        median_run = int(median_low(chain(*lengths.values())))
        briefest = min(np.median(runs) for runs in lengths.values())
        geometric_mean = np.sqrt(by_signals * briefest / IDEAL_BLOCKS_A_RUN)
        block = min(geometric_mean, briefest / MIN_BLOCKS_A_RUN, steady)
    else:
        median_run = None
        briefest = UNKNOWN_RUN
        block = by_signals

    sizes = [len(piece.values) for piece in pieces]
    shortest = min(USUAL_LENGTH, briefest / AMPLE_BLOCKS_A_RUN, sum(sizes) / MANY_BLOCKS)
    longest = min(max(sizes) / MIN_BLOCKS_A_PIECE, max(sum(sizes) / ENOUGH_BLOCKS, USUAL_LENGTH))
    block = min(max(block, shortest), longest)
    return TimeScale(int(np.clip(round(block), 1, MAX_BLOCK)), median_run)


def steadiest_length(segments: Sequence[np.ndarray]) -> int:
    """The number of frames over which the signals' energy best predicts the next as many.

    Shorter stretches measure energy noisily, and longer ones straddle changes of state. Pure
    noise is unpredictable at every length, so it has no say. Powers of two are tried.
    """
    energies = [np.abs(np.diff(segment, n=2, axis=0)) for segment in segments]
    scores: dict[int, float] = {}
    length = 2
    while length <= 2 * MAX_BLOCK:
        # Average pairs of rows, for as long as enough are left for a correlation.
        energies = [(rows[:-1:2] + rows[1::2]) / 2 for rows in energies if len(rows) >= 8]
        if sum(map(len, energies)) < 16:
            break
        logs = [np.log(rows[:MAX_ROWS] + ENERGY_FLOOR) for rows in energies]
        scores[length] = np.sum(persistence(logs, 1) ** 2)
        length *= 2
    best = max(scores.values(), default=0)
    if best < LEAST_PERSISTENCE:
        return USUAL_LENGTH
    return min(length for length, score in scores.items() if score >= NEARLY * best)


def persistence(segments: Sequence[np.ndarray], lag: int) -> np.ndarray:
    """Each column's correlation with itself `lag` rows on, or 0 if that is negative."""
    before = np.concatenate([segment[:-lag] for segment in segments])
    after = np.concatenate([segment[lag:] for segment in segments])
    if len(before) < 2:
        return np.zeros(before.shape[1])
    before = before - before.mean(axis=0)
    after = after - after.mean(axis=0)
    products = np.einsum("ij,ij->j", before, after)
    squares = np.einsum("ij,ij->j", before, before) + np.einsum("ij,ij->j", after, after)
    return np.maximum(products, 0) / (squares / 2 + ENERGY_FLOOR * len(before))


def _run_lengths(pieces: Sequence[Piece], steady: int) -> dict[int, list[int]]:
    """By class. A run beside unlabelled frames may be a snippet, so it counts as longer."""
    lengths = defaultdict(list)
    for piece in pieces:
        starts, stops, labels = find_runs(piece.labels)
        neighbours = np.pad(labels, 1)
        is_snippet = (neighbours[:-2] < 0) | (neighbours[2:] < 0)
        frames = np.where(is_snippet, np.maximum(stops - starts, 2 * steady), stops - starts)
        for label, length in zip(labels.tolist(), frames, strict=True):
            if label >= 0:
                lengths[label].append(length)
    return lengths
