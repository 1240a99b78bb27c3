"""A model's outputs as the tables that the command line writes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.text.time_units import duration
from doae.io.text.writer import Columns, Csv, as_csv
from doae.model.model import Model
from doae.recordings.bout_floor import LiveFloor, floored
from doae.recordings.intake import Intake
from doae.recordings.labels import unknown_label
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.stages.windows import WindowResult
from doae.workflows.run_times import (
    end_times,
    epoch_numbers,
    epochs_after_gaps,
    own_floor,
    runs_after_gaps,
    stamped_columns,
    timed,
)

# In place of a class's number. As indices, they count from the end of a list of names.
UNSURE = -1
NO_VALUES = -2


class Intervals(NamedTuple):
    """A recording's bouts or epochs, in order."""

    recording: Recording
    starts: np.ndarray
    """Their first frames."""
    times: np.ndarray
    """(2, intervals): the seconds at which they start and end."""
    numbers: np.ndarray
    """Positions among the classes, UNSURE or NO_VALUES."""
    confidence: np.ndarray


class Labeller(NamedTuple):
    """From probabilities to labels, with "unknown" below `min_confidence`."""

    class_labels: tuple[Any, ...]
    min_confidence: float
    min_bout: float = 0.0
    """In seconds."""

    @classmethod
    def of(
        cls, model: Model, min_confidence: float | None = None, min_bout: float = 0.0
    ) -> "Labeller":
        least = model.min_confidence if min_confidence is None else min_confidence
        return cls(model.class_labels, least, min_bout)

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


class HeldFrames:
    """Labels frames as they come, holding each back until the floor on bouts has settled it."""

    def __init__(self, labeller: Labeller, floor: float) -> None:
        self._labeller = labeller
        self._floor = LiveFloor(floor)
        self._times = np.empty(0)
        self._rows = np.empty((0, len(labeller.class_labels)), np.float32)

    def add(
        self,
        times: np.ndarray,
        rows: np.ndarray,
        period: float,
        boundaries: Sequence[int],
        is_over: bool,
    ) -> dict[str, np.ndarray]:
        """The time, label and confidence of the frames now due, which is all if `is_over`."""
        self._times = np.concatenate([self._times, times])
        self._rows = np.concatenate([self._rows, rows])
        numbers = self._floor.add(times, self._labeller.numbers(rows), period, boundaries, is_over)
        times, self._times = np.split(self._times, [len(numbers)])
        rows, self._rows = np.split(self._rows, [len(numbers)])
        confidence = _of_label(_confidences(rows), numbers)
        return {"time": times} | self._labeller.columns(numbers, confidence)


class _Sums(NamedTuple):
    """Runs of one label."""

    starts: np.ndarray
    """In frames."""
    times: np.ndarray
    """(runs, 2): those of the first and last frames."""
    numbers: np.ndarray
    confidences: np.ndarray
    """Those of `_confidences`, summed over the frames."""


def min_bout_seconds(given: float | str | None, name: str) -> float:
    """What the user gave as the option `name`."""
    seconds = 0.0 if given is None else duration(given, name)
    if seconds < 0:
        raise DoaeError(f'{name} is "{given}". Give a length of 0 or more, such as 2s.')
    return seconds


def frame_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording]
) -> Iterator[Csv | Columns]:
    if labeller.min_bout:
        return frame_columns(model, labeller, recordings)
    # Each window then stands alone, and its worker can write its lines.
    return chain.from_iterable(
        model.predict_in_windows(recordings, partial(_frame_lines, labeller))
    )


def frame_columns(
    model: Model, labeller: Labeller, recordings: Sequence[Recording]
) -> Iterator[Columns]:
    """The file, time, label and confidence of each frame, about a window at a time."""
    floors = [own_floor(model, recording, labeller.min_bout) for recording in recordings]
    found = model.predict_in_windows(recordings, _frames)
    for recording, floor, windows in zip(recordings, floors, found, strict=True):
        held = HeldFrames(labeller, floor)
        for start, times, rows in windows:
            stop = start + len(times)
            boundaries = [at - start for at in recording.boundaries if start <= at < stop]
            due = held.add(times, rows, recording.period, boundaries, stop == len(recording))
            if len(due["time"]):
                yield {"file": recording.name} | due | {"time": recording.stamps(due["time"])}


def code_tables(model: Model, recordings: Sequence[Recording]) -> Iterator[Csv]:
    return chain.from_iterable(
        model.encode_in_windows(recordings, partial(_code_lines, model.n_components))
    )


def interval_tables(labeller: Labeller, found: Iterable[Intervals]) -> Iterator[Columns]:
    """A row for each bout or epoch: file, start, end, label and confidence."""
    for recording, _, times, numbers, confidence in found:
        yield stamped_columns(recording, times) | labeller.columns(numbers, confidence)


def find_intervals(
    model: Model,
    labeller: Labeller,
    recordings: Sequence[Recording],
    epoch: float | None = None,
    mark_empty: bool = False,
) -> Iterator[Intervals]:
    """Each recording's epochs of so many seconds, or else its bouts.

    With `mark_empty`, time in which none of the model's channels has a value is NO_VALUES.
    """
    intake = model.intake if mark_empty else None
    if epoch is not None:
        recordings = timed(model, recordings, epoch)
        firsts = np.array([recording.extent[0] for recording in recordings])
        sum_up = partial(_epoch_sums, labeller, intake, firsts, epoch)
        found = model.predict_in_windows(recordings, sum_up)
        for recording, parts in zip(recordings, found, strict=True):
            yield _epochs(recording, parts, epoch, labeller.min_bout)
    else:
        floors = [own_floor(model, recording, labeller.min_bout) for recording in recordings]
        found = model.predict_in_windows(recordings, partial(_run_sums, labeller, intake))
        for recording, parts, floor in zip(recordings, found, floors, strict=True):
            yield _bouts(recording, parts, floor)


def _lines(output: WindowResult, shared: Columns) -> Csv:
    times = output.recording.stamps(output.recording.times)
    return as_csv({"file": output.recording.name, "time": times}, shared, output.of_frame)


def _frame_lines(labeller: Labeller, output: WindowResult) -> Csv:
    return _lines(output, labeller.row_columns(output.rows))


def _code_lines(width: int, output: WindowResult) -> Csv:
    codes = output.rows[:, :width].T.astype(np.float64, order="C").round(6)
    return _lines(output, {f"z{at}": code for at, code in enumerate(codes)})


def _frames(output: WindowResult) -> tuple[int, np.ndarray, np.ndarray]:
    return output.start, output.recording.times, output.by_frame()


def _confidences(rows: np.ndarray) -> np.ndarray:
    """Each class's probability and then the highest, which is where UNSURE points."""
    return np.column_stack([rows, rows.max(axis=1)])


def _of_label(confidences: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Confidence is the probability of the label that is given, even if a floor chose it."""
    return confidences[np.arange(len(numbers)), numbers]


def _has_values(intake: Intake | None, recording: Recording) -> np.ndarray:
    """For each frame, whether any of the intake's channels has one. With no intake, all count."""
    if intake is None:
        return np.ones(len(recording), dtype=bool)
    return np.asarray(~np.isnan(intake.values(recording)).all(axis=1))


def _run_sums(labeller: Labeller, intake: Intake | None, output: WindowResult) -> _Sums:
    recording = output.recording
    numbers = labeller.numbers(output.rows)[output.of_frame]
    numbers[~_has_values(intake, recording)] = NO_VALUES
    starts, stops, numbers = find_runs(numbers, recording.boundaries)
    confidences = np.add.reduceat(_confidences(output.rows)[output.of_frame], starts, dtype=float)
    times = recording.times_at(np.column_stack([starts, stops - 1]))
    return _Sums(starts + output.start, times, numbers, confidences)


def _bouts(recording: Recording, parts: Iterable[_Sums], floor: float) -> Intervals:
    """A bout may go on from one window into the next."""
    starts, frame_times, numbers, sums = map(np.concatenate, zip(*parts, strict=True))
    stops = np.append(starts[1:], len(recording))
    first, last = frame_times.T
    times = np.stack([first, end_times(recording, stops, last, np.roll(first, -1))])
    boundaries = runs_after_gaps(recording, starts)
    numbers = floored(numbers, times, floor, boundaries)

    bouts = find_runs(numbers, boundaries)
    lasts = bouts.stops - 1
    n_frames = stops[lasts] - starts[bouts.starts]
    confidence = np.add.reduceat(_of_label(sums, numbers), bouts.starts) / n_frames
    times = np.stack([times[0, bouts.starts], times[1, lasts]])
    return Intervals(recording, starts[bouts.starts], times, bouts.values, confidence)


def _epoch_sums(
    labeller: Labeller,
    intake: Intake | None,
    firsts: np.ndarray,
    seconds: float,
    output: WindowResult,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Epochs, their summed probabilities, and their counts of frames: all, sure, with values."""
    recording = output.recording
    starts, _, epochs = find_runs(epoch_numbers(recording, firsts[output.number], seconds))
    is_sure = (labeller.numbers(output.rows) >= 0)[output.of_frame]
    flags = np.column_stack([np.ones_like(is_sure), is_sure, _has_values(intake, recording)])
    sums = np.add.reduceat(output.by_frame(), starts, dtype=float)
    return epochs, sums, np.add.reduceat(flags, starts, dtype=int)


def _epochs(
    recording: Recording, parts: Iterable[tuple[np.ndarray, ...]], seconds: float, floor: float
) -> Intervals:
    """Each epoch that has frames takes the class of highest mean probability."""
    epochs, sums, counts = map(np.concatenate, zip(*parts, strict=True))
    starts, _, epochs = find_runs(epochs)
    n_frames, n_sure, n_with_values = np.add.reduceat(counts, starts).T
    means = np.add.reduceat(sums, starts) / n_frames[:, None]
    # An epoch that holds a change of class is mixed, not unknown.
    numbers = np.where(n_sure >= n_frames / 2, means.argmax(axis=1), UNSURE)
    numbers[n_with_values == 0] = NO_VALUES

    first, last = recording.extent
    times = np.minimum(first + seconds * np.stack([epochs, epochs + 1]), last + recording.period)
    numbers = floored(numbers, times, floor, epochs_after_gaps(epochs))
    confidence = _of_label(_confidences(means), numbers)
    return Intervals(recording, np.cumsum(n_frames) - n_frames, times, numbers, confidence)
