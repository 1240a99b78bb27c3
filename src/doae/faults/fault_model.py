"""The part of a model that knows what each signal should have been, given the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from doae.faults.bounds import within_bounds
from doae.faults.detector import AnomalyDetector
from doae.faults.filling import fill
from doae.faults.precision import EVIDENCE_FRAMES, rounded_to, rounding_variance
from doae.faults.regimes import Regimes
from doae.recordings.channels import channel_columns
from doae.recordings.conventions import Conventions, converted
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording
from doae.recordings.resample import hold_last, interpolated, is_switch, spread
from doae.stages.stage import Reach
from doae.stages.windows import WindowResult, apply_in_windows


class Scores(NamedTuple):
    """For each frame, the highest of its signals' scores, and that signal's position."""

    score: np.ndarray
    signal: np.ndarray


class Group(NamedTuple):
    """Signals that are modelled together, and apart from the others."""

    signals: np.ndarray | slice
    regimes: Regimes
    detector: AnomalyDetector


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
    bounds: np.ndarray | None = None
    """(2, signals): the floor and ceiling that each rested on in training, or NaN."""
    members: tuple[np.ndarray, ...] = ()
    """With many signals, those of each group. `regimes` and `detector` are then the first's."""
    others: tuple[tuple[Regimes, AnomalyDetector], ...] = ()
    """The same for each further group."""
    coarser_steps: np.ndarray | None = None
    """(steps, signals): what each might be rounded to that it was not in training, or NaN."""

    @property
    def groups(self) -> list[Group]:
        parts = [(self.regimes, self.detector), *self.others]
        members = self.members or [slice(None)]
        return [Group(signals, *own) for signals, own in zip(members, parts, strict=True)]

    def threshold(self, false_alarms: float) -> float:
        """Each group may raise an equal share of the false alarms."""
        groups = self.groups
        return max(group.detector.threshold(false_alarms / len(groups)) for group in groups)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.deviation

    @property
    def reach(self) -> Reach:
        reach = self.detector.reach
        if self.coarser_steps is None:
            return reach
        return reach._replace(back=max(reach.back, EVIDENCE_FRAMES))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """As a stage: each frame's highest score, and its signal."""
        scores = self._by_detector(rows, AnomalyDetector.__call__)
        return np.stack([scores.max(axis=1), scores.argmax(axis=1)], axis=1, dtype=np.float32)

    def scores(self, intake: Intake, recordings: Sequence[Recording]) -> list[Scores]:
        results = []
        for windows in apply_in_windows(intake, [self], recordings, WindowResult.by_frame):
            score, signal = np.vstack(list(windows)).T
            results.append(Scores(score.copy(), signal.astype(np.int16)))
        return results

    def expected(self, values: np.ndarray) -> np.ndarray:
        """Each of a segment's signals, as reconstructed from the others."""
        scaled = self._by_detector(values, AnomalyDetector.expected)
        return self.mean + self.deviation * scaled

    def without(self, is_ignored: np.ndarray) -> "FaultModel":
        """A model that scores as if it had never had these signals."""
        (_, first), *others = (
            (group.regimes, group.detector.without(is_ignored[group.signals]))
            for group in self.groups
        )
        return replace(self, detector=first, others=tuple(others))

    def impute(self, intake: Intake, recording: Recording) -> np.ndarray:
        """The recording's values, with those missing from the model's channels filled."""
        own = recording.loaded()
        recording = intake.converted(own)
        filled = self._filled(intake, recording)
        if recording is own:
            return filled
        in_own_units = converted(recording.replace(values=filled), Conventions.of([own])).values
        return np.where(np.isnan(own.values), in_own_units, own.values)

    def _by_detector(self, values: np.ndarray, method: Callable[..., np.ndarray]) -> np.ndarray:
        """What each group's detector makes of its values, allowing for any coarser rounding."""
        steps = None if self.coarser_steps is None else rounded_to(values, self.coarser_steps)
        if steps is None:
            return self._by_group(values, lambda group, own: method(group.detector, own))
        noise = rounding_variance(steps / self.deviation)
        return self._by_group(
            values, lambda group, own: method(group.detector, own, noise[:, group.signals])
        )

    def _by_group(
        self, values: np.ndarray, work: Callable[[Group, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """What `work` makes of each group's scaled values, in the order of the signals."""
        scaled = self.scaled(values)
        results = [work(group, scaled[:, group.signals]) for group in self.groups]
        if not self.members:
            return results[0]
        return np.hstack(results)[:, np.argsort(np.concatenate(self.members))]

    def _filled(self, intake: Intake, recording: Recording) -> np.ndarray:
        whole = intake.completed(recording)
        columns = channel_columns(whole, intake.channels)
        values = whole.values.copy()
        times = recording.times
        for span, segment in zip(recording.segments, intake.segments(recording), strict=True):
            own = values[span, columns]
            if not np.isnan(own).any():
                continue
            rows = segment.values.astype(np.float64)
            scaled = self._by_group(rows, lambda group, own: fill(group.regimes, own))
            filled = self.mean + self.deviation * scaled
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
        learned = (
            {} if self.bounds is None else dict(zip(intake.signals, self.bounds.T, strict=True))
        )
        for name, column in zip(intake.channels, columns, strict=True):
            observed = whole.values[:, column]
            if name not in intake.angle_centres and np.isnan(observed).any():
                bounds = learned.get(name, np.full(2, np.nan))
                values[:, column] = within_bounds(values[:, column], observed, bounds)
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
