"""A model's outputs as the tables that the command line writes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from doae.formats.label_file import UNKNOWN
from doae.network.model import Model
from doae.progress import track
from doae.recordings.labels import find_runs
from doae.recordings.recording import Recording

BATCH_FRAMES = 2**18


def label_tables(
    model: Model, recordings: Sequence[Recording], min_confidence: float, segments: bool
) -> Iterator[pd.DataFrame]:
    """For each recording, a row a frame or, with `segments`, a row a run of one label."""
    names = np.array([*model.class_labels, UNKNOWN], dtype=object)
    for recording, rows in _in_batches(model.probabilities, recordings):
        confidence = rows.max(axis=1).astype(np.float64)
        numbers = np.where(confidence < min_confidence, -1, rows.argmax(axis=1))
        times = {"time": recording.times.round(6)}
        if segments:
            starts, stops, numbers = find_runs(numbers, recording.boundaries)
            confidence = np.add.reduceat(confidence, starts) / (stops - starts)
            times = interval_columns(recording, starts, stops)
        labels = {"label": names[numbers], "confidence": confidence.round(4)}
        yield pd.DataFrame({"file": recording.name, **times, **labels})


def code_tables(model: Model, recordings: Sequence[Recording]) -> Iterator[pd.DataFrame]:
    for recording, codes in _in_batches(model.encode, recordings):
        columns = {f"z{at}": code.astype(np.float64).round(6) for at, code in enumerate(codes.T)}
        yield pd.DataFrame({"file": recording.name, "time": recording.times.round(6), **columns})


def interval_columns(
    recording: Recording, starts: np.ndarray, stops: np.ndarray
) -> dict[str, np.ndarray]:
    """Frame ranges in seconds. One ends where the next frame begins, or else a period on."""
    times = recording.times
    ends = np.append(times[1:], 0)
    last = [span.stop - 1 for span in recording.segments]
    ends[last] = times[last] + recording.period
    return {"start": times[starts].round(6), "end": ends[stops - 1].round(6)}


def _in_batches(
    compute: Callable[[Sequence[Recording]], list[np.ndarray]], recordings: Sequence[Recording]
) -> Iterator[tuple[Recording, np.ndarray]]:
    """Enough recordings at once to keep every core busy, but not all their outputs in memory."""
    starts, stops, _ = find_runs(np.cumsum([len(r) for r in recordings]) // BATCH_FRAMES)
    for start, stop in track(list(zip(starts, stops, strict=True)), "Running the model"):
        yield from zip(recordings[start:stop], compute(recordings[start:stop]), strict=True)
