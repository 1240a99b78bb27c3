"""The times of runs of frames, and lengths of time as each recording counts them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from doae.model.model import Model
from doae.recordings.bout_floor import floored
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs

# In frames. Times are rounded in files, and one at an epoch's start must not fall just before it.
JITTER = 0.05
# A measured rate is never exact, so a period may fall short of one frame by this share.
PERIOD_TOLERANCE = 0.01


def run_times(recording: Recording, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """(2, ranges): the seconds at which ranges of frames start and end."""
    frames = np.stack([starts, stops - 1, np.minimum(stops, len(recording) - 1)])
    first, last, following = recording.times_at(frames)
    return np.stack([first, end_times(recording, stops, last, following)])


def run_seconds(recording: Recording, start: int, stop: int) -> tuple[float, float]:
    """The seconds at which one range of frames starts and ends."""
    first, last = run_times(recording, np.array([start]), np.array([stop])).ravel().tolist()
    return first, last


def interval_columns(recording: Recording, starts: np.ndarray, stops: np.ndarray) -> dict[str, Any]:
    """The file, start and end of ranges of frames."""
    return stamped_columns(recording, run_times(recording, starts, stops))


def stamped_columns(recording: Recording, times: np.ndarray) -> dict[str, Any]:
    """The file, start and end of ranges whose (2, ranges) `times` are known."""
    start, end = recording.stamps(times.ravel()).reshape(2, -1)
    return {"file": recording.name, "start": start, "end": end}


def end_times(
    recording: Recording, stops: np.ndarray, last: np.ndarray, following: np.ndarray
) -> np.ndarray:
    """A range ends where the next frame begins, or else a period on."""
    is_final = np.isin(stops, [*recording.boundaries, len(recording)])
    return np.where(is_final, last + recording.period, following)


def runs_after_gaps(recording: Recording, starts: np.ndarray) -> list[int]:
    """Which of the runs that start at these frames follow a boundary."""
    return np.searchsorted(starts, recording.boundaries).tolist()


def floored_runs(recording: Recording, runs: Runs, floor: float) -> Runs:
    """Runs of class numbers that cover a recording, with no bout below `floor`."""
    runs = runs.merged(recording.boundaries)
    if not floor:  # Finding the times may read a large file again.
        return runs
    times = run_times(recording, runs.starts, runs.stops)
    numbers = floored(runs.values, times, floor, runs_after_gaps(recording, runs.starts))
    return runs._replace(values=numbers).merged(recording.boundaries)


def own_floor(model: Model, recording: Recording, min_bout: float) -> float:
    """`min_bout` as the recording counts time: in the model's frames, if it has no rate."""
    if recording.rate or not min_bout:
        return min_bout
    return min_bout * _model_rate(model, recording)


def timed(model: Model, recordings: Sequence[Recording], period: float = np.inf) -> list[Recording]:
    """Recordings that can be cut into periods of so many seconds.

    One with no rate is taken to have the model's, as it is when it is labelled.
    """
    result = []
    for recording in recordings:
        if not recording.rate:
            rate = _model_rate(model, recording)
            recording = recording.replace(rate=rate, times=recording.times / rate)
        if not period >= (1 - PERIOD_TOLERANCE) * recording.period:
            raise recording.error(
                f"a frame lasts {recording.period:g} s, longer than a period of {period:g} s. "
                "Give a longer period."
            )
        result.append(recording)
    return result


def _model_rate(model: Model, recording: Recording) -> float:
    if not model.intake.rate:
        raise recording.error("it has no times, to count seconds by. Give --rate.")
    return model.intake.rate


def epoch_numbers(recording: Recording, first: float, seconds: float) -> np.ndarray:
    """Each frame's epoch, counted from the time `first`."""
    return (recording.times - first + JITTER * recording.period) // seconds


def epochs_after_gaps(epochs: np.ndarray) -> list[int]:
    """The positions of those that follow an epoch with no frames.

    >>> epochs_after_gaps(np.array([0, 1, 4, 5]))
    [2]
    """
    return (np.flatnonzero(np.diff(epochs) > 1) + 1).tolist()
