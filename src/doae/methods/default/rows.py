"""The rows that a head learns from, and how much each weighs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.pieces import Piece
from doae.recordings.runs import find_runs

# Large classes are thinned to about this many rows in all, to keep a solve quick.
MAX_ROWS = 8000
# A row weighs as its class's size to minus this power: between every row alike, which loses rare
# classes, and every class alike, which finds them too often. Guessed rows are evened out less,
# since a class's guesses are the surer for being many.
BALANCE = 0.65
GUESS_BALANCE = 0.35
# With this many labelled runs a class, labels and guesses weigh the same.
EVEN_RUNS = 4.5


class Copies(NamedTuple):
    """Each piece's codes again, as they would be after something that should not matter."""

    damaged: Sequence[np.ndarray]
    """With one signal or another dead."""
    tilted: Sequence[Sequence[np.ndarray]] = ()
    """A few times over, with any inertial sensors at another angle."""


class LabelledRows:
    """Pieces, end to end. A label is a class's number, or negative if there is none."""

    def __init__(self, pieces: Sequence[Piece], n_classes: int, rng: np.random.Generator) -> None:
        self.pieces = pieces
        self.n_classes = n_classes
        self.labels = np.concatenate([piece.labels for piece in pieces])
        lengths = [len(piece.labels) for piece in pieces]
        self.boundaries = np.cumsum(lengths)[:-1].tolist()
        _, subjects = np.unique([piece.subject or "" for piece in pieces], return_inverse=True)
        self.groups = subjects.repeat(lengths)
        """Each row's subject, numbered from 0. Rows with no subject have one number in common."""
        n_runs = np.sum(find_runs(self.labels, self.boundaries).values >= 0) / n_classes
        self.trust = float(n_runs / (n_runs + EVEN_RUNS))
        """How far the given labels can stand alone, from 0 to 1, by their runs a class."""
        # Drawn once, so that every refit thins the same rows first.
        self.subsample_draws = rng.random(len(self.labels))

    def thinned(self, weights: np.ndarray) -> np.ndarray:
        """The same weights on average, but 0 for all except about `MAX_ROWS` rows."""
        if np.count_nonzero(weights) <= MAX_ROWS:
            return weights
        kept_share = np.minimum(MAX_ROWS * weights / weights.sum(), 1)
        return np.where(self.subsample_draws < kept_share, weights / kept_share.clip(1e-30), 0)


def group_means(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(groups, columns), for groups numbered from 0 with none left out."""
    counts = np.bincount(groups)
    sums = np.add.reduceat(rows[np.argsort(groups, kind="stable")], np.cumsum(counts) - counts)
    return sums / counts[:, None].astype(rows.dtype)


def class_weights(labels: np.ndarray, balance: float) -> np.ndarray:
    """Row weights that sum to 1. Unlabelled rows weigh nothing."""
    counts = np.bincount(labels[labels >= 0]).clip(1).astype(float)
    weights = np.where(labels >= 0, counts[labels] ** -balance, 0)
    return weights / weights.sum()
