"""The part of a model that knows what each signal should have been, given the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doae.faults.detector import AnomalyDetector
from doae.faults.filling import fill
from doae.faults.regimes import Regimes
from doae.recordings.channels import channel_columns
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording
from doae.recordings.resample import hold_last, interpolated, is_switch, spread
from doae.stages.stage import Reach
from doae.stages.windows import WindowResult, apply_in_windows


class Scores(NamedTuple):
    """For each frame, the highest of its signals' scores, and that signal's position."""

    score: np.ndarray
    signal: np.ndarray


@dataclass(frozen=True)
class FaultModel:
    """Scores faults with `detector`, and fills gaps with `regimes`. Both take scaled values.

    Field names are part of the model file format.
    """

    mean: np.ndarray
    deviation: np.ndarray
    """Never zero, so that a signal that was constant in training can still be seen to move."""
    regimes: Regimes
    detector: AnomalyDetector

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.deviation

    @property
    def reach(self) -> Reach:
        return self.detector.reach

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """As a stage: each frame's highest score, and its signal."""
        scores = self.detector(self.scaled(rows))
        return np.stack([scores.max(axis=1), scores.argmax(axis=1)], axis=1, dtype=np.float32)

    def scores(self, intake: Intake, recordings: Sequence[Recording]) -> list[Scores]:
        results = []
        for windows in apply_in_windows(intake, [self], recordings, WindowResult.by_frame):
            score, signal = np.vstack(list(windows)).T
            results.append(Scores(score.copy(), signal.astype(np.int16)))
        return results

    def expected(self, values: np.ndarray) -> np.ndarray:
        """Each of a segment's signals, as reconstructed from the others."""
        return self.mean + self.deviation * self.detector.expected(self.scaled(values))

    def impute(self, intake: Intake, recording: Recording) -> np.ndarray:
        """The recording's values, with those missing from the model's channels filled."""
        recording = recording.loaded()
        whole = intake.completed(recording)
        columns = channel_columns(whole, intake.channels)
        values = whole.values.copy()
        times = recording.times
        for span, segment in zip(recording.segments, intake.segments(recording), strict=True):
            own = values[span, columns]
            if not np.isnan(own).any():
                continue
            scaled = self.scaled(segment.values.astype(np.float64))
            filled = self.mean + self.deviation * fill(self.regimes, scaled)
            guesses = dict(zip(intake.signals, filled.T, strict=True))
            # Each frame's position among the model's rows.
            places = (spread(times[span]) - times[span][0]) * (intake.rate or 1)
            for at in np.flatnonzero(np.isnan(own).any(axis=0)):
                name = intake.channels[at]
                guess = guesses.get(name, np.zeros(len(own)))  # Floor coordinates are no signal.
                if len(guess) != len(own):
                    guess = np.interp(places, np.arange(len(guess)), guess)
                own[:, at] = _merged(own[:, at], guess, name in intake.angle_centres)
            values[span, columns] = own
        return values[:, : len(recording.channels)]


def _merged(observed: np.ndarray, guess: np.ndarray, is_angle: bool) -> np.ndarray:
    """Gaps take the guess, moved to meet what was observed at the recording's own rate."""
    missing = np.isnan(observed)
    if missing.all():
        return guess
    if is_switch(observed):  # A switch has no values in between, so it keeps its last.
        held = hold_last(observed[:, None], len(observed))[:, 0]
        return np.where(np.isnan(held), observed[~missing][0], held)
    offsets = observed - guess
    if is_angle:
        offsets[~missing] = np.unwrap(offsets[~missing], period=360)
    return np.where(missing, guess + interpolated(offsets[:, None])[:, 0], observed)
