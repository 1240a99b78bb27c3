"""From anomaly scores to each frame's alarm and blame."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.faults.detector import FALSE_ALARM_RATES
from doae.faults.fault_model import FaultModel
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording

# The default share of normal frames that may raise an alarm.
FALSE_ALARMS = 0.002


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
        return blame_names(self.intake)

    @property
    def raised(self) -> np.ndarray:
        return self.score > self.threshold

    def own_frames(self, model_frames: int) -> float:
        """How many of the recording's frames last as long as these of the model."""
        rate = self.recording.rate or 1
        return model_frames * rate / (self.intake.rate or rate)

    def frames(self) -> Iterator[dict[str, Any]]:
        """The columns of a table with a row for each frame, in parts."""
        names = self.names
        for own, part in self.recording.in_parts():
            columns = alarm_columns(self.score[own], names[self.signal[own]], self.threshold)
            yield {"file": part.name, "time": part.stamps(part.times)} | columns


def blame_names(intake: Intake) -> np.ndarray:
    """What each signal is blamed as: a state goes by the name of its column."""
    return np.array([intake.column_of(name) for name in intake.signals], dtype=object)


def alarm_columns(score: np.ndarray, oddest: np.ndarray, threshold: float) -> dict[str, Any]:
    """`oddest` names each frame's highest-scoring channel."""
    alarm = score > threshold
    return {
        "score": score.astype(float).round(3),
        "alarm": alarm.astype(int),
        "blame": np.where(alarm, oddest, ""),
    }


def alarm_threshold(fault_model: FaultModel, false_alarms: float) -> float:
    """`false_alarms` is the share of held-out training frames that would pass it."""
    lowest, highest = FALSE_ALARM_RATES[[0, -1]]
    if not isinstance(false_alarms, Real) or not lowest <= false_alarms <= highest:
        raise DoaeError(
            f"The false-alarm rate is {false_alarms!r}. Give a share from {lowest:g} to "
            f"{highest:g}, such as 0.01 for one frame in a hundred."
        )
    return fault_model.threshold(false_alarms)


def find_alarms(
    fault_model: FaultModel, intake: Intake, recordings: Sequence[Recording], false_alarms: float
) -> list[Alarms]:
    threshold = alarm_threshold(fault_model, false_alarms)
    scored = fault_model.scores(intake, recordings)
    return [
        Alarms(fault_model, intake, recording, scores.score, scores.signal, threshold)
        for recording, scores in zip(recordings, scored, strict=True)
    ]
