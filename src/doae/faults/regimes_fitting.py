"""Fitting the regimes: k-means on the frames, then the covariance of each cluster's windows.

The defaults were chosen by the error on a dead channel, on validation subjects and trials;
`benchmarks/plant.py --validate` shows what a change does.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from doae.faults.regimes import Regimes, windows
from doae.parallel import in_threads

# Values are cut off at this many deviations, so that spikes get no regime.
LIMIT = 15
# A window holds about this many values, since the cost of using it grows as their cube.
WINDOW_VALUES = 230
MIN_WINDOW_FRAMES = 3  # A frame and its neighbours.
MAX_WINDOW_FRAMES = 33
# There is a regime for about this many windows.
WINDOWS_A_REGIME = 50
# A regime borrows the covariance of this many windows around its centre,
NEAR_WINDOWS = 200
# which count for this many of its own. So a small regime leans on its neighbours.
NEAR_WEIGHT = 25
# Each regime's covariance gets this much of the overall one, for what its windows missed.
SHARED = 0.05
# Added to every variance, in squared deviations, so that the covariance can be inverted.
VARIANCE_FLOOR = 3e-3
# Under a Gaussian, a new subject fits no regime and falls to the broadest. Student's t still
# tells which one has the right shape, and can then be given more say.
DEGREES = 5.0
TEMPERATURE = 0.1
SETTLING_FRAMES = 5
# Gaps up to this long gain little from a long window, and scattered missing values make many.
BRIEF_GAP_FRAMES = 6
# The limits below bound time, memory and the model file's size.
MAX_REGIMES = 32
MAX_PRECISION_VALUES = 2**25  # In all the regimes' precision matrices together.
MAX_WINDOWS = 2**15
KMEANS_WINDOWS = 4096
KMEANS_ITERATIONS = 20
# Added to variances so that a covariance has a Cholesky factor in spite of float32's rounding.
JITTER = 1e-5


def fit_regimes(segments: Sequence[np.ndarray], rng: np.random.Generator) -> Regimes:
    """`segments` are scaled and complete."""
    width = segments[0].shape[1]
    length = int(np.clip(WINDOW_VALUES // width, MIN_WINDOW_FRAMES, MAX_WINDOW_FRAMES))
    if length % 2 == 0:  # A window is centred on its frame.
        length -= 1
    n_frames = sum(map(len, segments))
    is_chosen = np.arange(n_frames) % (1 + n_frames // MAX_WINDOWS) == 0
    rows = _chosen_windows(segments, length, is_chosen)
    affordable = min(MAX_REGIMES, MAX_PRECISION_VALUES // rows.shape[1] ** 2 + 1)
    count = int(np.clip(len(rows) // WINDOWS_A_REGIME, 1, affordable))
    frames = rows.reshape(len(rows), length, width)[:, length // 2]
    distances = _distances_to_centres(frames, count, rng)
    clusters = distances.argmin(axis=1)

    def fit_regime(cluster: int) -> tuple[np.ndarray, np.ndarray]:
        nearest = np.argpartition(distances[:, cluster], min(NEAR_WINDOWS, len(rows)) - 1)
        return _mean_and_factor(rows[clusters == cluster], rows[nearest[:NEAR_WINDOWS]])

    parts = in_threads(fit_regime, np.unique(clusters).tolist())
    means, factors = map(np.array, zip(*parts, strict=True))
    return Regimes(
        length=length,
        means=means,
        loadings=factors,
        noise=np.zeros_like(means),
        overall=_covariance(rows),
        shared=SHARED,
        floor=VARIANCE_FLOOR,
        temperature=TEMPERATURE,
        degrees=DEGREES,
        settling=SETTLING_FRAMES,
        overlaps=True,
        brief_gap=BRIEF_GAP_FRAMES,
    )


def _chosen_windows(
    segments: Sequence[np.ndarray], length: int, is_chosen: np.ndarray
) -> np.ndarray:
    boundaries = np.cumsum([len(segment) for segment in segments])[:-1]
    rows = []
    for segment, chosen in zip(segments, np.split(is_chosen, boundaries), strict=True):
        values = segment.clip(-LIMIT, LIMIT).astype(np.float32)
        rows.append(windows(values, length, np.flatnonzero(chosen)))
    return np.vstack(rows)


def _distances_to_centres(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans  # A slow import, which fits without a fault model spare.

    kmeans = KMeans(count, max_iter=KMEANS_ITERATIONS, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore"):  # Steady data has fewer clusters than `count`.
        kmeans.fit(points[:: 1 + len(points) // KMEANS_WINDOWS])
    return np.asarray(kmeans.transform(points))


def _covariance(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred / len(rows)


def _mean_and_factor(own: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A regime's mean, and the upper triangle of the L whose Lᵀ L is its covariance.

    The weak directions are what ties one signal to another, so all are kept, in half precision.
    """
    borrowed = NEAR_WEIGHT / (NEAR_WEIGHT + len(own))
    covariance = ((1 - borrowed) * _covariance(own) + borrowed * _covariance(near)).astype(float)
    covariance += JITTER * (1 + covariance.max()) * np.eye(len(covariance))
    factor = np.linalg.cholesky(covariance, upper=True)
    return own.mean(axis=0), factor[np.triu_indices(len(factor))].astype(np.float16)
