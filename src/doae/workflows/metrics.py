"""Scores of predicted against given labels: by frame, by event and by group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.labels import class_numbers
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.workflows.guesses import Guess

# Frames of one run rise and fall together, so it is runs that count as evidence.
ENOUGH_RUNS = 10
ENOUGH_RUNS_A_CLASS = 3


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
    runs: pd.Series
    """The labelled runs that were held out, by class. Neither a split nor a gap makes more."""
    groups: pd.DataFrame
    """Frames, accuracy and macro-F1 by subject or, if there are not several, by recording."""
    guesses: Mapping[int, Guess] = field(default_factory=dict, repr=False)
    """By each recording's position: what was predicted while it was held out."""

    @property
    def accuracy(self) -> float:
        return _accuracy(self.confusion.to_numpy())

    @property
    def f1(self) -> pd.Series:
        """F1 by class; NaN for a class that was neither given nor predicted."""
        return pd.Series(_f1(self.confusion.to_numpy()), self.confusion.index)

    @property
    def macro_f1(self) -> float:
        return float(np.nanmean(self.f1))

    @property
    def summary(self) -> str:
        return f"accuracy {self.accuracy:.1%}, macro-F1 {self.macro_f1:.1%}"

    @property
    def failings(self) -> list[str]:
        """What must be said before any score."""
        return [f'The model never finds "{name}".' for name in self.f1.index[self.f1 == 0]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "split": self.split,
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "fold_accuracies": self.fold_accuracies,
            "classes": self.confusion.index.tolist(),
            "confusion": self.confusion.to_numpy().tolist(),
            "events": self.events.to_dict("index"),
            "groups": self.groups.to_dict("index"),
            "caveat": self.caveat,
        }

    @property
    def scarce_classes(self) -> pd.Index:
        """Those with too few held-out runs for their F1 to mean much."""
        return pd.Index([name for name, count in self.runs.items() if count < ENOUGH_RUNS_A_CLASS])

    @property
    def caveat(self) -> str:
        """Why the scores say little; empty if they rest on enough labels."""
        runs = self.runs.sum()
        scarce = len(self.scarce_classes)
        if runs >= ENOUGH_RUNS and 2 * scarce < len(self.events):
            return ""
        return (
            f"The held-out labels are too few to tell how good it is: {runs} labelled runs, and "
            f"{scarce} of {len(self.events)} classes with fewer than {ENOUGH_RUNS_A_CLASS}. "
            "Take the scores as rough."
        )


class Pairs(NamedTuple):
    """The runs of frames in which neither the given nor the predicted class changes."""

    starts: np.ndarray
    lengths: np.ndarray
    given: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, guess: np.ndarray, boundaries: Sequence[int] = ()) -> "Pairs":
        starts = np.union1d(find_runs(truth, boundaries).starts, find_runs(guess).starts)
        return cls(starts, np.diff(starts, append=len(truth)), truth[starts], guess[starts])


def score_folds(
    unit: str,
    classes: np.ndarray,
    folds: Sequence[tuple[Sequence[Recording], Sequence[np.ndarray]]],
    background: Any = None,
    wholes: Sequence[tuple[Recording, np.ndarray]] | None = None,
) -> Evaluation:
    """Score each fold's recordings against their predicted class numbers.

    If the folds hold parts of recordings, `wholes` has the recordings in which to count events.
    """
    subjects = {recording.subject for recordings, _ in folds for recording in recordings}
    by_subject = len(subjects) > 1 or unit == "subject"
    confusions = []
    groups = defaultdict(list)
    for recordings, guesses in folds:
        in_fold = []
        for recording, guess in zip(recordings, guesses, strict=True):
            pairs = Pairs.of(class_numbers(recording, classes), guess)
            in_fold.append(pairs)
            subject = recording.subject if by_subject else None
            groups[subject or recording.name or "all"].append(pairs)
        confusions.append(_confusion(in_fold, len(classes)))
    if wholes is None:
        wholes = [pair for fold in folds for pair in zip(*fold, strict=True)]
    events = np.zeros((len(classes), 3), dtype=int)
    runs = np.zeros(len(classes), dtype=int)
    for recording, guess in wholes:
        truth = class_numbers(recording, classes)
        events += count_events(truth, guess, len(classes), recording.boundaries)
        runs += count_events(truth, guess, len(classes))[:, :2].sum(axis=1)
    table = pd.DataFrame(events, classes, ["found", "missed", "invented"])
    is_event = table.index != background
    return Evaluation(
        split=unit,
        fold_accuracies=tuple(map(_accuracy, confusions)),
        confusion=pd.DataFrame(np.sum(confusions, axis=0), classes, classes),
        events=table.loc[is_event],
        runs=pd.Series(runs[is_event], classes[is_event]),
        groups=_by_group(groups, len(classes)),
    )


def count_events(
    truth: np.ndarray, guess: np.ndarray, n_classes: int, boundaries: Sequence[int] = ()
) -> np.ndarray:
    """(classes, 3) counts of events found, missed and invented.

    A given run is found if at least half of its frames are predicted right. A predicted run is
    invented if it has labelled frames and none of them agrees. Frames whose guess is negative
    were not held out, and do not count.

    >>> count_events(np.array([0, 0, 0, 1]), np.array([0, 1, 0, 0]), 2).tolist()
    [[1, 0, 0], [0, 1, 1]]
    """
    pairs = Pairs.of(truth, guess, boundaries)
    tested = np.where(pairs.predicted >= 0, pairs.lengths, 0)
    right = np.where(pairs.given == pairs.predicted, tested, 0)
    pair_boundaries = np.searchsorted(pairs.starts, boundaries).tolist()

    starts, _, given = find_runs(pairs.given, pair_boundaries)
    n_tested = np.add.reduceat(tested, starts)
    counts = (given >= 0) & (n_tested > 0)
    found = counts & (2 * np.add.reduceat(right, starts) >= n_tested)
    missed = counts & ~found

    starts, _, predicted = find_runs(pairs.predicted, pair_boundaries)
    has_labels = np.logical_or.reduceat(pairs.given >= 0, starts)
    invented = has_labels & (predicted >= 0) & (np.add.reduceat(right, starts) == 0)

    events = given[found], given[missed], predicted[invented]
    return np.column_stack([np.bincount(classes, minlength=n_classes) for classes in events])


def _confusion(recordings: Sequence[Pairs], n_classes: int) -> np.ndarray:
    """Labelled frames, by given and predicted class."""
    confusion = np.zeros((n_classes, n_classes), dtype=int)
    for _, lengths, given, predicted in recordings:
        labelled = given >= 0
        np.add.at(confusion, (given[labelled], predicted[labelled]), lengths[labelled])
    return confusion


def _by_group(groups: Mapping[str, Sequence[Pairs]], n_classes: int) -> pd.DataFrame:
    """A group's macro-F1 is over its own classes."""
    rows = {}
    for name in sorted(groups):
        confusion = _confusion(groups[name], n_classes)
        if confusion.any():
            macro_f1 = _f1(confusion)[confusion.any(axis=1)].mean()
            rows[name] = confusion.sum(), _accuracy(confusion), macro_f1
    return pd.DataFrame.from_dict(rows, "index", columns=["frames", "accuracy", "macro_f1"])


def _accuracy(confusion: np.ndarray) -> float:
    return float(np.trace(confusion) / confusion.sum())


def _f1(confusion: np.ndarray) -> np.ndarray:
    totals = confusion.sum(axis=0) + confusion.sum(axis=1)
    return 2 * np.diag(confusion) / np.where(totals, totals, np.nan)
