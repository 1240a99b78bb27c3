"""The rows that a head learns from, and how much each weighs."""

from collections.abc import Sequence

import numpy as np

from doae.recordings.pieces import Piece

# Large classes are thinned to about this many rows in all, to keep a solve quick.
MAX_ROWS = 12_000


class LabelledRows:
    """Pieces of features, end to end. A label is a class's number, or negative if there is none."""

    def __init__(self, pieces: Sequence[Piece], n_classes: int, rng: np.random.Generator) -> None:
        self.pieces = pieces
        self.n_classes = n_classes
        self.features = np.concatenate([piece.values for piece in pieces])
        self.labels = np.concatenate([piece.labels for piece in pieces])
        self.boundaries = np.cumsum([len(piece.labels) for piece in pieces])[:-1].tolist()
        # Drawn once, so that every refit thins the same rows first.
        self.subsample_draws = rng.random(len(self.labels))

    def weights(self, labels: np.ndarray) -> np.ndarray:
        """Row weights that sum to 1, with each class's total as the root of its size.

        Unlabelled rows weigh nothing, and nor do those that are thinned out.
        """
        counts = np.bincount(labels[labels >= 0], minlength=self.n_classes).clip(1)
        totals = np.sqrt(counts) / np.sqrt(counts).sum()
        kept_share = np.minimum(MAX_ROWS * totals / counts, 1)
        kept = (labels >= 0) & (self.subsample_draws < kept_share[labels])
        weights = np.where(kept, (totals / counts / kept_share)[labels], 0)
        return weights / weights.sum()
