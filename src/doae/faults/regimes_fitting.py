"""Fitting the regimes: k-means on the signals' levels and energies, then PCA in each cluster."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from doae.faults.regimes import Regimes, windows
from doae.parallel import in_threads

# Values and features are cut off at this many deviations, so that spikes get no regime.
LIMIT = 15
# A window holds about this many values, since the cost of using it grows as their cube.
WINDOW_VALUES = 230
MIN_WINDOW_FRAMES = 3  # A frame and its neighbours.
MAX_WINDOW_FRAMES = 33
# The principal components that each regime keeps, which bounds the model file's size.
N_COMPONENTS = 48
# There is a regime for about this many windows: as many as it has components.
WINDOWS_A_REGIME = 50
# The limits below bound time and memory.
MAX_REGIMES = 32
MAX_PRECISION_VALUES = 2**25  # In all the regimes' precision matrices together.
MAX_WINDOWS = 2**15
KMEANS_WINDOWS = 4096
KMEANS_ITERATIONS = 20
# In clustering, an energy counts this many times as much as a level.
ENERGY_WEIGHT = 2


def fit_regimes(
    segments: Sequence[np.ndarray], features: np.ndarray, rng: np.random.Generator
) -> Regimes:
    """`segments` are scaled and complete, and `features` are theirs, end to end."""
    width = segments[0].shape[1]
    length = int(np.clip(WINDOW_VALUES // width, MIN_WINDOW_FRAMES, MAX_WINDOW_FRAMES))
    if length % 2 == 0:  # A window is centred on its frame.
        length -= 1
    n_frames = features.shape[1]
    is_chosen = np.arange(n_frames) % (1 + n_frames // MAX_WINDOWS) == 0
    rows = _chosen_windows(segments, length, is_chosen)
    affordable = min(MAX_REGIMES, MAX_PRECISION_VALUES // rows.shape[1] ** 2 + 1)
    count = int(np.clip(len(rows) // WINDOWS_A_REGIME, 1, affordable))
    levels_and_energies = features[width:, is_chosen].T.clip(-LIMIT, LIMIT)
    weights = np.repeat([1, ENERGY_WEIGHT], width).astype(np.float32)
    clusters = _clusters(levels_and_energies * weights, count, rng)
    parts = in_threads(_pca, [rows[clusters == cluster] for cluster in np.unique(clusters)])
    means, loadings, noise = (np.array(x, np.float32) for x in zip(*parts, strict=True))
    centred = rows - rows.mean(axis=0)
    return Regimes(length, means, loadings, noise, overall=centred.T @ centred / len(rows))


def _chosen_windows(
    segments: Sequence[np.ndarray], length: int, is_chosen: np.ndarray
) -> np.ndarray:
    boundaries = np.cumsum([len(segment) for segment in segments])[:-1]
    rows = []
    for segment, chosen in zip(segments, np.split(is_chosen, boundaries), strict=True):
        values = segment.clip(-LIMIT, LIMIT).astype(np.float32)
        rows.append(windows(values, length, np.flatnonzero(chosen)))
    return np.vstack(rows)


def _clusters(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans  # A slow import, which fits without a fault model spare.

    kmeans = KMeans(count, max_iter=KMEANS_ITERATIONS, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore"):  # Steady data has fewer clusters than `count`.
        kmeans.fit(points[:: 1 + len(points) // KMEANS_WINDOWS])
    return np.asarray(kmeans.predict(points))


def _pca(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, the leading components times their deviations, and the variance that is left."""
    mean = rows.mean(axis=0)
    covariance = (rows - mean).T @ (rows - mean) / len(rows)
    size = min(N_COMPONENTS, len(mean))
    variances, directions = eigh(covariance, subset_by_index=(len(mean) - size, len(mean) - 1))
    loadings = (directions * np.sqrt(variances.clip(0))).T
    noise = np.diag(covariance) - np.sum(loadings**2, axis=0)
    return mean, loadings, noise.clip(0)
