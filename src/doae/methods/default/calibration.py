"""Setting a smoother's confidence by how heads do on groups that they did not see."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from doae.methods.default.rows import LabelledRows
from doae.parallel import in_threads
from doae.recordings.splits import Fold
from doae.stages.decision import Smooth
from doae.stages.stage import Stage

FOLDS = 3
# Two numbers are fitted, so a sample of the held-out rows is enough.
MAX_ROWS = 4000
# The prior decides where held-out groups are few or show no mistakes.
PRIOR_SLOPE = 1.0
PRIOR_OFFSET = 0.7
PRIOR_WEIGHT = 0.01
# Held-out rows are all of known classes, and cannot show that a low support should count.
LEAST_SLOPE = 0.6
# The share of right answers on held-out groups that may be called unknown.
FALSE_UNKNOWN = 0.02
# Between two classes, as at the edge of a bout, the likelier has nearly a half. That is no reason
# to call a frame unknown, so the threshold stays below it, unless there are only those two.
MAX_THRESHOLD = 0.47
MAX_THRESHOLD_OF_TWO = 0.6


def held_out_outputs(
    rows: LabelledRows,
    features: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    fit_head: Callable[[np.ndarray], Stage],
    folds: Sequence[Fold],
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's output from a head that did not see its group, and which rows can be scored.

    `fit_head` takes row weights. Its head gives each class's score, then each class's support.
    """
    outputs = np.zeros((len(targets), 2 * rows.n_classes), dtype=np.float32)
    scored = np.zeros(len(targets), dtype=bool)
    for fold in folds:
        train, test = fold.masks(rows.pieces)
        seen = np.unique(targets[train & (weights > 0)])
        if len(seen) > 1:
            outputs[test] = fit_head(weights * train)(features[test])
            scored |= test & np.isin(rows.labels, seen)
    return outputs, scored


def calibrate(
    smooth: Smooth, rows: LabelledRows, outputs: np.ndarray, fair: np.ndarray, scored: np.ndarray
) -> tuple[Smooth, float]:
    """The calibrated smoother, and the confidence below which a frame is best called unknown.

    `outputs` are like those of the final head. `fair` ones decide which rows count as right: a
    head that learned from guesses has, through them, heard of the held-out labels.
    """
    chosen = np.flatnonzero(scored)[:: 1 + scored.sum() // MAX_ROWS]

    def smoothed(outputs: np.ndarray) -> list[np.ndarray]:
        parts = in_threads(smooth.beliefs, np.split(outputs, rows.boundaries))
        return [np.concatenate(x)[chosen].astype(float) for x in zip(*parts, strict=True)]

    belief, support = smoothed(outputs)
    fair_belief, fair_support = (belief, support) if fair is outputs else smoothed(fair)
    right = fair_belief.argmax(axis=1) == rows.labels[chosen]

    def cost(guess: np.ndarray) -> float:
        trial = replace(smooth, slope=guess[0], offset=guess[1])
        confidence = trial.calibrate(belief, support).max(axis=1).clip(1e-6, 1 - 1e-6)
        log_loss = -np.log(np.where(right, confidence, 1 - confidence)).sum()
        prior = np.sum((guess - [PRIOR_SLOPE, PRIOR_OFFSET]) ** 2)
        return log_loss / max(len(right), 1) + PRIOR_WEIGHT * prior

    start = [PRIOR_SLOPE, PRIOR_OFFSET]
    bounds = [(LEAST_SLOPE, None), (None, None)]
    slope, offset = minimize(cost, start, method="L-BFGS-B", bounds=bounds, tol=1e-5).x
    smooth = replace(smooth, slope=float(slope), offset=float(offset))
    confidence = smooth.calibrate(fair_belief, fair_support).max(axis=1)[right]
    threshold = np.quantile(confidence, FALSE_UNKNOWN) if right.any() else 0
    return smooth, float(
        min(threshold, MAX_THRESHOLD if rows.n_classes > 2 else MAX_THRESHOLD_OF_TWO)
    )
