"""Given labels beside a model's guesses, by frame or by epoch."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.io.text.writer import Columns
from doae.recordings.chunks import chunks
from doae.recordings.labels import UNLABELLED, class_runs
from doae.recordings.recording import PART_FRAMES, Recording, name_of
from doae.recordings.runs import Runs, end_to_end, find_runs
from doae.recordings.splits import Span
from doae.workflows.guesses import Guess
from doae.workflows.run_times import epoch_numbers, epochs_after_gaps

# The split of a fitted model, which is scored on all that it is given.
NO_SPLIT = "none"
# Guesses hold their confidence in half precision, which has no more decimals than this.
CONFIDENCE_DECIMALS = 3


class Compared(NamedTuple):
    """One recording's rows, which are its frames or its epochs."""

    number: int
    """The recording's position."""
    recording: Recording
    given: np.ndarray
    """Class numbers; negative where there is no label to score."""
    guess: Guess
    boundaries: Sequence[int]
    """The rows that follow a gap."""
    folds: list[tuple[int, slice]]
    """Which fold held out which rows."""
    epochs: np.ndarray | None
    """Each row's epoch, counted from the first frame; None if the rows are frames."""


class Comparison(NamedTuple):
    """All that an evaluation is worked out from."""

    split: str
    classes: np.ndarray
    recordings: Sequence[Recording]
    """With only the labels that may be scored."""
    folds: Sequence[Sequence[Span]]
    """What each fold held out."""
    guesses: Mapping[int, Guess]
    """By each recording's position."""
    background: Any = None
    every: float | None = None
    """The seconds in an epoch, or None to compare frames."""
    unlearned: Sequence[Any] = ()
    """The classes that were tested only on models that had no label of them to learn from."""
    lone_classes: Sequence[Any] = ()
    """Those that cannot be scored, since they have only one run."""
    model_made_classes: Sequence[Any] = ()
    """Those that cannot be scored, since a model made all their labels."""

    @property
    def is_scorable(self) -> np.ndarray:
        """For each class."""
        unscorable = {*self.lone_classes, *self.model_made_classes}
        return np.array([label not in unscorable for label in self.classes.tolist()])

    def by_recording(self) -> Iterator[Compared]:
        folds: dict[int, list[tuple[int, slice]]] = {number: [] for number in sorted(self.guesses)}
        for fold, spans in enumerate(self.folds):
            for number, frames in spans:
                folds[number].append((fold, frames))
        for number, own in folds.items():
            recording = self.recordings[number]
            labels = class_runs(recording, self.classes)
            guess = self.guesses[number]
            if self.every:
                yield _by_epoch(number, recording, labels, guess, own, self.every)
            else:
                given = labels.expanded()
                yield Compared(number, recording, given, guess, recording.boundaries, own, None)

    def prediction_tables(self) -> Iterator[Columns]:
        """A row for each held-out frame or epoch, labelled or not."""
        # An unlabelled row's number is -1, and so finds the None at the end.
        names = np.array([*self.classes, None], dtype=object)
        for compared in self.by_recording():
            recording = compared.recording
            for fold, rows in _in_order(compared.folds):
                if compared.epochs is None:
                    times = recording.times_at(rows)
                else:
                    times = recording.extent[0] + compared.epochs[rows] * self.every
                guess = compared.guess.cut(rows)
                yield {
                    "file": name_of(recording, compared.number),
                    "time": recording.stamps(times),
                    "subject": recording.subject,
                    "fold": fold + 1,
                    "given": names[compared.given[rows]],
                    "predicted": names[guess.numbers],
                    "confidence": guess.confidence.astype(float).round(CONFIDENCE_DECIMALS),
                }


def _in_order(folds: Sequence[tuple[int, slice]]) -> Iterator[tuple[int, np.ndarray]]:
    """A fold and some of its rows, in order of time and few enough to hold as text."""
    for fold, rows in sorted(folds, key=lambda entry: entry[1].start):
        for own, _ in chunks(rows.stop - rows.start, PART_FRAMES):
            yield fold, rows.start + np.arange(own.start, own.stop)


def _by_epoch(
    number: int,
    recording: Recording,
    labels: Runs,
    guess: Guess,
    folds: Sequence[tuple[int, slice]],
    seconds: float,
) -> Compared:
    """An epoch belongs to the fold that held out its middle frame, and has that frame's guess."""
    first = recording.extent[0]
    parts = [find_runs(epoch_numbers(part, first, seconds)) for _, part in recording.in_parts()]
    epochs = end_to_end(parts)
    middles = (epochs.starts + epochs.stops) // 2
    return Compared(
        number=number,
        recording=recording,
        given=_commonest_labels(labels, epochs),
        guess=guess.cut(middles),
        boundaries=epochs_after_gaps(epochs.values),
        folds=[(fold, slice(*np.searchsorted(middles, [x.start, x.stop]))) for fold, x in folds],
        epochs=epochs.values,
    )


def _commonest_labels(labels: Runs, epochs: Runs) -> np.ndarray:
    """Each epoch's commonest class, if at least half of its frames are labelled."""
    labels = labels.merged(epochs.starts.tolist())
    # The last column counts the unlabelled frames.
    counts = np.zeros((len(epochs.starts), max(labels.values.max(), 0) + 2), dtype=int)
    places = np.searchsorted(epochs.stops, labels.starts, "right")
    np.add.at(counts, (places, labels.values), labels.lengths)
    is_labelled = counts[:, -1] <= epochs.lengths / 2
    return np.where(is_labelled, counts[:, :-1].argmax(axis=1), UNLABELLED)
