"""A model's outputs as the tables that the command line writes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.network.model import Model
from doae.progress import track
from doae.recordings.labels import UNKNOWN, find_runs
from doae.recordings.recording import Recording

BATCH_FRAMES = 2**18


class Labeller(NamedTuple):
    """Each method makes the table of one recording from its probabilities."""

    model: Model
    min_confidence: float

    def tables(
        self,
        recordings: Sequence[Recording],
        table: Callable[[Recording, np.ndarray], pd.DataFrame],
    ) -> Iterator[pd.DataFrame]:
        return (table(*pair) for pair in in_batches(self.model.probabilities, recordings))

    def frames(self, recording: Recording, rows: np.ndarray) -> pd.DataFrame:
        times = {"time": recording.stamps(recording.times)}
        return self._table(recording, times, self.numbers(rows), rows.max(axis=1))

    def segments(self, recording: Recording, rows: np.ndarray) -> pd.DataFrame:
        """A row for each run of one label."""
        starts, stops, numbers = find_runs(self.numbers(rows), recording.boundaries)
        confidence = np.add.reduceat(rows.max(axis=1), starts, dtype=float) / (stops - starts)
        return self._table(
            recording, interval_columns(recording, starts, stops), numbers, confidence
        )

    def epochs(self, recording: Recording, rows: np.ndarray, seconds: float) -> pd.DataFrame:
        """A row for each epoch that has frames, with the class of highest mean probability."""
        check_period(recording, seconds)
        first = recording.times[0]
        starts, stops, epochs = find_runs(
            (recording.times - first + 0.05 * recording.period) // seconds
        )
        means = np.add.reduceat(rows, starts, dtype=float) / (stops - starts)[:, None]
        times = _stamped(recording, first + seconds * np.stack([epochs, epochs + 1]))
        # An epoch that holds a change of class is mixed, not unknown.
        sure = np.add.reduceat(self.numbers(rows) >= 0, starts) >= (stops - starts) / 2
        numbers = np.where(sure, means.argmax(axis=1), -1)
        return self._table(recording, times, numbers, means.max(axis=1))

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """Positions in `names`."""
        return np.where(rows.max(axis=1) < self.min_confidence, -1, rows.argmax(axis=1))

    @property
    def names(self) -> np.ndarray:
        return np.array([*self.model.class_labels, UNKNOWN], dtype=object)

    def _table(
        self, recording: Recording, times: dict, numbers: np.ndarray, confidence: np.ndarray
    ) -> pd.DataFrame:
        labels = {"label": self.names[numbers], "confidence": confidence.astype(float).round(4)}
        return pd.DataFrame({"file": recording.name, **times, **labels})


def code_tables(model: Model, recordings: Sequence[Recording]) -> Iterator[pd.DataFrame]:
    for recording, codes in in_batches(model.encode, recordings):
        columns = {f"z{at}": code.astype(np.float64).round(6) for at, code in enumerate(codes.T)}
        times = recording.stamps(recording.times)
        yield pd.DataFrame({"file": recording.name, "time": times, **columns})


def check_period(recording: Recording, seconds: float) -> None:
    if not seconds >= 0.99 * recording.period:
        raise recording.error(
            f"a frame lasts {recording.period:g} s, longer than a period of {seconds:g} s. "
            "Give a longer period."
        )


def interval_times(recording: Recording, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """(2, ranges) seconds. A range ends where the next frame begins, or else a period on."""
    times = recording.times
    last = np.isin(stops, [*recording.boundaries, len(recording)])
    ends = np.where(last, times[stops - 1] + recording.period, times[stops - last])
    return np.stack([times[starts], ends])


def interval_columns(
    recording: Recording, starts: np.ndarray, stops: np.ndarray
) -> dict[str, np.ndarray]:
    return _stamped(recording, interval_times(recording, starts, stops))


def in_batches(
    compute: Callable[[Sequence[Recording]], list[np.ndarray]], recordings: Sequence[Recording]
) -> Iterator[tuple[Recording, np.ndarray]]:
    """Enough recordings at once to keep every core busy, but not all their outputs in memory."""
    starts, stops, _ = find_runs(np.cumsum([len(r) for r in recordings]) // BATCH_FRAMES)
    for start, stop in track(list(zip(starts, stops, strict=True)), "Running the model"):
        yield from zip(recordings[start:stop], compute(recordings[start:stop]), strict=True)


def _stamped(recording: Recording, times: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(("start", "end"), recording.stamps(times.ravel()).reshape(2, -1), strict=True))
