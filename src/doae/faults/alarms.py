"""From anomaly scores to alarms, blame and episodes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.faults.detector import FALSE_ALARM_RATES, POOL_FRAMES
from doae.faults.fault_model import FaultModel
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs

# The default share of normal frames that may raise an alarm.
FALSE_ALARMS = 0.002
# Alarms this close, in the model's frames, are one episode: their scores' windows nearly touch.
EPISODE_GAP_FRAMES = 2 * POOL_FRAMES
# An episode is blamed on every signal that holds at least this share of its excess score.
BLAME_SHARE = 0.2


class Alarms(NamedTuple):
    """One recording's scores, and the threshold above which they raise an alarm."""

    fault_model: FaultModel
    intake: Intake
    recording: Recording
    score: np.ndarray
    signal: np.ndarray
    """For each frame, the position of the signal that scored highest."""
    threshold: float

    @property
    def names(self) -> np.ndarray:
        """What each signal is blamed as: a state goes by the name of its column."""
        return np.array([self.intake.column_of(x) for x in self.intake.signals], dtype=object)

    def own_frames(self, model_frames: int) -> float:
        """How many of the recording's frames last as long as these of the model."""
        rate = self.recording.rate or 1
        return model_frames * rate / (self.intake.rate or rate)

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
        """Alarms that are close together, as frames `first` to `stop`.

        `severity` is the excess over the threshold, times seconds. `signals` are the positions of
        those to blame, the most to blame first.
        """
        rows = []
        for first, stop in self._episode_frames():
            scores = self.score[first:stop]
            excess = np.maximum(scores - self.threshold, 0)
            by_signal = np.bincount(self.signal[first:stop], excess)
            n_blamed = max(np.sum(by_signal >= BLAME_SHARE * excess.sum()), 1)
            signals = np.argsort(-by_signal)[:n_blamed]
            severity = excess.sum() * self.recording.period
            rows.append([first, stop, scores.max(), severity, signals])
        return pd.DataFrame(rows, columns=["first", "stop", "score", "severity", "signals"])

    def _episode_frames(self) -> Iterator[tuple[int, int]]:
        boundaries = self.recording.boundaries
        starts, stops, is_alarm = find_runs(self.score > self.threshold, boundaries)
        starts = starts[is_alarm]
        stops = stops[is_alarm]
        if not len(starts):
            return
        segment = np.searchsorted(boundaries, starts, "right")
        is_far = starts[1:] - stops[:-1] > self.own_frames(EPISODE_GAP_FRAMES)
        is_apart = is_far | (np.diff(segment) > 0)
        opens = np.append(True, is_apart)
        closes = np.append(is_apart, True)
        yield from zip(starts[opens], stops[closes], strict=True)


def find_alarms(
    fault_model: FaultModel, intake: Intake, recordings: Sequence[Recording], false_alarms: float
) -> list[Alarms]:
    """`false_alarms` is the share of held-out training frames that would raise one."""
    lowest, highest = FALSE_ALARM_RATES[[0, -1]]
    if not lowest <= false_alarms <= highest:
        raise DoaeError(
            f"The false-alarm rate is {false_alarms}. Give a share from {lowest:g} to "
            f"{highest:g}, such as 0.01 for one frame in a hundred."
        )
    threshold = fault_model.threshold(false_alarms)
    scored = fault_model.scores(intake, recordings)
    return [
        Alarms(fault_model, intake, recording, scores.score, scores.signal, threshold)
        for recording, scores in zip(recordings, scored, strict=True)
    ]
