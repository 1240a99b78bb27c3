"""Cross-validation that keeps related frames on one side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.objects import as_recordings
from doae.methods.fit import fit_model, make_rng, require_classes
from doae.model.model import Model
from doae.parallel import on_workers
from doae.recordings.chunks import Piece
from doae.recordings.labels import class_numbers, find_classes, with_background
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.recordings.splits import Fold, Span, split
from doae.stages.windows import WindowResult

# `fit` scores the first of this many folds, and `search` leaves that one out.
HOLD_OUT_FOLDS = 5
# Frames of one run rise and fall together, so it is runs that count as evidence.
ENOUGH_RUNS, ENOUGH_RUNS_A_CLASS = 10, 3
TOO_FEW = "Too few frames are labelled to hold any out. Label longer stretches."


class Guess(NamedTuple):
    """For each frame of a recording, its likeliest class and that class's probability."""

    numbers: np.ndarray
    """Positions among the classes; negative where no guess was made."""
    confidence: np.ndarray

    @classmethod
    def none(cls, n_frames: int) -> "Guess":
        return cls(np.full(n_frames, -1, np.int16), np.zeros(n_frames, np.float16))

    def cut(self, frames: slice) -> "Guess":
        """A view."""
        return Guess(self.numbers[frames], self.confidence[frames])


def fill_guesses(
    model: Model, recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray
) -> None:
    """Put the model's guesses, as positions in `classes`, wherever there are none."""
    positions = np.searchsorted(classes, model.classes).astype(np.int16)
    for guess, parts in zip(guesses, model.predict_in_windows(recordings, _guess), strict=True):
        for start, (numbers, confidence) in parts:
            own = guess.cut(slice(start, start + len(numbers)))
            np.copyto(own.confidence, confidence, where=own.numbers < 0)
            np.copyto(own.numbers, positions[numbers], where=own.numbers < 0)


def guess_frames(model: Model, recordings: Sequence[Recording]) -> list[Guess]:
    guesses = [Guess.none(len(recording)) for recording in recordings]
    fill_guesses(model, recordings, guesses, model.classes)
    return guesses


def _guess(output: WindowResult) -> tuple[int, Guess]:
    numbers, confidence = output.rows.argmax(axis=1), output.rows.max(axis=1)
    frames = output.of_frame
    return output.start, Guess(numbers.astype("i2")[frames], confidence.astype("f2")[frames])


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
    def scarce_classes(self) -> pd.Index:
        """Those with too few held-out runs for their F1 to mean much."""
        return self.events.index[self.events.found + self.events.missed < ENOUGH_RUNS_A_CLASS]

    @property
    def caveat(self) -> str:
        """Why the scores say little; empty if they rest on enough labels."""
        runs, scarce = self.events[["found", "missed"]].to_numpy().sum(), len(self.scarce_classes)
        if runs >= ENOUGH_RUNS and 2 * scarce < len(self.events):
            return ""
        return (
            f"The held-out labels are too few to tell how good it is: {runs} labelled runs, and "
            f"{scarce} of {len(self.events)} classes with fewer than {ENOUGH_RUNS_A_CLASS}. "
            "Take the scores as rough."
        )


class Partitions(NamedTuple):
    unit: str
    classes: np.ndarray
    folds: list[Fold]
    recordings: Sequence[Recording]
    """With any background labelled."""

    def cut(self, spans: Sequence[Span]) -> list[Recording]:
        return [self.recordings[at].cut(rows.start, rows.stop) for at, rows in spans]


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
        Piece(np.empty(0), class_numbers(recording, classes), recording.subject, number)
        for number, recording in enumerate(recordings)
    ]
    unit, parts = split(pieces, folds, make_rng(settings.get("random_state")))
    if not parts:
        raise DoaeError(TOO_FEW)
    return Partitions(unit, classes, parts, recordings)


def cross_validate(
    recordings: Sequence[Recording],
    settings: Mapping[str, Any],
    folds: int,
    first_only: bool = False,
) -> Evaluation:
    parts = partitions(recordings, settings, folds)
    chosen, classes = parts.folds[: 1 if first_only else None], parts.classes
    trains = [parts.cut(fold.train) for fold in chosen]
    models = list(
        on_workers(partial(_fit_fold, settings), trains, f"Holding out each {parts.unit}")
    )
    results, guesses = [], {}
    for fold, train, model in zip(chosen, trains, models, strict=True):
        if not len(seen := find_classes(train)):
            continue
        for at, _ in fold.test:
            guesses[at] = guesses.get(at) or Guess.none(len(recordings[at]))
        test, own = parts.cut(fold.test), [guesses[at].cut(frames) for at, frames in fold.test]
        if model:
            fill_guesses(model, test, own, classes)
        else:
            for guess in own:
                guess.numbers[:], guess.confidence[:] = np.searchsorted(classes, seen), 1
        results.append((test, [guess.numbers for guess in own]))
    if not results:
        raise DoaeError(TOO_FEW)
    result = summarise(parts.unit, classes, results, settings.get("background"))
    return replace(result, guesses=guesses)


def _fit_fold(settings: Mapping[str, Any], train: Sequence[Recording]) -> Model | None:
    """None if there are no two classes to tell apart."""
    return fit_model(train, "FrameClassifier", settings) if len(find_classes(train)) > 1 else None


def summarise(
    unit: str,
    classes: np.ndarray,
    folds: Sequence[tuple[Sequence[Recording], Sequence[np.ndarray]]],
    background: Any = None,
) -> Evaluation:
    """Score each fold's recordings against their predicted class numbers."""
    confusions = np.zeros((len(folds), len(classes), len(classes)), dtype=int)
    events = np.zeros((len(classes), 3), dtype=int)
    groups = defaultdict(list)
    several = len({recording.subject for recordings, _ in folds for recording in recordings}) > 1
    for confusion, fold in zip(confusions, folds, strict=True):
        for recording, guess in zip(*fold, strict=True):
            truth = class_numbers(recording, classes)
            _, pairs = _pairs(truth, guess)
            pairs = pairs[:, pairs[0] >= 0]
            np.add.at(confusion, tuple(pairs[:2]), pairs[2])
            subject = recording.subject if several or unit == "subject" else None
            groups[subject or recording.name or "all"].append(pairs)
            events += count_events(truth, guess, len(classes), recording.boundaries)
    table = pd.DataFrame(events, classes, ["found", "missed", "invented"])
    return Evaluation(
        split=unit,
        fold_accuracies=tuple(map(_accuracy, confusions)),
        confusion=pd.DataFrame(confusions.sum(axis=0), classes, classes),
        events=table.loc[table.index != background],
        groups=_by_group({name: np.hstack(found) for name, found in groups.items()}),
    )


def _pairs(
    truth: np.ndarray, guess: np.ndarray, boundaries: Sequence[int] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Runs in which neither changes: their starts, and (3, runs) truth, guess and length."""
    starts = np.union1d(find_runs(truth, boundaries).starts, find_runs(guess).starts)
    return starts, np.stack([truth[starts], guess[starts], np.diff(starts, append=len(truth))])


def _by_group(groups: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """From each one's `_pairs`. A group's macro-F1 is over its own classes."""
    rows = {}
    for name, pairs in sorted(groups.items()):
        if pairs.size:
            confusion = np.zeros((pairs[:2].max() + 1,) * 2, dtype=int)
            np.add.at(confusion, tuple(pairs[:2]), pairs[2])
            macro_f1 = _f1(confusion)[confusion.any(axis=1)].mean()
            rows[name] = confusion.sum(), _accuracy(confusion), macro_f1
    return pd.DataFrame.from_dict(rows, "index", columns=["frames", "accuracy", "macro_f1"])


def _accuracy(confusion: np.ndarray) -> float:
    return float(np.trace(confusion) / confusion.sum())


def _f1(confusion: np.ndarray) -> np.ndarray:
    totals = confusion.sum(axis=0) + confusion.sum(axis=1)
    return 2 * np.diag(confusion) / np.where(totals, totals, np.nan)


def count_events(
    truth: np.ndarray, guess: np.ndarray, n_classes: int, boundaries: Sequence[int] = ()
) -> np.ndarray:
    """(classes, 3) counts of events found, missed and invented.

    A given run is found if at least half of its frames are predicted right. A predicted run is
    invented if it has labelled frames and none of them agrees.

    >>> count_events(np.array([0, 0, 0, 1]), np.array([0, 1, 0, 0]), 2).tolist()
    [[1, 0, 0], [0, 1, 1]]
    """
    starts, (truth, guess, lengths) = _pairs(truth, guess, boundaries)
    right, boundaries = lengths * (truth == guess), np.searchsorted(starts, boundaries).tolist()
    starts, _, given = find_runs(truth, boundaries)
    found = 2 * np.add.reduceat(right, starts) >= np.add.reduceat(lengths, starts)
    starts, _, predicted = find_runs(guess, boundaries)
    invented = np.logical_or.reduceat(truth >= 0, starts) & (np.add.reduceat(right, starts) == 0)
    kinds = given[found], given[~found & (given >= 0)], predicted[invented]
    return np.column_stack([np.bincount(kind, minlength=n_classes) for kind in kinds])
