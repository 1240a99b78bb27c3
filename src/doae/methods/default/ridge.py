"""A ridge classifier, which also says how much a row resembles each class."""

from typing import NamedTuple

import numpy as np

from doae.stages.decision import Head, squared_distances

# Codes have unit energy, so these penalties need no scaling.
PENALTY = 7e-4
COVARIANCE_PENALTY = 1e-3
# The worth of the distance from a class's centre, beside that from the class's ideal scores.
DISTANCE_WEIGHT = 1.5


class Ridge(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray
    covariance: np.ndarray
    """Of the weighted rows."""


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
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, n_classes: int
) -> Head:
    """Ridge scores, and Mahalanobis distances under the covariance within classes."""
    ridge = fit_ridge(features, targets, weights, n_classes, PENALTY)
    used = np.flatnonzero(weights)
    members = (targets[used] == np.arange(n_classes)[:, None]) * weights[used]
    prior = members.sum(axis=1) / weights.sum()
    members = (members / members.sum(axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
    rows = features[used]
    centres = members @ rows
    apart = centres - prior @ centres
    between = apart.T * prior @ apart
    within = ridge.covariance - between + COVARIANCE_PENALTY * np.eye(len(between))
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T.astype(np.float32, order="C")
    centres = centres @ whitening
    spreads = np.vecdot(members, squared_distances(rows @ whitening, centres).T)
    spreads = ((spreads + prior @ spreads) / 2 + 1).astype(np.float32)
    return Head(ridge.weights, ridge.bias, whitening, centres, spreads, DISTANCE_WEIGHT)
