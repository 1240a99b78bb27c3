"""Frames as learning takes them, and samples of them in which every class has its share."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.chunks import chunks


class Piece(NamedTuple):
    """Unbroken frames, in a model's channels and at its rate."""

    values: np.ndarray
    labels: np.ndarray
    """Class numbers, one a row of `values`; negative where unlabelled."""
    subject: str | None
    source: int
    """Which recording the frames came from."""

    def cut(self, rows: slice | np.ndarray) -> "Piece":
        return self._replace(values=self.values[rows], labels=self.labels[rows])

    def in_blocks(self, rows: np.ndarray, block: int) -> "Piece":
        """This piece as `rows`, one a block, labelled by its middle frame or else by any."""
        starts = np.arange(0, len(self.labels), block)
        middle = self.labels[np.minimum(starts + block // 2, len(self.labels) - 1)]
        labels = np.where(middle >= 0, middle, np.maximum.reduceat(self.labels, starts))
        return self._replace(values=rows, labels=labels)


def sample_pieces(
    pieces: Sequence[Piece], budget: int, size: int, rng: np.random.Generator
) -> list[Piece]:
    """At most about `budget` frames, in pieces of `size` unless everything fits."""
    if sum(len(piece.values) for piece in pieces) <= budget:
        return list(pieces)
    parts = [piece.cut(chunk.own) for piece in pieces for chunk in chunks(len(piece.values), size)]
    order = taking_turns([np.unique(part.labels).tolist() for part in parts], rng)
    totals = np.cumsum([len(parts[index].values) for index in order])
    return [parts[index] for index in np.sort(order[: np.searchsorted(totals, budget) + 1])]


def taking_turns(present: Sequence[Collection[Hashable]], rng: np.random.Generator) -> np.ndarray:
    """A random order of parts, given the labels present in each.

    Classes take turns, with unlabelled time as one of them, so rare events come early.
    """
    turns = np.zeros(len(present))
    drawn: dict[Hashable, int] = {}
    for index in rng.permutation(len(present)):
        turns[index] = min(drawn.get(label, 0) for label in present[index])
        drawn |= {label: drawn.get(label, 0) + 1 for label in present[index]}
    return np.argsort(turns + rng.random(len(present)))
