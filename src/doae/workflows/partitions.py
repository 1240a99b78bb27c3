"""An estimator's folds, with copies on one side and each frame scored once."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.estimators.frames import FrameClassifier
from doae.methods.prepare import require_classes
from doae.recordings.label_copies import without_label_copies
from doae.recordings.labels import (
    class_numbers,
    label_counts,
    scorable,
    subject_key,
    unlabelled_between,
    with_background,
)
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, repeat_remarks, simultaneous
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording
from doae.recordings.splits import Fold, Span, related, split
from doae.seeds import make_rng

TOO_FEW = "Too few frames are labelled to hold any out. Label longer stretches."

log = logging.getLogger("doae")


class Partitions(NamedTuple):
    unit: str
    classes: np.ndarray
    folds: list[Fold]
    recordings: Sequence[Recording]
    """With any background labelled, no copy of the labels, and repeated frames unlabelled."""
    to_score: Sequence[Recording]
    """The same, without the labels that a model made."""

    def cut(self, spans: Sequence[Span]) -> list[Recording]:
        return [self.recordings[at].cut(rows.start, rows.stop) for at, rows in spans]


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
    to_score = only_scorable(recordings)
    pieces = _pieces(to_score, classes, repeats)
    unit, parts = split(pieces, folds, make_rng(estimator.random_state))
    if not parts:
        raise DoaeError(TOO_FEW)
    parts = [fold._replace(train=_without_repeats(fold.train, repeats)) for fold in parts]
    return Partitions(unit, classes, parts, recordings, to_score)


def only_scorable(recordings: Sequence[Recording]) -> list[Recording]:
    """Without the labels that a model made, since a model would only agree with itself."""
    kept = [scorable(recording) for recording in recordings]
    if not any(map(label_counts, kept)):
        raise DoaeError(
            "Every label was made by a model, and such labels are never scored. Label some "
            "stretches yourself."
        )
    return kept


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
