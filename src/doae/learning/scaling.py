"""Learning each signal's mean and deviation."""

from collections.abc import Sequence

import numpy as np

from doae.errors import DoaeError
from doae.network.run import CHUNK_FRAMES, in_parallel
from doae.network.stages import Scale
from doae.recordings.chunks import Piece, chunks

HOLD_FRAMES = 64
# A signal this much smaller than the typical one is a zero plus rounding error.
NEGLIGIBLE = 1e-12


def fit_scale(pieces: Sequence[Piece]) -> Scale:
    """Standardise, but give no gain to a signal that varies only by rounding."""
    parts = [p.values[own] for p in pieces for own, _ in chunks(len(p.values), CHUNK_FRAMES)]
    counts, means, squares = np.stack(in_parallel(_moments, parts), axis=1)
    total = np.maximum(counts.sum(axis=0), 1)
    mean = (counts * means).sum(axis=0) / total
    deviation = np.sqrt((squares + counts * (means - mean) ** 2).sum(axis=0) / total)
    precision = max(max(np.finfo(piece.values.dtype).eps for piece in pieces), NEGLIGIBLE)
    size = np.hypot(mean, deviation)
    varies = deviation > np.maximum(precision * size, NEGLIGIBLE * np.median(size))
    if not varies.any():
        raise DoaeError(
            "Every channel is constant or empty, so there is nothing to learn. "
            "Check with `doae inspect` that the right columns were read."
        )
    return Scale(mean, varies / np.where(varies, deviation, 1), HOLD_FRAMES)


def _moments(values: np.ndarray) -> np.ndarray:
    """Each channel's count, mean and sum of squares about that mean."""
    signals = np.array(values.T, dtype=np.float64, order="C")
    observed = ~np.isnan(signals)
    signals[~observed] = 0
    count = observed.sum(axis=1)
    mean = signals.sum(axis=1) / np.maximum(count, 1)
    centred = (signals - mean[:, None]) * observed
    return np.stack([count, mean, np.vecdot(centred, centred)])
