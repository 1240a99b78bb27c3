"""The default method's head, composed of self-training, ridge, smoother and calibration."""

from collections.abc import Callable
from functools import partial

import numpy as np

from doae.methods.default.calibration import calibrate, held_out_outputs
from doae.methods.default.ridge import PENALTY, fit_ridge, fit_ridge_head
from doae.methods.default.rows import LabelledRows
from doae.methods.default.self_training import needs_guesses, self_train
from doae.methods.default.smoother import fit_smoother
from doae.stages.decision import Head, Smooth

# The first round of self-training has only the few given labels, so it is held back more.
FIRST_PENALTY = 5e-3


def fit_head(
    rows: LabelledRows,
    noncausal_features: Callable[[], np.ndarray] | None,
    ahead: int,
    rng: np.random.Generator,
) -> tuple[tuple[Head, Smooth], float]:
    """The two stages, and the confidence below which a frame is best called unknown.

    `ahead` limits the smoother. Self-training is not limited: it guesses from what
    `noncausal_features` gives, a row for each of `rows`. Without that there is no self-training.
    """
    if noncausal_features and needs_guesses(rows):
        refit = partial(_ridge_scores, noncausal_features(), rows.n_classes)
        targets, weights = self_train(rows, refit)
        del refit  # It holds a second copy of the features.
    else:
        targets = rows.labels
        weights = rows.weights(targets)
    fit = partial(fit_ridge_head, rows.features, targets, n_classes=rows.n_classes)
    smooth = fit_smoother(targets, rows.boundaries, rows.n_classes, ahead)
    outputs, scored = held_out_outputs(rows, targets, weights, fit, rng)
    smooth, threshold = calibrate(smooth, rows, outputs, scored)
    return (fit(weights), smooth), threshold


def _ridge_scores(
    features: np.ndarray, n_classes: int, targets: np.ndarray, weights: np.ndarray, number: int
) -> np.ndarray:
    penalty = FIRST_PENALTY if number == 0 else PENALTY
    ridge = fit_ridge(features, targets, weights, n_classes, penalty)
    return features @ ridge.weights + ridge.bias
