"""Cross-validation that keeps related frames on one side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.formats.objects import as_recordings
from doae.learning.fit import fit_model, make_rng, require_classes
from doae.progress import track
from doae.recordings.chunks import Piece
from doae.recordings.labels import class_numbers, find_classes, find_runs, with_background
from doae.recordings.recording import Recording
from doae.recordings.splits import Span, split

# `fit` scores the first of this many folds, and `search` leaves that one out.
HOLD_OUT_FOLDS = 5
TOO_FEW = "Too few frames are labelled to hold any out. Label longer stretches."


@dataclass(frozen=True)
class Evaluation:
    """Results over the labelled frames of every held-out fold. Scores run from 0 to 1."""

    split: str
    """What was held out: "subject", "recording" or "time block"."""
    fold_accuracies: tuple[float, ...]
    confusion: pd.DataFrame
    """Frames by given class (rows) and predicted class (columns)."""
    events: pd.DataFrame
    """Events found, missed and invented, by class."""

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.to_numpy().sum())

    @property
    def f1(self) -> pd.Series:
        """F1 by class; NaN for a class that was neither given nor predicted."""
        totals = self.confusion.sum() + self.confusion.sum(axis=1)
        return pd.Series(2 * np.diag(self.confusion), totals.index) / totals

    @property
    def macro_f1(self) -> float:
        return float(np.nanmean(self.f1))


class Partitions(NamedTuple):
    unit: str
    classes: np.ndarray
    n_folds: int
    pairs: Iterator[tuple[list[Recording], list[Recording]]]
    """The training and the test recordings of each fold."""


def evaluate(estimator: Any, X: Any, y: Any = None, *, folds: int = 5) -> Evaluation:
    """Cross-validate a `FrameClassifier`'s settings by subject, recording or block of time."""
    return cross_validate(as_recordings(X, y), estimator.get_params(), folds)


def partitions(
    recordings: Sequence[Recording], settings: Mapping[str, Any], folds: int
) -> Partitions:
    if folds < 2:
        raise DoaeError(f"The number of folds is {folds}. Give 2 or more.")
    recordings = with_background(recordings, settings.get("background"))
    classes = require_classes(recordings)
    pieces = [
        Piece(recording.values, class_numbers(recording, classes), recording.subject, number)
        for number, recording in enumerate(recordings)
    ]
    unit, parts = split(pieces, folds, make_rng(settings.get("random_state")))

    if not parts:
        raise DoaeError(TOO_FEW)

    def cut(spans: list[Span]) -> list[Recording]:
        return [recordings[index].cut(rows.start, rows.stop) for index, rows in spans]

    return Partitions(unit, classes, len(parts), ((cut(x.train), cut(x.test)) for x in parts))


def cross_validate(
    recordings: Sequence[Recording],
    settings: Mapping[str, Any],
    folds: int,
    first_only: bool = False,
) -> Evaluation:
    unit, classes, count, pairs = partitions(recordings, settings, folds)
    results = []
    for _ in track(range(1 if first_only else count), f"Holding out each {unit}"):
        train, test = next(pairs)
        seen = find_classes(train)
        if len(seen) > 1:
            rows = fit_model(train, "FrameClassifier", settings).probabilities(test)
        else:
            rows = [np.ones((len(recording), 1)) for recording in test]
        if len(seen):
            results.append((test, [np.searchsorted(classes, seen)[r.argmax(axis=1)] for r in rows]))
    if not results:
        raise DoaeError(TOO_FEW)
    return summarise(unit, classes, results, settings.get("background"))


def summarise(
    unit: str,
    classes: np.ndarray,
    folds: Sequence[tuple[Sequence[Recording], Sequence[np.ndarray]]],
    background: Any = None,
) -> Evaluation:
    """Score each fold's recordings against their predicted class numbers."""
    confusions = np.zeros((len(folds), len(classes), len(classes)), dtype=int)
    events = np.zeros((len(classes), 3), dtype=int)
    for confusion, fold in zip(confusions, folds, strict=True):
        for recording, guess in zip(*fold, strict=True):
            truth = class_numbers(recording, classes)
            np.add.at(confusion, (truth[truth >= 0], guess[truth >= 0]), 1)
            events += count_events(truth, guess, len(classes), recording.boundaries)
    table = pd.DataFrame(events, classes, ["found", "missed", "invented"])
    return Evaluation(
        split=unit,
        fold_accuracies=tuple(float(np.trace(c) / c.sum()) for c in confusions),
        confusion=pd.DataFrame(confusions.sum(axis=0), classes, classes),
        events=table.loc[table.index != background],
    )


def count_events(
    truth: np.ndarray, guess: np.ndarray, n_classes: int, boundaries: Sequence[int] = ()
) -> np.ndarray:
    """(classes, 3) counts of events found, missed and invented.

    A given run is found if at least half of its frames are predicted right. A predicted run is
    invented if it has labelled frames and none of them agrees.

    >>> count_events(np.array([0, 0, 0, 1]), np.array([0, 1, 0, 0]), 2).tolist()
    [[1, 0, 0], [0, 1, 1]]
    """
    right = (truth == guess).astype(int)
    starts, stops, given = find_runs(truth, boundaries)
    found = 2 * np.add.reduceat(right, starts) >= stops - starts
    starts, _, predicted = find_runs(guess, boundaries)
    invented = np.logical_or.reduceat(truth >= 0, starts) & (np.add.reduceat(right, starts) == 0)
    kinds = given[found], given[~found & (given >= 0)], predicted[invented]
    return np.column_stack([np.bincount(kind, minlength=n_classes) for kind in kinds])
