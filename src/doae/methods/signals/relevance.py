"""What each signal says of the labels: a one-way analysis of variance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from doae.methods.signals.features import N_FEATURES, best_feature
from doae.methods.signals.time_scale import ENERGY_FLOOR
from doae.recordings.pieces import Piece
from doae.recordings.runs import find_runs

# Keeps differences too small to use from being significant. Means of runs vary less than rows.
VARIANCE_FLOOR = ENERGY_FLOOR / 10


class Variances(NamedTuple):
    """For each column, the mean squares of the analysis, and then their degrees of freedom."""

    between: np.ndarray
    within: np.ndarray
    total: np.ndarray
    between_freedom: int
    within_freedom: int


def run_means(pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """Each labelled run's class, and its mean row.

    A run is one observation: counted by frames, any drift would seem to matter.
    """
    labels = []
    means = []
    for piece in pieces:
        for start, stop, label in zip(*find_runs(piece.labels), strict=True):
            if label >= 0:
                labels.append(label)
                means.append(piece.values[start:stop].mean(axis=0, dtype=np.float64))
    return np.array(labels), np.reshape(means, (len(labels), pieces[0].values.shape[1]))


def run_variances(run_labels: np.ndarray, means: np.ndarray) -> Variances | None:
    """None until some class has been labelled more than once."""
    classes, labels = np.unique(run_labels, return_inverse=True)
    if not 1 < len(classes) < len(labels):
        return None

    centres = np.array([means[labels == k].mean(axis=0) for k in range(len(classes))])
    between_freedom = len(classes) - 1
    within_freedom = len(labels) - len(classes)
    between = np.sum((centres[labels] - means.mean(axis=0)) ** 2, axis=0) / between_freedom
    within = np.sum((means - centres[labels]) ** 2, axis=0) / within_freedom
    return Variances(between, within, means.var(axis=0, ddof=1), between_freedom, within_freedom)


def label_relevance(features: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """For each signal, the most variance of one feature that the classes explain, and its p-value.

    Both are NaN if the labels are too few to tell.
    """
    variances = run_variances(*run_means(features))
    if variances is None:
        unknown = np.full(features[0].values.shape[1] // N_FEATURES, np.nan)
        return unknown, unknown
    within = variances.within + VARIANCE_FLOOR
    explained = 1 - within / (variances.total + VARIANCE_FLOOR)
    ratio = best_feature(variances.between / within)
    p_value = fdtrc(variances.between_freedom, variances.within_freedom, ratio)
    return best_feature(explained).clip(0, 1), p_value
