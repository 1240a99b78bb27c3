"""Estimators that give something for every frame."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale as standardise

from doae.errors import DoaeError
from doae.estimators import parameters
from doae.estimators.base import MethodEstimator, RecordingEstimator
from doae.faults.alarms import FALSE_ALARMS
from doae.faults.fitting import fault_sample, fit_fault_model
from doae.io.objects import as_recordings
from doae.methods.base import Learned
from doae.methods.delay import allowed_delay, checked_delay
from doae.methods.prepare import Prepared, prepare, require_classes
from doae.methods.settings import Number
from doae.model.channel_check import check_states
from doae.model.model import Model
from doae.model.scale_check import check_scale
from doae.model.stream import Stream
from doae.recordings.body_options import NONE, BodyOptions
from doae.recordings.excerpts import excerpts
from doae.recordings.fingerprint import take_fingerprint
from doae.recordings.labels import (
    class_numbers,
    find_classes,
    label_counts,
    scorable,
    with_background,
)
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.stages.stage import through

# Enough frames for a steady R², and few enough to regress at once.
SCORED_FRAMES = 20_000


class FrameEstimator(RecordingEstimator):
    """What every model of frames can do: encode them, fill their gaps and find faults.

    The last two need the fault model. `fit` only keeps a sample for it, and it is fitted when it
    is first used or saved, so that cross-validation and searches never pay for it.
    """

    _fault_sample: tuple[list[np.ndarray], np.random.Generator] | None = None

    def transform(self, X: Any) -> list[np.ndarray]:
        """An (n_frames, n_components) array for each recording."""
        model = self.fitted()
        return model.encode(check_scale(model, self._recordings(X)))

    def impute(self, X: Any) -> list[np.ndarray]:
        """Each recording's values, with NaN filled from other channels and neighbouring time.

        >>> wave = np.sin(np.arange(400) / 3)
        >>> holed = np.where((np.arange(400) // 20) == 9, np.nan, wave)
        >>> [filled] = SignalEncoder(random_state=0).fit([wave]).impute([holed])
        >>> bool(abs(filled[:, 0] - wave).max() < 0.1)
        True
        """
        model = self.with_fault_model()
        recordings = check_scale(model, self._recordings(X))
        return [model.fault_model.impute(model.intake, recording) for recording in recordings]

    def anomaly_score(self, X: Any) -> list[np.ndarray]:
        """For each frame, how far its oddest channel is from what the others lead one to expect."""
        model = self.with_fault_model()
        recordings = self._recordings(X)
        check_states(model, recordings)
        return [x.score.astype(float) for x in model.fault_model.scores(model.intake, recordings)]

    def alarms(self, X: Any, false_alarms: float = FALSE_ALARMS) -> list[pd.DataFrame]:
        """For each recording: file, time, score, alarm, and the channel to blame.

        `false_alarms` is the share of held-out training frames that would raise an alarm.
        """
        model = self.with_fault_model()
        recordings = self._recordings(X)
        check_states(model, recordings)
        found = model.alarms(recordings, false_alarms)
        return [pd.concat(map(pd.DataFrame, x.frames()), ignore_index=True) for x in found]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to the file `path`, for `doae.load` and for the commands."""
        self.with_fault_model()
        super().save(path)

    def with_fault_model(self) -> Model:
        """The fitted model, with its fault model fitted too."""
        if self._fault_sample is not None:
            segments, rng = self._fault_sample
            # With a copy of the generator, an interrupted attempt changes nothing.
            fault_model = fit_fault_model(segments, deepcopy(rng))
            self.model_ = replace(self.model_, cross_channel=fault_model)
            self._fault_sample = None
        return self.fitted()

    def __getstate__(self) -> Any:
        """A pickle holds the fault model, and none of the training data."""
        if self._fault_sample is not None:
            self.with_fault_model()
        return super().__getstate__()

    def _keep(self, prepared: Prepared, learned: Learned) -> Self:
        rng = make_rng(self.random_state)
        self._fault_sample = fault_sample(prepared.pieces, rng), rng
        model = prepared.model(learned, self.saved_as, self.settings())
        fingerprint = take_fingerprint(prepared.intake, prepared.recordings)
        self.model_ = replace(model, fingerprint=fingerprint)
        return self


class FramePredictor(FrameEstimator):
    """What a model can do that gives each frame a class or a state."""

    @property
    def classes_(self) -> np.ndarray:
        return self.fitted().classes

    @property
    def min_confidence_(self) -> float:
        return self.fitted().min_confidence

    @property
    def delay_(self) -> float:
        return self.fitted().delay

    def predict_proba(self, X: Any) -> list[np.ndarray]:
        """An (n_frames, n_classes) array for each recording."""
        model = self.fitted()
        return model.probabilities(check_scale(model, self._recordings(X)))

    def predict(self, X: Any) -> list[np.ndarray]:
        """The likeliest class of every frame. `doae.label_frames` can also say unknown."""
        model = self.fitted()
        classes = model.classes
        return [classes[x] for x in model.likeliest(check_scale(model, self._recordings(X)))]

    def stream(self, channels: Sequence[Any] | None = None, rate: float | None = None) -> Stream:
        """An object that is fed frames, and gives the labels of `predict` after `delay_` seconds.

        `channels` names the columns of the arrays that will be fed, and `rate` is theirs. Both
        are by default the model's.
        """
        return Stream(self.fitted(), channels, rate)


@parameters.describe_settings()
@dataclass(eq=False, repr=False, kw_only=True)
class FrameClassifier(FramePredictor, MethodEstimator):
    """Labels every frame, having learned from labelled and unlabelled frames alike.

    `X` is a list of recordings, arrays (n_frames, n_channels) or DataFrames, or one of them, or
    a path. `y`, if given, has labels for each. Results are lists, with an array a recording.

    Parameters
    ----------
    method : str, default="default"
        "default", "paper", or another of those in docs/family.md.
    background : optional
        The class of unlabelled frames in recordings that have some labels.
    max_delay : float, optional
        The seconds that a label may look ahead; by default, what accuracy needs.
    random_state : int, optional
        The same seed gives the same model.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `predict_proba`.
    min_confidence_ : float
        The probability below which `doae.label_frames` and the commands call a frame unknown.
    delay_ : float
        The seconds that must follow a frame before it is labelled; frames, without a rate.
    signals_ : DataFrame
        Each signal's focus, memory, relevance and verdict.
    ranking_ : list of str
        The signals' names, the most needed first.
    history_ : tuple of Phase
        The costs, α and η of each phase of gradient descent, if the method has any.
    model_ : Model
        The fitted stages.

    Examples
    --------
    >>> time = np.arange(400)
    >>> slow, fast = np.sin(time / 9), np.sin(time / 2)
    >>> model = FrameClassifier(random_state=0)
    >>> model = model.fit([Recording(slow, labels="slow"), Recording(fast, labels="fast")])
    >>> model.predict([fast[50:250]])[0][:2]
    array(['fast', 'fast'], dtype=object)
    """

    saved_as = "FrameClassifier"

    background: Any = None
    max_delay: float | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the recordings `X`, and from their own labels or else those in `y`.

        For each recording, `y` has a label a frame (None where unlabelled), one label, or None.
        """
        learner = self.learner()
        max_delay = checked_delay(self.max_delay)
        recordings = with_background(as_recordings(X, y), self.background)
        classes = require_classes(recordings)
        prepared = prepare(recordings, classes, learner, self.random_state, self._body_options())
        learned = learner.fit_classifier(prepared.data, allowed_delay(max_delay, prepared))
        return self._keep(prepared, learned)

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy over the labelled frames, but for those whose labels a model made."""
        recordings = with_background(self._recordings(X, y), self.background)
        recordings = [scorable(recording) for recording in recordings]
        if not len(find_classes(recordings)):
            raise DoaeError("No frame has a label to score against. Give labels or y.")
        model = self.fitted()
        guesses = model.likeliest(check_scale(model, recordings))
        right = sum(
            np.count_nonzero(class_numbers(recording, model.classes) == guess)
            for recording, guess in zip(recordings, guesses, strict=True)
        )
        return right / sum(label_counts(recording).total() for recording in recordings)


@parameters.describe_settings()
@dataclass(eq=False, repr=False, kw_only=True)
class SignalEncoder(FrameEstimator, MethodEstimator):
    """Learns a compact code for every frame, without labels.

    It takes the same `X` as `FrameClassifier`.

    Parameters
    ----------
    method : str, default="default"
        "default", "paper", or another of those in docs/family.md.
    random_state : int, optional
        The same seed gives the same model.

    Attributes
    ----------
    signals_ : DataFrame
        Each signal's focus, memory and verdict. Its relevance is NaN, for want of labels.
    ranking_ : list of str
        The signals' names, the most needed first.
    history_ : tuple of Phase
        The costs, α and η of each phase of gradient descent, if the method has any.
    model_ : Model
        The fitted stages.

    Examples
    --------
    >>> wave = np.sin(np.arange(400) / 3)
    >>> SignalEncoder(n_components=8, random_state=0).fit([wave]).transform([wave])[0].shape
    (400, 8)
    """

    saved_as = "SignalEncoder"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn a code from the recordings `X`. Their labels and `y` are ignored."""
        learner = self.learner()
        prepared = prepare(
            as_recordings(X), np.array([]), learner, self.random_state, self._body_options()
        )
        return self._keep(prepared, learner.fit_encoder(prepared.data, with_context=True))

    def fit_transform(self, X: Any, y: Any = None) -> list[np.ndarray]:
        """`fit` and then `transform`, on the same recordings."""
        recordings = as_recordings(X)
        return self.fit(recordings).transform(recordings)

    def _body_options(self) -> BodyOptions:
        options = super()._body_options()
        # Its continuations are to be recordings like those given, and not postures.
        if self.method == "crbm" and options.points is None:
            return replace(options, points=NONE)
        return options

    def generate(self, X: Any, n_frames: int, random_state: int | None = None) -> list[Recording]:
        """How each recording might go on, in the model's signals and rate. Needs method="crbm".

        `n_frames` are made for each recording in `X`. `random_state` is by default the model's.
        """
        model = self.fitted()
        if model.generator is None:
            raise DoaeError('Only the method "crbm" continues recordings. Fit with that.')
        rng = self._rng(random_state)
        count = Number(1, 10**6).checked("n_frames", n_frames)
        sequels = []
        for recording in self._recordings(X):
            past = through(model.scaling, model.intake.segments(recording)[-1].values)
            values = model.scale.undo(model.generator.after(past, count, rng))
            sequels.append(Recording(values, model.prepared.signals, model.intake.rate))
        return sequels

    def score(self, X: Any, y: Any = None) -> float:
        """How much the code keeps: R² of reading the signals and their step sizes from it."""
        model = self.fitted()
        recordings = list(excerpts(self._recordings(X), 0).values())
        codes = []
        targets = []
        for recording, code in zip(recordings, model.encode(recordings), strict=True):
            for segment in model.intake.segments(recording):
                values = through(model.scaling, segment.values)
                step_sizes = abs(np.diff(values, axis=0, prepend=values[:1]))
                codes.append(code[segment.frames])
                targets.append(np.hstack([values, step_sizes]))
        rows = np.random.default_rng(0).permutation(sum(map(len, codes)))[:SCORED_FRAMES]
        features = standardise(np.vstack(codes)[rows].astype(float))
        return float(cross_val_score(Ridge(), features, np.vstack(targets)[rows], cv=2).mean())
