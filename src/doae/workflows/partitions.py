"""An estimator's folds, with copies on one side and each frame scored once."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.estimators.frames import FrameClassifier
from doae.methods.prepare import require_classes
from doae.recordings.label_copies import without_label_copies
from doae.recordings.labels import (
    class_numbers,
    class_runs,
    label_counts,
    scorable,
    subject_key,
    unlabelled_between,
    with_background,
)
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, repeat_remarks, simultaneous
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording
from doae.recordings.splits import (
    TIME_BLOCK,
    Fold,
    Span,
    Split,
    even_time_folds,
    group_split,
    related,
    spans_where,
)
from doae.recordings.time_blocks import FEWEST_RUNS, LabelledRuns, count_runs, time_folds
from doae.seeds import make_rng
from doae.workflows.statements import ENOUGH_RUNS_A_CLASS

TOO_FEW = "Too few frames are labelled to hold any out. Label longer stretches."

# Recordings that are labelled this fully follow a script once, and no further label could give
# them a second run.
WHOLLY_LABELLED = 0.9

log = logging.getLogger("doae")


class TooFewRuns(DoaeError):
    """No labelled run can be held out and still leave two classes to learn and test."""


class Partitions(NamedTuple):
    unit: str
    classes: np.ndarray
    folds: list[Fold]
    recordings: Sequence[Recording]
    """With any background labelled, no copy of the labels, and repeated frames unlabelled."""
    to_score: Sequence[Recording]
    """The same, without the labels that a model made."""
    lone_classes: Sequence[Any]
    """Those that no fold tests, since they have only one run."""

    def cut(self, spans: Sequence[Span]) -> list[Recording]:
        return [self.recordings[at].cut(rows.start, rows.stop) for at, rows in spans]

    def best_fold(self) -> Fold:
        """The one to hold out alone: the first of those that best cover the classes."""
        return max(self.folds, key=self._coverage)

    def _coverage(self, fold: Fold) -> tuple[int, int, int]:
        """More classes both learned and tested, then fewer only tested, then more runs of each."""
        learned = runs_by_label(self.recordings, fold.train)
        tested = runs_by_label(self.to_score, fold.test)
        counts = [min(n, ENOUGH_RUNS_A_CLASS) for label, n in tested.items() if label in learned]
        return len(counts), len(counts) - len(tested), sum(counts)


def runs_by_label(recordings: Sequence[Recording], spans: Sequence[Span]) -> Counter[Any]:
    counts = Counter()
    for number, frames in spans:
        counts.update(recordings[number].runs.cut(frames.start, frames.stop).values)
    del counts[None]
    return counts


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
    split = group_split(pieces, folds, make_rng(estimator.random_state))
    lone_classes = []
    if split is None:
        split, lone_classes = _by_time(recordings, to_score, classes, pieces, folds)
    unit, parts = split
    if unit == TIME_BLOCK:
        parts = [_without_same_time(fold, recordings) for fold in parts]
    parts = [fold._replace(train=_without_repeats(fold.train, repeats)) for fold in parts]
    return Partitions(unit, classes, parts, recordings, to_score, lone_classes)


def _by_time(
    recordings: Sequence[Recording],
    to_score: Sequence[Recording],
    classes: np.ndarray,
    pieces: Sequence[Piece],
    folds: int,
) -> tuple[Split, list[Any]]:
    """The folds, and the classes that have only one run."""
    runs = [
        LabelledRuns.of(class_runs(whole, classes), class_runs(scored, classes))
        for whole, scored in zip(recordings, to_score, strict=True)
    ]
    n_runs = count_runs(runs, len(classes))
    if np.count_nonzero(n_runs >= FEWEST_RUNS) < 2:
        is_labelled = np.concatenate([x.labels >= 0 for x in pieces if (x.labels >= 0).any()])
        if is_labelled.mean() >= WHOLLY_LABELLED:
            log.warning(
                "Each class occurs only once, so the model is tested on other parts of the runs "
                "that it learned from. Expect less of it on a new recording."
            )
            return Split(TIME_BLOCK, even_time_folds(pieces, folds)), []
        raise TooFewRuns(
            "Fewer than two classes have a second labelled run, and a run is never scored by a "
            "model that learned from it. Label each class in at least two places."
        )
    return Split(TIME_BLOCK, time_folds(runs, len(classes), folds)), classes[n_runs == 1].tolist()


def _without_same_time(fold: Fold, recordings: Sequence[Recording]) -> Fold:
    """Where a subject was recorded twice at once, neither trains on what the other tests."""
    links = simultaneous(recordings)
    if not links:
        return fold
    groups = related(range(len(recordings)), links)
    train = []
    for number, frames in fold.train:
        is_kept = np.zeros(len(recordings[number]), dtype=bool)
        is_kept[frames] = True
        for other, tested in fold.test:
            if other != number and groups[other] == groups[number]:
                is_kept[_same_time(recordings[other], tested, recordings[number])] = False
        train += spans_where(number, is_kept)
    return fold._replace(train=train)


def _same_time(recording: Recording, frames: slice, other: Recording) -> slice:
    """The other's frames while these were recorded. Both have dates."""
    assert recording.calendar and other.calendar
    first, last = recording.times_at(np.array([frames.start, frames.stop - 1]))
    times = np.array([first, last + recording.period])
    return slice(*other.frames_at(times + recording.calendar.zero - other.calendar.zero))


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
