"""Self-training: guess the unlabelled rows, refit on the surest guesses, and repeat."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from doae.methods.default.rows import (
    BALANCE,
    GUESS_BALANCE,
    LabelledRows,
    class_weights,
    group_means,
)
from doae.methods.default.smoother import FLOOR, fit_transitions, make_smoother
from doae.parallel import in_threads
from doae.recordings.runs import find_runs
from doae.stages.activations import softmax
from doae.stages.decision import posterior

# For each round, the share of the guesses that is kept. The rest may be of no class at all.
KEPT_SHARES = (0.25, 0.45, 0.65)
# Once the labels weigh this much, guesses add nothing.
ENOUGH_TRUST = 0.8
# Nor do they once this share of the rows is labelled. The rest was then left out for a reason.
ENOUGH_LABELLED = 0.35
# The rows that a class is taken to last in the first round.
FIRST_STAY = 10
# How much of a subject's mean score for a class is put down to the subject, and taken away.
SUBJECT_BIAS = 0.7
# The rows that the smoother of guesses sees on either side. Training need not keep to a delay.
LAG = 16
# A guess is as sure as its class's probability over this many rows.
SURENESS_ROWS = 5

Refit = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From targets and row weights to (rows, classes) logits for every row."""


class Targets(NamedTuple):
    labels: np.ndarray
    """Given or guessed; negative where no guess is sure enough."""
    weights: np.ndarray
    sequence: np.ndarray
    """The same with the unsure guesses too, which shows how long classes last."""


def given_targets(rows: LabelledRows) -> Targets:
    return Targets(rows.labels, class_weights(rows.labels, BALANCE), rows.labels)


def needs_guesses(rows: LabelledRows) -> bool:
    return rows.trust < ENOUGH_TRUST and bool(np.mean(rows.labels >= 0) < ENOUGH_LABELLED)


def self_train(rows: LabelledRows, refit: Refit) -> Targets:
    """Guesses are smoothed over time, and given labels stay as they are."""
    known = rows.labels >= 0
    trust = rows.trust
    identity = np.eye(rows.n_classes, dtype=np.float32)
    transitions = identity + (1 - identity * rows.n_classes) / (rows.n_classes - 1) / FIRST_STAY
    targets = given = given_targets(rows)
    for kept_share in KEPT_SHARES:
        logits = _without_subject_bias(refit(targets.labels, targets.weights), rows.groups)
        smooth = make_smoother(transitions, LAG, LAG)
        likelihoods = smooth.likelihoods(logits)
        likelihoods[known] = identity[rows.labels[known]] + FLOOR
        beliefs = in_threads(
            partial(posterior, transitions=smooth.transitions, reach=smooth.reach),
            np.split(likelihoods, rows.boundaries),
        )
        guesses = np.where(known, rows.labels, np.concatenate(beliefs).argmax(axis=1))
        transitions = fit_transitions(guesses, rows.boundaries, rows.n_classes)

        probabilities = uniform_filter1d(softmax(logits), SURENESS_ROWS, axis=0)
        sureness = probabilities[np.arange(len(guesses)), guesses]
        # Ranked within each subject and class, so that the subjects least like the labelled ones
        # are learned from too.
        is_kept = _ranks(sureness, rows.groups * rows.n_classes + guesses) < kept_share
        labels = np.where(known | is_kept, guesses, -1)
        weights = trust * given.weights + (1 - trust) * class_weights(labels, GUESS_BALANCE)
        targets = Targets(labels, weights, guesses)
    return targets


def _without_subject_bias(logits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    biases = group_means(logits, groups) - logits.mean(axis=0)
    return logits - SUBJECT_BIAS * biases[groups]


def _ranks(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each value, the share of its group that comes before it, the highest first.

    >>> _ranks(np.array([3, 9, 5]), np.array([0, 0, 1]))
    array([0.5, 0. , 0. ])
    """
    order = np.lexsort((-values, groups))
    runs = find_runs(groups[order])
    ranks = np.empty(len(values))
    places = np.arange(len(values)) - runs.starts.repeat(runs.lengths)
    ranks[order] = places / runs.lengths.repeat(runs.lengths)
    return ranks
