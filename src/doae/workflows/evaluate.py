"""Cross-validation that keeps related frames on one side."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier
from doae.io.objects import as_recordings
from doae.methods.prepare import require_classes
from doae.model.model import Model
from doae.parallel import on_workers
from doae.recordings.label_copies import without_label_copies
from doae.recordings.labels import (
    class_numbers,
    find_classes,
    subject_key,
    unlabelled_between,
    with_background,
)
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, repeat_remarks, simultaneous
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording
from doae.recordings.splits import Fold, Span, related, split
from doae.seeds import make_rng
from doae.workflows.guesses import Guess, fill_guesses, guess_frames
from doae.workflows.metrics import Evaluation, score_folds

# `fit` scores the first of this many folds, and `search` leaves that one out.
HOLD_OUT_FOLDS = 5
TOO_FEW = "Too few frames are labelled to hold any out. Label longer stretches."

log = logging.getLogger("doae")


class Partitions(NamedTuple):
    unit: str
    classes: np.ndarray
    folds: list[Fold]
    recordings: Sequence[Recording]
    """With any background labelled, no copy of the labels, and repeated frames unlabelled."""

    def cut(self, spans: Sequence[Span]) -> list[Recording]:
        return [self.recordings[at].cut(rows.start, rows.stop) for at, rows in spans]


def evaluate(estimator: FrameClassifier, X: Any, y: Any = None, *, folds: int = 5) -> Evaluation:
    """Cross-validate a `FrameClassifier` by subject, recording or block of time.

    Each fold fits a clone, so `estimator` itself is left as it is.
    """
    require(estimator, FrameClassifier)
    return cross_validate(estimator, as_recordings(X, y), folds)


def score_model(model: Model, recordings: Sequence[Recording]) -> Evaluation:
    """A fitted model's agreement with the labels of recordings."""
    guesses = guess_frames(model, recordings)
    result = score_folds("recording", model.classes, [(recordings, [x.numbers for x in guesses])])
    return replace(result, guesses=dict(enumerate(guesses)))


def partitions(
    estimator: FrameClassifier, recordings: Sequence[Recording], folds: int
) -> Partitions:
    """The folds that follow from the estimator's seed and background."""
    if folds < 2:
        raise DoaeError(f"The number of folds is {folds}. Give 2 or more.")
    recordings = without_label_copies(with_background(recordings, estimator.background))
    classes = require_classes(recordings)
    repeats = find_repeats(recordings)
    if repeats:
        remarks = " ".join(repeat_remarks(recordings, repeats))
        log.warning("%s They are held out together, and their frames count once.", remarks)
    for number, start, stop, _, _ in repeats:
        recordings[number] = unlabelled_between(recordings[number], start, stop)
    pieces = _pieces(recordings, classes, repeats)
    unit, parts = split(pieces, folds, make_rng(estimator.random_state))
    if not parts:
        raise DoaeError(TOO_FEW)
    parts = [fold._replace(train=_without_repeats(fold.train, repeats)) for fold in parts]
    return Partitions(unit, classes, parts, recordings)


def _pieces(
    recordings: Sequence[Recording], classes: np.ndarray, repeats: Sequence[Repeat]
) -> list[Piece]:
    """The labels to split. Recordings that overlap have one subject and one source."""
    links = [(repeat.number, repeat.original) for repeat in repeats] + simultaneous(recordings)
    subjects = related([subject_key(recording.subject or "") for recording in recordings], links)
    sources = related(range(len(recordings)), links)
    return [
        Piece(np.empty(0), class_numbers(recording, classes), str(subject), source)
        for recording, subject, source in zip(recordings, subjects, sources, strict=True)
    ]


def _without_repeats(spans: Sequence[Span], repeats: Sequence[Repeat]) -> list[Span]:
    return [Span(at, new) for at, frames in spans for new in new_frames(at, frames, repeats)]


def cross_validate(
    estimator: FrameClassifier,
    recordings: Sequence[Recording],
    folds: int,
    first_only: bool = False,
) -> Evaluation:
    parts = partitions(estimator, recordings, folds)
    chosen = parts.folds[:1] if first_only else parts.folds
    trains = [parts.cut(fold.train) for fold in chosen]
    # Workers are sent a clone, since the estimator may hold a fitted model.
    fit = partial(_fit_fold, estimator.clone())
    models = list(on_workers(fit, trains, f"Holding out each {parts.unit}"))
    results = []
    guesses: dict[int, Guess] = {}
    for fold, train, model in zip(chosen, trains, models, strict=True):
        seen = find_classes(train)
        if not len(seen):
            continue
        for number, _ in fold.test:
            if number not in guesses:
                guesses[number] = Guess.none(len(recordings[number]))
        test = parts.cut(fold.test)
        fold_guesses = [guesses[number].cut(frames) for number, frames in fold.test]
        if model:
            fill_guesses(model, test, fold_guesses, parts.classes)
        else:
            # Having seen one class, the fold can only guess that.
            for guess in fold_guesses:
                guess.numbers[:] = np.searchsorted(parts.classes, seen)
                guess.confidence[:] = 1
        results.append((test, [guess.numbers for guess in fold_guesses]))
    if not results:
        raise DoaeError(TOO_FEW)
    wholes = [(parts.recordings[number], guess.numbers) for number, guess in guesses.items()]
    result = score_folds(parts.unit, parts.classes, results, estimator.background, wholes)
    return replace(result, guesses=guesses)


def _fit_fold(estimator: FrameClassifier, train: Sequence[Recording]) -> Model | None:
    """None if there are no two classes to tell apart."""
    if len(find_classes(train)) < 2:
        return None
    classifier = estimator.clone()
    classifier.fit(train)
    return classifier.fitted()
