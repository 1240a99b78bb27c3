"""Self-training: guess the unlabelled rows, refit on the guesses, and repeat."""

from collections.abc import Callable
from functools import partial

import numpy as np

from doae.methods.default.rows import LabelledRows
from doae.methods.default.smoother import FLOOR, fit_transitions, make_smoother
from doae.parallel import in_threads
from doae.progress import track
from doae.recordings.runs import find_runs
from doae.stages.decision import posterior

ROUNDS = 4
# With this many labelled runs a class, labels and guesses weigh the same.
EVEN_RUNS = 4.5
# Once the labels weigh this much, guesses add nothing.
ENOUGH_TRUST = 0.8
# The rows that a class is taken to last in the first round, since a label may be a snippet.
FIRST_STAY = 100

Refit = Callable[[np.ndarray, np.ndarray, int], np.ndarray]
"""From targets, row weights and the round's number, to (rows, classes) scores for every row."""


def needs_guesses(rows: LabelledRows) -> bool:
    return _trust(rows) < ENOUGH_TRUST and bool(np.any(rows.labels < 0))


def self_train(rows: LabelledRows, refit: Refit) -> tuple[np.ndarray, np.ndarray]:
    """A target and a weight for every row. Guesses are smoothed over time; given labels stay."""
    known = rows.labels >= 0
    trust = _trust(rows)
    given_weights = rows.weights(rows.labels)
    identity = np.eye(rows.n_classes, dtype=np.float32)
    transitions = identity + (1 - identity * rows.n_classes) / (rows.n_classes - 1) / FIRST_STAY
    targets = rows.labels
    weights = given_weights
    for number in track(range(ROUNDS), "Learning from unlabelled frames"):
        smooth = make_smoother(transitions)
        likelihoods = smooth.likelihoods(refit(targets, weights, number))
        likelihoods[known] = identity[rows.labels[known]] + FLOOR
        beliefs = in_threads(
            partial(posterior, transitions=smooth.transitions, reach=smooth.reach),
            np.split(likelihoods, rows.boundaries),
        )
        targets = np.where(known, rows.labels, np.concatenate(beliefs).argmax(axis=1))
        weights = trust * given_weights + (1 - trust) * rows.weights(targets)
        transitions = fit_transitions(targets, rows.boundaries, rows.n_classes)
    return targets, weights


def _trust(rows: LabelledRows) -> float:
    """The given labels' share of the weight, which grows with their runs a class."""
    runs = np.sum(find_runs(rows.labels, rows.boundaries).values >= 0) / rows.n_classes
    return runs / (runs + EVEN_RUNS)
