"""Learning each signal's mean and deviation."""

from collections.abc import Sequence

import numpy as np

from doae.errors import DoaeError
from doae.parallel import in_threads
from doae.recordings.chunks import chunks
from doae.recordings.pieces import Piece
from doae.stages.batch import CHUNK_FRAMES
from doae.stages.layers import Scale

# A missing value takes the last one seen for this long, and after that the mean.
HOLD_FRAMES = 64
# A signal this much smaller than the typical one is a zero plus rounding error.
NEGLIGIBLE = 1e-12


def fit_scale(
    pieces: Sequence[Piece], resolution: Sequence[float] | float = 0, hold: int = 0
) -> Scale:
    """Standardise, but give no gain to a signal that varies only by rounding, or `resolution`."""
    mean, deviation = _mean_and_deviation([piece.values for piece in pieces])
    deviation[deviation < resolution] = 0
    if not deviation.any():
        raise DoaeError(
            "Every channel is constant or empty, so there is nothing to learn. "
            "Check with `doae inspect` that the right columns were read."
        )
    return Scale(mean, _inverse(deviation), max(hold, HOLD_FRAMES))


def fit_table_scale(rows: np.ndarray, binary: bool, keeps_units: bool) -> Scale:
    """Bring a table to the interval from 0 to 1 if `binary`, or else to a mean square of 1.

    Columns are matched by range, since by deviation a rarely lit pixel would outweigh the rest.
    """
    low = np.nan_to_num(np.fmin.reduce(rows)).astype(np.float64)
    high = np.nan_to_num(np.fmax.reduce(rows)).astype(np.float64)
    if binary:
        if low.min() >= 0 and high.max() <= 1:
            return Scale(np.zeros_like(low), np.ones_like(low), 0)
        return Scale(low, _inverse(high - low), 0)
    mean, deviation = _mean_and_deviation([rows])
    ranges = np.where(deviation > 0, high - low, 0)
    gain = np.ones_like(mean) if keeps_units else _inverse(ranges)
    root_mean_square = np.sqrt(np.mean((gain * deviation) ** 2))
    return Scale(mean, gain / (root_mean_square or 1), 0)


def _inverse(sizes: np.ndarray) -> np.ndarray:
    return 1 / np.where(sizes > 0, sizes, np.inf)


def _mean_and_deviation(segments: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The deviation is zero for a column that varies only by rounding."""
    parts = [rows[chunk.own] for rows in segments for chunk in chunks(len(rows), CHUNK_FRAMES)]
    counts, means, squares = np.stack(in_threads(_moments, parts), axis=1)
    total = np.maximum(counts.sum(axis=0), 1)
    mean = (counts * means).sum(axis=0) / total
    deviation = np.sqrt((squares + counts * (means - mean) ** 2).sum(axis=0) / total)
    precision = max(max(np.finfo(segment.dtype).eps for segment in segments), NEGLIGIBLE)
    size = np.hypot(mean, deviation)
    varies = deviation > np.maximum(precision * size, NEGLIGIBLE * np.median(size))
    return mean, np.where(varies, deviation, 0)


def _moments(values: np.ndarray) -> np.ndarray:
    """Each channel's count, mean and sum of squares about that mean."""
    signals = np.array(values.T, dtype=np.float64, order="C")
    observed = ~np.isnan(signals)
    signals[~observed] = 0
    count = observed.sum(axis=1)
    mean = signals.sum(axis=1) / np.maximum(count, 1)
    centred = (signals - mean[:, None]) * observed
    return np.stack([count, mean, np.vecdot(centred, centred)])
