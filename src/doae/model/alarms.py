"""From anomaly scores to alarms, blame and episodes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.faults.detector import POOL_FRAMES, RATES
from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs

FALSE_ALARMS = 0.002


class Alarms(NamedTuple):
    model: Model
    recording: Recording
    score: np.ndarray
    signal: np.ndarray
    threshold: float

    @classmethod
    def of(
        cls, model: Model, recordings: Sequence[Recording], false_alarms: float
    ) -> list["Alarms"]:
        if not RATES[0] <= false_alarms <= RATES[-1]:
            raise DoaeError(
                f"The false-alarm rate is {false_alarms}. Give a share from {RATES[0]:g} to "
                f"{RATES[-1]:g}, such as 0.01 for one frame in a hundred."
            )
        found = zip(recordings, model.fault_model.scores(model.intake, recordings), strict=True)
        threshold = model.fault_model.detector.threshold(false_alarms)
        return [cls(model, recording, *scores, threshold) for recording, scores in found]

    @property
    def names(self) -> np.ndarray:
        return np.array(
            [self.model.intake.column_of(name) for name in self.model.intake.signals], dtype=object
        )

    def own_frames(self, model_frames: int) -> float:
        """How many of the recording's frames last as long as these of the model."""
        rate = self.recording.rate or 1
        return model_frames * rate / (self.model.intake.rate or rate)

    def frames(self) -> Iterator[dict[str, Any]]:
        """The columns of a table with a row for each frame, in parts."""
        for own, part in self.recording.in_parts():
            alarm = self.score[own] > self.threshold
            yield {
                "file": part.name,
                "time": part.stamps(part.times),
                "score": self.score[own].astype(float).round(3),
                "alarm": alarm.astype(int),
                "blame": np.where(alarm, self.names[self.signal[own]], ""),
            }

    def episodes(self) -> pd.DataFrame:
        """Alarms that are less than a window apart, as frames `first` to `stop`.

        `signals` are those that hold a fifth of the excess or more, the most to blame first.
        """
        starts, stops, raised = find_runs(self.score > self.threshold, self.recording.boundaries)
        starts, stops = starts[raised], stops[raised]
        window = self.own_frames(2 * POOL_FRAMES)
        segment = np.searchsorted(self.recording.boundaries, starts, "right")
        apart = (starts[1:] - stops[:-1] > window) | (np.diff(segment) > 0)
        firsts, lasts = (
            starts[np.append(True, apart)[: len(starts)]],
            stops[np.append(apart, True)[: len(starts)]],
        )
        rows = []
        for first, stop in zip(firsts, lasts, strict=True):
            excess = np.maximum(self.score[first:stop] - self.threshold, 0)
            shares = np.bincount(self.signal[first:stop], excess)
            signals = np.argsort(-shares)[: max(np.sum(shares >= excess.sum() / 5), 1)]
            severity = excess.sum() * self.recording.period
            rows.append([first, stop, self.score[first:stop].max(), severity, signals])
        return pd.DataFrame(rows, columns=["first", "stop", "score", "severity", "signals"])
