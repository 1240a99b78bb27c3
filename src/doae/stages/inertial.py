"""The signals of a worn device that are the same however it is turned."""

from dataclasses import dataclass

import numpy as np

from doae.stages.stage import Reach

# A larger reading is a fault, and would round away all that follows it in a running sum.
MAX_READING = 1e9


@dataclass(frozen=True)
class AlongGravity:
    """Each triad's part along the vertical and its size across it, then the changes of posture.

    up = the direction of the first triad's sum over the latest `length` rows
    along = v · up
    across = |v - along up|
    change = |up - the direction of up's sum over a longer past|

    A rotation of the device turns v and up alike, so it changes none of these. What rests on a
    missing value is missing.

    >>> stage = AlongGravity(triads=np.array([[0, 1, 2]]), length=2, pasts=())
    >>> stage(np.array([[3.0, 0, 4], [-3, 0, 4]])).round(3).tolist()
    [[5.0, 0.0], [4.0, 3.0]]
    """

    triads: np.ndarray  # (triads, 3): columns of the input
    length: int
    pasts: tuple[int, ...]
    """For each change of posture, how many rows it is measured against."""

    @property
    def reach(self) -> Reach:
        return Reach(back=self.length - 1 + max(self.pasts, default=1) - 1)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        vectors = np.ascontiguousarray(rows.T[self.triads])  # (triads, 3, rows)
        [up] = _directions(vectors[0], (self.length,))
        signals = []
        for vector in vectors:
            along = _dot(vector, up)
            signals += [along, _length(vector - along * up)]
        signals += [_length(up - usual) for usual in _directions(up, self.pasts)]
        return np.array(signals).T


def _directions(vectors: np.ndarray, lengths: tuple[int, ...]) -> list[np.ndarray]:
    """For each length, unit vectors along the sums of that many of the latest whole readings."""
    is_whole = np.abs(vectors).sum(axis=0) < MAX_READING
    if not is_whole.all():
        vectors = np.where(is_whole, vectors, 0)
    # In float64, so that the sums do not depend on where a chunk starts.
    totals = np.cumsum(vectors, axis=1, dtype=np.float64)
    directions = []
    for length in lengths:
        sums = np.empty_like(vectors)
        sums[:, :length] = totals[:, :length]
        np.subtract(totals[:, length:], totals[:, :-length], out=sums[:, length:])
        with np.errstate(invalid="ignore"):  # With no reading, there is no direction.
            sums /= _length(sums)
        directions.append(sums)
    return directions


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ar,ar->r", first, second)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_dot(vectors, vectors))


# Each stage's tag in model files. A tag never changes, whatever its class comes to be called.
TAGS = {"AlongGravity": AlongGravity}
