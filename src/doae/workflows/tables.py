"""A model's outputs as the tables that the command line writes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from doae.io.text.writer import Columns, Csv, as_csv
from doae.model.model import Model
from doae.recordings.intake import Intake
from doae.recordings.labels import unknown_label
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.stages.windows import WindowResult

# In place of a class's number. As indices, they count from the end of a list of names.
UNSURE = -1
NO_VALUES = -2
# In frames. Times are rounded in files, and one at an epoch's start must not fall just before it.
JITTER = 0.05


class Bouts(NamedTuple):
    """Runs of one label."""

    starts: np.ndarray
    """In frames."""
    times: np.ndarray
    """(bouts, 2): those of the first and last frames."""
    numbers: np.ndarray
    confidence: np.ndarray
    """Summed over the frames."""


class Labeller(NamedTuple):
    """From probabilities to labels, with "unknown" below `min_confidence`."""

    class_labels: tuple[Any, ...]
    min_confidence: float

    @classmethod
    def of(cls, model: Model, min_confidence: float | None = None) -> "Labeller":
        least = model.min_confidence if min_confidence is None else min_confidence
        return cls(model.class_labels, least)

    @property
    def unknown(self) -> str:
        return unknown_label(self.class_labels)

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """Positions among the classes, or UNSURE."""
        return np.where(rows.max(axis=1) < self.min_confidence, UNSURE, rows.argmax(axis=1))

    def columns(self, numbers: np.ndarray, confidence: np.ndarray) -> dict[str, np.ndarray]:
        names = np.array([*self.class_labels, self.unknown], dtype=object)
        return {"label": names[numbers], "confidence": confidence.astype(float).round(4)}

    def row_columns(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """A label and a confidence for each row of probabilities."""
        return self.columns(self.numbers(rows), rows.max(axis=1))


def frame_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording]
) -> Iterator[Csv]:
    return chain.from_iterable(
        model.predict_in_windows(recordings, partial(_frame_lines, labeller))
    )


def code_tables(model: Model, recordings: Sequence[Recording]) -> Iterator[Csv]:
    return chain.from_iterable(
        model.encode_in_windows(recordings, partial(_code_lines, model.n_components))
    )


def segment_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording]
) -> Iterator[Columns]:
    """A row for each run of one label."""
    for recording, bouts, times in find_bouts(model, labeller, recordings):
        confidence = bouts.confidence / np.diff(bouts.starts, append=len(recording))
        yield _stamped(recording, times) | labeller.columns(bouts.numbers, confidence)


def epoch_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording], seconds: float
) -> Iterator[Columns]:
    """A row for each epoch that has frames, with the class of highest mean probability."""
    recordings = timed(model, recordings, seconds)
    firsts = np.array([recording.extent[0] for recording in recordings])
    found = model.predict_in_windows(recordings, partial(_epoch_sums, labeller, firsts, seconds))
    for recording, first, parts in zip(recordings, firsts, found, strict=True):
        epochs, sums = map(np.concatenate, zip(*parts, strict=True))
        starts, _, epochs = find_runs(epochs)
        sums = np.add.reduceat(sums, starts)
        n_frames = sums[:, -1]
        means = sums[:, :-2] / n_frames[:, None]
        sure = sums[:, -2] / n_frames
        # An epoch that holds a change of class is mixed, not unknown.
        numbers = np.where(sure >= 0.5, means.argmax(axis=1), UNSURE)
        times = _stamped(recording, first + seconds * np.stack([epochs, epochs + 1]))
        yield times | labeller.columns(numbers, means.max(axis=1))


def find_bouts(
    model: Model, labeller: Labeller, recordings: Sequence[Recording], mark_empty: bool = False
) -> Iterator[tuple[Recording, Bouts, np.ndarray]]:
    """Each recording, its bouts, and the (2, bouts) seconds at which they start and end."""
    found = model.predict_in_windows(
        recordings, partial(_bouts, labeller, model.intake if mark_empty else None)
    )
    for recording, parts in zip(recordings, found, strict=True):
        bouts = _joined(parts, recording.boundaries)
        stops = np.append(bouts.starts[1:], len(recording))
        first, last = bouts.times.T
        yield recording, bouts, np.stack([first, _ends(recording, stops, last, np.roll(first, -1))])


def timed(model: Model, recordings: Sequence[Recording], period: float) -> list[Recording]:
    """Recordings that can be cut into periods of so many seconds.

    One with no rate is taken to have the model's, as it is when it is labelled.
    """
    result = []
    for recording in recordings:
        if not recording.rate:
            if not model.intake.rate:
                raise recording.error("it has no times, to count seconds by. Give --rate.")
            times = recording.times / model.intake.rate
            recording = recording.replace(rate=model.intake.rate, times=times)
        # A measured rate is never exact, and a period of one frame must pass.
        if not period >= 0.99 * recording.period:
            raise recording.error(
                f"a frame lasts {recording.period:g} s, longer than a period of {period:g} s. "
                "Give a longer period."
            )
        result.append(recording)
    return result


def interval_columns(recording: Recording, starts: np.ndarray, stops: np.ndarray) -> dict[str, Any]:
    """The file, start and end of ranges of frames."""
    frames = np.stack([starts, stops - 1, np.minimum(stops, len(recording) - 1)])
    first, last, following = recording.times_at(frames)
    return _stamped(recording, np.stack([first, _ends(recording, stops, last, following)]))


def _ends(
    recording: Recording, stops: np.ndarray, last: np.ndarray, following: np.ndarray
) -> np.ndarray:
    """A range ends where the next frame begins, or else a period on."""
    is_final = np.isin(stops, [*recording.boundaries, len(recording)])
    return np.where(is_final, last + recording.period, following)


def _stamped(recording: Recording, times: np.ndarray) -> dict[str, Any]:
    start, end = recording.stamps(times.ravel()).reshape(2, -1)
    return {"file": recording.name, "start": start, "end": end}


def _lines(output: WindowResult, shared: Columns) -> Csv:
    times = output.recording.stamps(output.recording.times)
    return as_csv({"file": output.recording.name, "time": times}, shared, output.of_frame)


def _frame_lines(labeller: Labeller, output: WindowResult) -> Csv:
    return _lines(output, labeller.row_columns(output.rows))


def _code_lines(width: int, output: WindowResult) -> Csv:
    codes = output.rows[:, :width].T.astype(np.float64, order="C").round(6)
    return _lines(output, {f"z{at}": code for at, code in enumerate(codes)})


def _bouts(labeller: Labeller, intake: Intake | None, output: WindowResult) -> Bouts:
    """With an `intake`, frames that have none of its channels' values are NO_VALUES."""
    recording = output.recording
    numbers = labeller.numbers(output.rows)[output.of_frame]
    if intake:
        numbers[np.isnan(intake.values(recording)).all(axis=1)] = NO_VALUES
    starts, stops, numbers = find_runs(numbers, recording.boundaries)
    confidence = np.add.reduceat(output.rows.max(axis=1)[output.of_frame], starts, dtype=float)
    times = recording.times_at(np.column_stack([starts, stops - 1]))
    return Bouts(starts + output.start, times, numbers, confidence)


def _joined(parts: Iterable[Bouts], boundaries: Sequence[int]) -> Bouts:
    """A bout may go on from one window into the next."""
    starts, times, numbers, confidence = map(np.concatenate, zip(*parts, strict=True))
    firsts, stops, _ = find_runs(numbers, np.searchsorted(starts, boundaries).tolist())
    times = np.column_stack([times[firsts, 0], times[stops - 1, 1]])
    return Bouts(starts[firsts], times, numbers[firsts], np.add.reduceat(confidence, firsts))


def _epoch_sums(
    labeller: Labeller, firsts: np.ndarray, seconds: float, output: WindowResult
) -> tuple[np.ndarray, np.ndarray]:
    """Epochs, and over each the sums of the probabilities, the sure frames and all frames."""
    recording = output.recording
    rows = output.rows
    elapsed = recording.times - firsts[output.number] + JITTER * recording.period
    starts, _, epochs = find_runs(elapsed // seconds)
    terms = np.column_stack([rows, labeller.numbers(rows) >= 0, np.ones(len(rows))])
    return epochs, np.add.reduceat(terms[output.of_frame], starts)
