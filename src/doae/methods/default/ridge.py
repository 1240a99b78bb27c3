"""A ridge classifier, which also says how much a row resembles each class."""

from typing import NamedTuple

import numpy as np

from doae.stages.decision import Head, squared_distances
from doae.stages.features import Pool

# Codes have unit energy, so these penalties need no scaling.
# The first goes from its most, with next to no labels, to its least, with plenty.
MOST_PENALTY = 3e-3
LEAST_PENALTY = 2e-4
COVARIANCE_PENALTY = 1e-3
# The worth of the distance from a class's centre, beside that from the class's ideal scores.
DISTANCE_WEIGHT = 1.5
# That distance is measured in this many of the first features.
DISTANCE_FEATURES = 96
# A mean may reach this many blocks back even if it may not reach as far ahead.
LEAST_BACK = 8
# For each view of the code in `context`: its leading components, and its weight.
NOW = 256, 1.0
BLOCK = 96, 0.7
LATELY = 64, 0.8
CHANGE = 32, 0.5
LONG = 32, 0.6


class Ridge(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray
    covariance: np.ndarray
    """Of the weighted rows."""


def penalty_for(trust: float) -> float:
    return MOST_PENALTY + trust * (LEAST_PENALTY - MOST_PENALTY)


def context(width: int, ahead: int) -> Pool:
    """What ridge sees of the code: its means over 5, 1, 17 and up to 49 blocks, and its change.

    A mean that is cut short `ahead` blocks on is cut short in the past too, or labels would lag.
    """

    def mean(half: int) -> np.ndarray:
        length = min(half, max(ahead, LEAST_BACK)) + 1 + min(half, ahead)
        return np.full(length, 1 / length)

    # The change is the mean of blocks 3 to 9 after this one, less the mean of those before it.
    # With less look-ahead, the later mean is of the last blocks in reach.
    on = min(ahead, 9)
    after = np.full(max(on - 2, 3), 1 / max(on - 2, 3))
    change = np.concatenate([np.full(7, -1 / 7), np.zeros(3 + on - len(after)), after])
    views = [
        (mean(2), NOW),
        (mean(0), BLOCK),
        (mean(8), LATELY),
        (change, CHANGE),
        (mean(24), LONG),
    ]
    kernels = tuple((weight * kernel).astype(np.float32) for kernel, (_, weight) in views)
    return Pool(kernels, tuple(min(most, width) for _, (most, _) in views), ahead)


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, n_classes: int, penalty: float
) -> Ridge:
    """Weighted least squares onto one-hot classes."""
    used = np.flatnonzero(weights)
    share = (weights[used] / weights.sum()).astype(np.float32)
    rows = features[used]
    one_hot = np.eye(n_classes, dtype=np.float32)[targets[used]]
    mean = share @ rows
    rows = (rows - mean) * np.sqrt(share)[:, None]
    covariance = (rows.T @ rows).astype(np.float64)
    cross = rows.T @ (one_hot * np.sqrt(share)[:, None])
    matrix = np.linalg.solve(covariance + penalty * np.eye(len(mean)), cross).astype(np.float32)
    return Ridge(matrix, share @ one_hot - mean @ matrix, covariance)


def fit_ridge_head(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, n_classes: int, penalty: float
) -> Head:
    """Ridge scores, and Mahalanobis distances under the covariance within classes."""
    ridge = fit_ridge(features, targets, weights, n_classes, penalty)
    used = np.flatnonzero(weights)
    members = (targets[used] == np.arange(n_classes)[:, None]) * weights[used]
    prior = members.sum(axis=1) / weights.sum()
    members = (members / members.sum(axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
    rows = features[used, :DISTANCE_FEATURES]
    centres = members @ rows
    apart = centres - prior @ centres
    between = apart.T * prior @ apart
    total = ridge.covariance[:DISTANCE_FEATURES, :DISTANCE_FEATURES]
    within = total - between + COVARIANCE_PENALTY * np.eye(len(between))
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T.astype(np.float32, order="C")
    centres = centres @ whitening
    spreads = np.vecdot(members, squared_distances(rows @ whitening, centres).T)
    spreads = ((spreads + prior @ spreads) / 2 + 1).astype(np.float32)
    return Head(ridge.weights, ridge.bias, whitening, centres, spreads, DISTANCE_WEIGHT)
