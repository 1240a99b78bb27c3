"""Estimators that give something for every frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale as standardise

from doae.errors import DoaeError
from doae.estimators.base import RecordingEstimator
from doae.io.objects import as_recordings
from doae.methods.fit import fit_model
from doae.methods.settings import Number
from doae.model.alarms import FALSE_ALARMS, Alarms
from doae.model.scale_check import check_scale, check_states
from doae.model.stream import Stream
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import class_numbers, find_classes, label_counts, with_background
from doae.recordings.recording import Recording
from doae.stages.base import Scale


@dataclass(eq=False, repr=False, kw_only=True)
class FrameClassifier(RecordingEstimator):
    """Labels every frame, having learned from labelled and unlabelled frames alike.

    `X` is a list of recordings, arrays (n_frames, n_channels) or DataFrames, or one of them, or
    a path. `y`, if given, has labels for each. Results are lists, with an array a recording.

    Parameters
    ----------
    method : str
        "default", "paper", or another of those in docs/family.md.
    background : optional
        The class of unlabelled frames in recordings that have some labels.
    max_delay : float, optional
        The seconds that a label may look ahead; by default, the median labelled stretch.
    random_state : int, optional

    >>> time = np.arange(400)
    >>> slow, fast = np.sin(time / 9), np.sin(time / 2)
    >>> model = FrameClassifier(random_state=0)
    >>> model = model.fit([Recording(slow, labels="slow"), Recording(fast, labels="fast")])
    >>> model.predict([fast[50:250]])[0][:2]
    array(['fast', 'fast'], dtype=object)
    """

    background: Any = None
    max_delay: float | None = None

    @property
    def delay_(self) -> float:
        """The seconds that must follow a frame before it is labelled; frames, without a rate."""
        return self.fitted().delay

    def fit(self, X: Any, y: Any = None) -> Self:
        self.model_ = fit_model(as_recordings(X, y), "FrameClassifier", self.get_params())
        return self

    def predict_proba(self, X: Any) -> list[np.ndarray]:
        """An (n_frames, n_classes) array for each recording."""
        return self.fitted().probabilities(check_scale(self.fitted(), as_recordings(X)))

    def predict(self, X: Any) -> list[np.ndarray]:
        """The likeliest class of every frame."""
        model, classes = self.fitted(), self.classes_
        return [classes[x] for x in model.likeliest(check_scale(model, as_recordings(X)))]

    def stream(self, channels: Sequence[Any] | None = None, rate: float | None = None) -> Stream:
        """An object that is fed frames, and gives the labels of `predict` after `delay_` seconds.

        `channels` names the columns of the arrays that will be fed, and `rate` is theirs. Both
        are by default the model's.
        """
        return Stream(self.fitted(), channels, rate)

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy over the labelled frames."""
        recordings = with_background(as_recordings(X, y), self.background)
        classes = find_classes(recordings)
        if not len(classes):
            raise DoaeError("No frame has a label to score against. Give labels or y.")
        model, right = self.fitted(), 0
        guesses = model.likeliest(check_scale(model, recordings))
        for recording, guess in zip(recordings, guesses, strict=True):
            right += np.count_nonzero(class_numbers(recording, model.classes) == guess)
        return right / sum(label_counts(recording).total() for recording in recordings)


class SignalEncoder(RecordingEstimator):
    """Learns a compact code for every frame, without labels.

    It takes the same `X` and settings as `FrameClassifier`.

    >>> wave = np.sin(np.arange(400) / 3)
    >>> SignalEncoder(n_components=8, random_state=0).fit([wave]).transform([wave])[0].shape
    (400, 8)
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.model_ = fit_model(as_recordings(X), "SignalEncoder", self.get_params())
        return self

    def transform(self, X: Any) -> list[np.ndarray]:
        """An (n_frames, n_components) array for each recording."""
        return self.fitted().encode(check_scale(self.fitted(), as_recordings(X)))

    def fit_transform(self, X: Any, y: Any = None) -> list[np.ndarray]:
        recordings = as_recordings(X)
        return self.fit(recordings).transform(recordings)

    def impute(self, X: Any) -> list[np.ndarray]:
        """Each recording's values, with NaN filled from other channels and neighbouring time.

        >>> wave = np.sin(np.arange(400) / 3)
        >>> holed = np.where((np.arange(400) // 20) == 9, np.nan, wave)
        >>> [filled] = SignalEncoder(random_state=0).fit([wave]).impute([holed])
        >>> bool(abs(filled[:, 0] - wave).max() < 0.1)
        True
        """
        model = self.fitted()
        return [model.across.impute(model.intake, r) for r in check_scale(model, as_recordings(X))]

    def anomaly_score(self, X: Any) -> list[np.ndarray]:
        """For each frame, how far its oddest channel is from what the others lead one to expect."""
        model, recordings = self.fitted(), as_recordings(X)
        check_states(model, recordings)
        return [x.score.astype(float) for x in model.across.scores(model.intake, recordings)]

    def alarms(self, X: Any, false_alarms: float = FALSE_ALARMS) -> list[pd.DataFrame]:
        """For each recording: file, time, score, alarm, and the channel to blame.

        `false_alarms` is the share of held-out training frames that would raise an alarm.
        """
        model, recordings = self.fitted(), as_recordings(X)
        check_states(model, recordings)
        found = Alarms.of(model, recordings, false_alarms)
        return [pd.concat(map(pd.DataFrame, x.frames()), ignore_index=True) for x in found]

    def generate(self, X: Any, n_frames: int, random_state: int | None = None) -> list[Recording]:
        """How each recording might go on, in the model's signals and rate. Needs method="crbm"."""
        model, rng = self.fitted(), self._rng(random_state)
        if model.generator is None:
            raise DoaeError('Only the method "crbm" continues recordings. Fit with that.')
        count, scale = Number(1, 10**6).checked("n_frames", n_frames), model.encoder[0]
        assert isinstance(scale, Scale)
        starts = [scale(model.intake.segments(r)[-1].values) for r in as_recordings(X)]
        sequels = [scale.undo(model.generator.after(start, count, rng)) for start in starts]
        return [Recording(values, model.intake.signals, model.intake.rate) for values in sequels]

    def score(self, X: Any, y: Any = None) -> float:
        """How much the code keeps: R² of reading the signals and their step sizes from it."""
        model, recordings = self.fitted(), list(excerpts(as_recordings(X), 0).values())
        codes, targets = [], []
        for recording, code in zip(recordings, model.encode(recordings), strict=True):
            for segment in model.intake.segments(recording):
                values = model.encoder[0](segment.values)
                codes.append(code[segment.frames])
                targets.append(
                    np.hstack([values, abs(np.diff(values, axis=0, prepend=values[:1]))])
                )
        rows = np.random.default_rng(0).permutation(sum(map(len, codes)))[:20_000]
        codes, targets = standardise(np.vstack(codes)[rows].astype(float)), np.vstack(targets)[rows]
        return float(cross_val_score(Ridge(), codes, targets, cv=2).mean())
