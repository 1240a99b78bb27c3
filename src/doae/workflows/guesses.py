"""A model's likeliest class for every frame, in little memory."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.model.model import Model
from doae.recordings.labels import relabelled
from doae.recordings.recording import Recording
from doae.stages.windows import WindowResult
from doae.workflows.run_times import JITTER
from doae.workflows.tables import UNSURE, Intervals, Labeller, find_intervals


class Guess(NamedTuple):
    """For each frame of a recording, its likeliest class and that class's probability."""

    numbers: np.ndarray
    """Positions among the classes; negative where no guess was made."""
    confidence: np.ndarray
    unsure: np.ndarray
    """Whether `doae predict` would call the frame unknown."""

    @classmethod
    def none(cls, n_frames: int) -> "Guess":
        numbers = np.full(n_frames, -1, np.int16)
        return cls(numbers, np.zeros(n_frames, np.float16), np.zeros(n_frames, bool))

    def cut(self, frames: slice | np.ndarray) -> "Guess":
        """For a slice, a view."""
        return Guess(*(column[frames] for column in self))

    def fill(self, other: "Guess") -> None:
        """Take the other's guesses wherever there are none."""
        self.take(other, self.numbers < 0)

    def take(self, other: "Guess", where: np.ndarray) -> None:
        for column, new in zip(self, other, strict=True):
            np.copyto(column, new, where=where)


def class_positions(model: Model, classes: np.ndarray) -> np.ndarray:
    """Where each of the model's classes is among `classes`."""
    return pd.Index(classes).get_indexer(pd.Index(model.classes)).astype(np.int16)


def fill_guesses(
    model: Model,
    recordings: Sequence[Recording],
    guesses: Sequence[Guess],
    classes: np.ndarray,
    every: float | None = None,
    min_bout: float = 0.0,
) -> None:
    """Put the model's guesses, as positions in `classes`, wherever there are none.

    With `every` or `min_bout`, a frame has the class of its epoch or bout in `doae predict`.
    """
    positions = class_positions(model, classes)
    if every or min_bout:
        found = _by_interval(model, recordings, every, min_bout)
    else:
        found = model.predict_in_windows(recordings, partial(_by_frame, Labeller.of(model)))
    for guess, parts in zip(guesses, found, strict=True):
        for start, part in parts:
            own = guess.cut(slice(start, start + len(part.numbers)))
            own.fill(part._replace(numbers=positions[part.numbers]))


def guess_frames(model: Model, recordings: Sequence[Recording]) -> list[Guess]:
    guesses = [Guess.none(len(recording)) for recording in recordings]
    fill_guesses(model, recordings, guesses, model.classes)
    return guesses


def spelled_as(model: Model, recordings: Sequence[Recording]) -> list[Recording]:
    """With labels as the model has them: a file's "1" is the class 1 of a model from Python."""
    by_text = {str(label): label for label in model.class_labels}

    def spelled(label: Any) -> Any:
        return None if label is None else by_text.get(str(label), label)

    return [relabelled(x, spelled) if x.has_labels else x for x in recordings]


def _by_frame(labeller: Labeller, output: WindowResult) -> tuple[int, Guess]:
    rows = output.rows
    numbers = rows.argmax(axis=1).astype(np.int16)
    by_row = Guess(numbers, rows.max(axis=1).astype(np.float16), labeller.numbers(rows) == UNSURE)
    return output.start, by_row.cut(output.of_frame)


def _by_interval(
    model: Model, recordings: Sequence[Recording], every: float | None, min_bout: float
) -> Iterator[Iterable[tuple[int, Guess]]]:
    likeliest = find_intervals(model, Labeller.of(model, 0, min_bout), recordings, every)
    # A floor treats unknown as a label, so what stays unknown takes a run of its own.
    with_unknown = find_intervals(model, Labeller.of(model, None, min_bout), recordings, every)
    for found, or_unknown in zip(likeliest, with_unknown, strict=True):
        lengths = _lengths(found)
        guess = Guess(
            numbers=np.repeat(found.numbers.astype(np.int16), lengths),
            confidence=np.repeat(found.confidence.astype(np.float16), lengths),
            unsure=np.repeat(or_unknown.numbers == UNSURE, _lengths(or_unknown)),
        )
        yield [(0, guess)]


def _lengths(intervals: Intervals) -> np.ndarray:
    """In frames."""
    recording = intervals.recording
    starts = recording.frames_at(intervals.times[0] - JITTER * recording.period)
    return np.diff(starts, append=len(recording))
