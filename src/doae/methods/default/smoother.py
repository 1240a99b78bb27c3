"""Fitting the hidden Markov smoother, which turns any head's scores into steady labels."""

from collections.abc import Sequence
from statistics import geometric_mean

import numpy as np

from doae.recordings.runs import find_runs
from doae.stages.decision import Smooth

# The most rows that the smoother sees on either side.
LAG = 16
# Each row's evidence is weighed so that a typical run holds this many rows' worth, within bounds.
# Long bouts then do not flicker, and brief ones are not smoothed away.
EVIDENCE_A_RUN = 8
LEAST_EVIDENCE = 0.15
# Keeps any one row from ruling a class out.
FLOOR = 1e-3
# Changes of class that were never seen, allowed for each run that was.
UNSEEN_CHANGES = 0.1


def fit_smoother(
    labels: np.ndarray, boundaries: Sequence[int], n_classes: int, ahead: int
) -> Smooth:
    """A smoother, not yet calibrated, that looks at most `ahead` rows on."""
    return make_smoother(fit_transitions(labels, boundaries, n_classes), LAG, min(ahead, LAG))


def make_smoother(transitions: np.ndarray, back: int, ahead: int) -> Smooth:
    """A smoother of logits."""
    stay = geometric_mean(1 / (1 - np.diag(transitions)))
    # With nothing to come, a change must be believed on fewer rows.
    least = LEAST_EVIDENCE if ahead else 2 * LEAST_EVIDENCE
    evidence = float(np.clip(EVIDENCE_A_RUN / stay, least, 1))
    return Smooth(transitions.astype(np.float32), back, 1.0, evidence, FLOOR, ahead)


def fit_transitions(labels: np.ndarray, boundaries: Sequence[int], n_classes: int) -> np.ndarray:
    """(from, to): how long each class stays and what follows it, with room for new orders."""
    starts, stops, classes = find_runs(labels, boundaries)
    known = classes >= 0
    follows = known[:-1] & known[1:] & ~np.isin(stops[:-1], boundaries)
    counts = np.zeros((n_classes, n_classes))
    np.add.at(counts, (classes[:-1][follows], classes[1:][follows]), 1)
    runs = np.bincount(classes[known], minlength=n_classes).clip(1)
    stay = (np.bincount(classes[known], (stops - starts)[known], n_classes) / runs).clip(4)
    unseen = (1 + UNSEEN_CHANGES) * runs + 1 - counts.sum(axis=1)
    counts += (1 - np.eye(n_classes)) * unseen[:, None] / (n_classes - 1)
    leaving = counts / counts.sum(axis=1, keepdims=True) / stay[:, None]
    return np.diag(1 - 1 / stay) + leaving
