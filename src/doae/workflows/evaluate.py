"""Scoring on labels that a model has not seen: by cross-validation, or as it was fitted."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier
from doae.estimators.states import StateFinder
from doae.io.label_columns import how_to_label
from doae.io.objects import as_recordings
from doae.model.favour import checked_weights
from doae.model.model import Model, as_classes
from doae.model.scale_check import check_scale
from doae.parallel import on_workers
from doae.recordings.fingerprint import find_trained_on
from doae.recordings.labels import find_classes, label_counts, with_background
from doae.recordings.recording import Recording, name_of
from doae.recordings.splits import Span
from doae.seeds import make_rng
from doae.workflows import statements
from doae.workflows.comparison import NO_SPLIT
from doae.workflows.fewer_labels import with_share_of_labels
from doae.workflows.guesses import spelled_as
from doae.workflows.held_out import Decision, HeldOut, Test
from doae.workflows.metrics import Evaluation
from doae.workflows.partitions import TOO_FEW, Partitions, only_scorable, partitions
from doae.workflows.provenance import Provenance
from doae.workflows.run_times import timed

# `fit` scores one of this many folds, and `search` leaves that one out.
HOLD_OUT_FOLDS = 5
# A learning curve's shares of the labels, before all of them. Each step doubles them.
CURVE_SHARES = (0.125, 0.25, 0.5)
AS_PREDICTED = Decision()

log = logging.getLogger("doae")


def evaluate(
    estimator: FrameClassifier | StateFinder,
    X: Any,
    y: Any = None,
    *,
    folds: int = 5,
    refit: bool = True,
    every: float | str | None = None,
    min_bout: float | str | None = None,
    favour: Mapping[Any, float] | None = None,
    learning_curve: bool = False,
) -> Evaluation:
    """Cross-validate a `FrameClassifier` by subject, recording or block of time.

    Each fold fits a clone, so `estimator` itself is left as it is.

    Parameters
    ----------
    X, y
        Recordings and labels, as for `fit`.
    folds : int, default=5
        The most folds to hold out in turn.
    refit : bool, default=True
        False scores the fitted model itself on all of `X`, and warns if it was trained on any.
    every : float or str, optional
        Score epochs of this length, in seconds or as in "30s", rather than frames.
    min_bout : float or str, optional
        Score labels that have no shorter bout.
    favour : mapping from class to weight, optional
        Score as after `doae.favour`. The result's `trade` then has other weights too.
    learning_curve : bool, default=False
        Also train on an eighth, a quarter and half of the labels.
    """
    decision = Decision.of(every, min_bout, favour)
    if refit:
        require(estimator, FrameClassifier)
        assert isinstance(estimator, FrameClassifier)
        recordings = as_recordings(X, y)
        return cross_validate(estimator, recordings, folds, False, decision, learning_curve)
    require(estimator, FrameClassifier, StateFinder)
    if learning_curve:
        raise DoaeError("A learning curve needs new fits. Leave out refit=False.")
    model = estimator.fitted()
    recordings = check_scale(model, as_recordings(X, y, model.intake.channels))
    return score_model(model, recordings, decision)


def score_model(
    model: Model,
    recordings: Sequence[Recording],
    decision: Decision = AS_PREDICTED,
    background: Any = None,
) -> Evaluation:
    """A fitted model's agreement with the labels. The background is by default the model's."""
    checked_weights(decision.favour, model.class_labels)
    if background is None:
        background = model.settings.get("background")
    parameters = model.settings | {"background": background} | decision.settings()
    provenance = Provenance(parameters, recordings)
    if not len(find_classes(recordings)):
        raise DoaeError(f"No frame has a label to score against. {how_to_label(recordings)}")
    recordings = only_scorable(spelled_as(model, with_background(recordings, background)))
    if decision.every:
        recordings = timed(model, recordings, decision.every)
    labelled = {at: x for at, x in enumerate(recordings) if label_counts(x)}
    classes = _with_new_classes(model, recordings)
    trained_on = _trained_on(model, labelled)
    test = Test([Span(at, slice(0, len(x))) for at, x in labelled.items()], model.classes, model)
    result = HeldOut(NO_SPLIT, classes, recordings, background, [test]).evaluation(decision)
    return replace(result, provenance=provenance, trained_on=trained_on)


def _with_new_classes(model: Model, recordings: Sequence[Recording]) -> np.ndarray:
    """The model's classes, and then those that only the labels have."""
    labels = {label for recording in recordings for label in label_counts(recording)}
    new = sorted(labels - set(model.class_labels), key=str)
    if len(new) == len(labels):
        raise DoaeError(
            f"None of the labels ({', '.join(map(str, new))}) is a class of the model "
            f"({', '.join(map(str, model.class_labels))}). Rename them with --merge-labels."
        )
    return as_classes([*model.class_labels, *new])


def _trained_on(model: Model, recordings: Mapping[int, Recording]) -> tuple[str, ...]:
    if model.fingerprint is None:
        log.warning(
            "This model is too old to tell what it was trained on. Check that it was none of "
            "these recordings."
        )
        return ()
    names = [name_of(recording, at) for at, recording in recordings.items()]
    found = find_trained_on(model.fingerprint, model.intake, list(recordings.values()))
    trained_on = tuple(names[at] for at in found)
    if trained_on:
        log.warning("%s", statements.trained_on(trained_on))
    return trained_on


def cross_validate(
    estimator: FrameClassifier,
    recordings: Sequence[Recording],
    folds: int,
    first_only: bool = False,
    decision: Decision = AS_PREDICTED,
    learning_curve: bool = False,
) -> Evaluation:
    """With `first_only`, only the fold that best covers the classes is held out."""
    parts = partitions(estimator, recordings, folds)
    if first_only:
        parts = parts._replace(folds=[parts.best_fold()])
    _check_decision(decision, parts)
    trains = [parts.cut(fold.train) for fold in parts.folds]
    result = _fit_folds(estimator, parts, trains, f"Holding out each {parts.unit}")
    result = result.evaluation(decision)
    if learning_curve:
        curve = _learning_curve(estimator, parts, trains, decision, result)
        result = replace(result, learning_curve=curve)
    provenance = Provenance(estimator.settings() | decision.settings(), recordings)
    return replace(result, provenance=provenance)


def _check_decision(decision: Decision, parts: Partitions) -> None:
    """Before the fits, so that a slip costs no wait."""
    checked_weights(decision.favour, parts.classes.tolist())
    for recording in parts.recordings:
        if (decision.every or decision.min_bout) and not recording.rate:
            raise recording.error("it has no times, to count seconds by. Give --rate.")


def _fit_folds(
    estimator: FrameClassifier,
    parts: Partitions,
    trains: Sequence[Sequence[Recording]],
    description: str,
) -> HeldOut:
    # Workers are sent a clone, since the estimator may hold a fitted model. The background is
    # labelled already, and must not fill the frames whose labels a learning curve takes away.
    fit = partial(_fit_fold, estimator.clone(background=None))
    models = list(on_workers(fit, trains, description))
    tests = [
        Test(fold.test, find_classes(train), model)
        for fold, train, model in zip(parts.folds, trains, models, strict=True)
    ]
    tests = [test for test in tests if len(test.learned)]
    if not tests:
        raise DoaeError(TOO_FEW)
    background = estimator.background
    return HeldOut(parts.unit, parts.classes, parts.to_score, background, tests, parts.lone_classes)


def _fit_fold(estimator: FrameClassifier, train: Sequence[Recording]) -> Model | None:
    """None if there are no two classes to tell apart."""
    if len(find_classes(train)) < 2:
        return None
    classifier = estimator.clone()
    classifier.fit(train)
    return classifier.fitted()


def _learning_curve(
    estimator: FrameClassifier,
    parts: Partitions,
    trains: Sequence[Sequence[Recording]],
    decision: Decision,
    with_all: Evaluation,
) -> pd.DataFrame:
    """Every point has the same folds, the same frames in training and the same labels to score."""
    seed = make_rng(estimator.random_state).integers(2**32)
    rows = {}
    for share in CURVE_SHARES:
        fewer = [with_share_of_labels(x, share, np.random.default_rng(seed)) for x in trains]
        held_out = _fit_folds(estimator, parts, fewer, f"With {share:.0%} of the labels")
        rows[share] = _curve_point(fewer, held_out.scores(decision))
    rows[1.0] = _curve_point(trains, with_all)
    return pd.DataFrame.from_dict(rows, "index").rename_axis("share")


def _curve_point(trains: Sequence[Sequence[Recording]], result: Evaluation) -> dict[str, float]:
    time = sum(label_counts(x).total() * x.period for train in trains for x in train)
    return {
        "labelled_time": time / len(trains),
        "accuracy": result.accuracy,
        "macro_f1": result.macro_f1,
        "kappa": result.kappa,
    }
