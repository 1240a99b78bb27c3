"""Putting recordings' events in another order, so that no head can learn a study's script."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from doae.recordings.pieces import Piece
from doae.recordings.runs import find_runs

# A shorter pause is part of a real order, as between the waves of a heartbeat.
MIN_REST_BLOCKS = 10
# The p-value below which a rest's number in its recording is held to foretell what follows.
SIGNIFICANCE = 0.001
# The share of the pieces that is shuffled. The usual order is then a hint, but never a rule.
SHUFFLED_SHARE = 0.6


def without_script(pieces: Sequence[Piece], block: int, rng: np.random.Generator) -> list[Piece]:
    """The pieces, most of them cut in the middle of each rest and joined again at random.

    A rest is a long run of the label that has most long runs; that may be no label. Joins put
    jumps into the signals, so the pieces are left alone unless they do follow a script.
    """
    runs = [find_runs(piece.labels) for piece in pieces]
    are_long = [own.lengths >= MIN_REST_BLOCKS * block for own in runs]
    long_labels = np.concatenate([own.values[x] for own, x in zip(runs, are_long, strict=True)])
    if not len(long_labels):
        return list(pieces)
    values, counts = np.unique(long_labels, return_counts=True)
    rest = values[counts.argmax()]

    orders = []
    events = []
    for piece, own, is_long in zip(pieces, runs, are_long, strict=True):
        rests = np.flatnonzero(is_long & (own.values == rest))
        events += enumerate(own.values[rests[rests + 1 < len(own.values)] + 1])
        cuts = [0, *(own.starts + own.stops)[rests] // 2, len(piece.labels)]
        parts = [np.arange(start, stop) for start, stop in pairwise(cuts)]
        orders.append(np.concatenate([parts[at] for at in rng.permutation(len(parts))]))
    if not _foretells(events):
        return list(pieces)
    is_shuffled = rng.permutation(len(pieces)) < SHUFFLED_SHARE * len(pieces)
    return [
        piece.cut(order) if wanted else piece
        for piece, order, wanted in zip(pieces, orders, is_shuffled, strict=True)
    ]


def _foretells(pairs: Sequence[tuple[int, int]]) -> bool:
    """Whether the first of each pair says something of the second, by Pearson's χ² test."""
    if not pairs:
        return False
    counts = pd.crosstab(*np.transpose(pairs)).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return (
        freedom > 0 and chdtrc(freedom, np.sum((counts - expected) ** 2 / expected)) < SIGNIFICANCE
    )
