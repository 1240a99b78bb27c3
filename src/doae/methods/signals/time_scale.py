"""Choosing the block, the number of frames from which every other length follows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import geometric_mean, median_low

import numpy as np

from doae.recordings.pieces import Piece, sample_pieces
from doae.recordings.runs import find_runs
from doae.stages.batch import run
from doae.stages.layers import Scale

# Of standardised signals. Energies and variances below this are treated alike, as rest.
ENERGY_FLOOR = 0.01
# In frames. It bounds how far the stages reach, and so the memory that a window takes.
MAX_BLOCK = 1024

# The sample in which the steadiest length is sought. A piece holds several of the longest.
SAMPLE_VALUES = 2**21
SAMPLE_PIECE = 2**14
# Short lengths have many more rows than an estimate needs.
MAX_ROWS = 2**12
# Long lengths need this many rows for a correlation, of segments that each had this many to pair.
MIN_ROWS = 16
MIN_ROWS_A_SEGMENT = 8
# A length that predicts this nearly as well as the best is preferred if it is shorter.
NEARLY = 0.96
# With less predictable energy than this, the data prefers no length, and gets the usual one.
LEAST_PERSISTENCE = 0.1
USUAL_LENGTH = 16

# A labelled run of typical length spans about this many blocks, which the network then sees whole.
BLOCKS_A_RUN = 10
# The briefest class's usual run must still span this many.
MIN_BLOCKS_A_RUN = 3
# Snippets whose lengths agree within this ratio were cut to size, and say little of the classes.
SAME_LENGTH = 1.25
# Such a snippet is taken to be part of a run of up to this many frames.
SNIPPETS_RUN = 128
# With more of the time labelled than this, runs were marked whole, and not in chosen stretches.
SPARSE_SHARE = 0.2
# A class with fewer snippets may only have been caught at the edge of a stretch, and has no say.
FEWEST_SNIPPETS = 3
# Time goes by the block, so data with more blocks than this gets ones twice as long.
MANY_BLOCKS = 2**16
# Blocks longer than this must leave the code and the heads this many rows to learn from.
SHORT_BLOCK = 8
ENOUGH_BLOCKS = 3000
# The longest piece must have room for pooling over blocks.
MIN_BLOCKS_A_PIECE = 12


def choose_block(pieces: Sequence[Piece], scale: Scale, rng: np.random.Generator) -> int:
    """A power of two that suits the labelled runs or, where they say nothing, the signals."""
    budget = max(SAMPLE_VALUES // len(scale.gain), 4 * SAMPLE_PIECE)
    sample = sample_pieces(pieces, budget, SAMPLE_PIECE, rng)
    sizes = [len(piece.values) for piece in pieces]
    longest = min(
        max(sizes) / MIN_BLOCKS_A_PIECE, max(sum(sizes) / ENOUGH_BLOCKS, SHORT_BLOCK), MAX_BLOCK
    )

    def steadiest() -> int:
        return steadiest_length(run([scale], [piece.values for piece in sample]))

    usual_runs, are_snippets = _usual_runs(pieces)
    if not len(usual_runs):
        block = steadiest() / 2
    else:
        if are_snippets and usual_runs.max() < SAME_LENGTH * usual_runs.min():
            usual_runs = np.maximum(usual_runs, min(2 * steadiest(), SNIPPETS_RUN))
        # The lower median keeps a long background from setting the pace for one kind of event.
        block = min(geometric_mean(usual_runs), median_low(usual_runs)) / BLOCKS_A_RUN
        longest = min(longest, usual_runs.min() / MIN_BLOCKS_A_RUN)

    power = round(np.log2(block))
    if sum(sizes) > MANY_BLOCKS * 2**power:
        power += 1
    return 2 ** max(min(power, int(np.log2(longest))), 0)


def steadiest_length(segments: Sequence[np.ndarray]) -> int:
    """The number of frames over which the signals' energy best predicts the next as many.

    Shorter stretches measure energy noisily, and longer ones straddle changes of state. Pure
    noise is unpredictable at every length, so it has no say. Powers of two are tried.
    """
    energies = [np.abs(np.diff(segment, n=2, axis=0)) for segment in segments]
    scores: dict[int, float] = {}
    length = 2
    while length <= 2 * MAX_BLOCK:
        energies = [rows for rows in energies if len(rows) >= MIN_ROWS_A_SEGMENT]
        energies = [(rows[:-1:2] + rows[1::2]) / 2 for rows in energies]
        if sum(map(len, energies)) < MIN_ROWS:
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


def _usual_runs(pieces: Sequence[Piece]) -> tuple[np.ndarray, bool]:
    """The frames in each class's usual run, and whether most runs border on unlabelled frames."""
    lengths = defaultdict(list)
    n_changes = Counter()
    n_runs = 0
    n_snippets = 0
    for piece in pieces:
        runs = find_runs(piece.labels)
        labelled = runs.values >= 0
        neighbours = np.pad(runs.values, 1)
        n_runs += labelled.sum()
        n_snippets += np.sum(labelled & ((neighbours[:-2] < 0) | (neighbours[2:] < 0)))
        for label, length in zip(runs.values[labelled], runs.lengths[labelled], strict=True):
            lengths[label].append(length)
        is_change = labelled[:-1] & labelled[1:]
        n_changes.update([*runs.values[:-1][is_change], *runs.values[1:][is_change]])
    are_snippets = bool(2 * n_snippets > n_runs)
    n_labelled = sum(map(sum, lengths.values()))
    if not are_snippets or n_labelled > SPARSE_SHARE * sum(len(piece.labels) for piece in pieces):
        return np.array([np.median(own) for own in lengths.values()]), are_snippets
    known = {label: own for label, own in lengths.items() if len(own) >= FEWEST_SNIPPETS} or lengths
    return np.array([_uncut_run(own, n_changes[label]) for label, own in known.items()]), True


def _uncut_run(lengths: Sequence[int], n_changes: int) -> float:
    """A class's usual run, from snippets whose ends may have cut its runs short anywhere.

    A whole run has two changes of class. Where none is seen, and there are snippets enough,
    the longer ones count for more.
    """
    median = float(np.median(lengths))
    if n_changes:
        return max(median, 2 * sum(lengths) / (n_changes + 1))
    if len(lengths) > FEWEST_SNIPPETS:
        return float(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"))
    return median
