"""The estimator for recordings that have one label each."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from doae.estimators import parameters
from doae.estimators.base import MethodEstimator
from doae.io.objects import as_recordings
from doae.methods.default.recording_head import fit_recording_head
from doae.methods.prepare import prepare, require_classes
from doae.model.orientation_check import new_gravity
from doae.recordings.labels import class_runs, find_classes
from doae.recordings.recording import Recording

log = logging.getLogger("doae")


@parameters.describe_settings()
class RecordingClassifier(ClassifierMixin, MethodEstimator):
    """Gives each recording one label. Recordings without a label still train the encoder.

    `X` is as for `FrameClassifier`, or in aeon's layouts: a (case, channel, time) or
    (case, time) array, or a list of (channel, time) arrays of unequal length.

    Parameters
    ----------
    method : str, default="default"
        "default", "paper", or another of those in docs/family.md.
    random_state : int, optional
        The same seed gives the same model.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `predict_proba`.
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
    >>> time = np.arange(60)
    >>> X = np.array([[np.sin(time / speed + phase)] for speed in (1, 5) for phase in range(4)])
    >>> RecordingClassifier(random_state=0).fit(X, [0] * 4 + [1] * 4).predict(X[[0, 7]])
    array([0, 1])
    """

    saved_as = "RecordingClassifier"

    @property
    def classes_(self) -> np.ndarray:
        return self.fitted().classes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the recordings `X`, and from their own labels or else one each in `y`."""
        learner = self.learner()
        recordings = _cases(X, y)
        classes = require_classes(recordings)
        labelled, numbers = _labelled(recordings, classes)
        prepared = prepare(recordings, classes, learner, self.random_state, self._body_options())
        learned = learner.fit_encoder(prepared.data, with_context=False)
        model = prepared.model(learned, self.saved_as, self.settings())
        head = fit_recording_head(model.summaries(labelled), numbers, len(classes))
        self.model_ = replace(model, head=(head,), labels_recordings=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """An (n_recordings, n_classes) array."""
        model = self.fitted()
        recordings = _cases(X, None, model.intake.channels)
        for oddity in new_gravity(model, recordings):
            log.warning("%s", oddity.remark(recordings))
        return model.recording_probabilities(recordings)

    def predict(self, X: Any) -> np.ndarray:
        """Each recording's likeliest class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy over the labelled recordings, each of which may have a `sample_weight`."""
        recordings = _cases(X, y, self.fitted().intake.channels)
        classes = find_classes(recordings)
        labelled, numbers = _labelled(recordings, classes)
        guesses = self.predict(labelled)
        return float(accuracy_score(classes[numbers], guesses, sample_weight=sample_weight))


def _cases(X: Any, y: Any, channels: Sequence[str] = ()) -> list[Recording]:
    """`channels` are the model's, if there is one yet."""
    if _has_time_last(X, len(channels) or None):
        X = [case.T for case in X]
    return as_recordings(X, y, channels)


def _has_time_last(X: Any, n_channels: int | None) -> bool:
    """Whether `X` is in one of aeon's layouts."""
    if isinstance(X, np.ndarray):
        return X.ndim == 3 or (X.ndim == 2 and n_channels in (None, 1))
    if not isinstance(X, list) or not all(isinstance(x, np.ndarray) and x.ndim == 2 for x in X):
        return False
    heights = {case.shape[0] for case in X}
    widths = {case.shape[1] for case in X}
    if len(heights) != 1:
        return False
    # Only time differs in length between cases. Failing that, the model knows its channels.
    return len(widths) > 1 or (heights == {n_channels} and widths != {n_channels})


def _labelled(
    recordings: list[Recording], classes: np.ndarray
) -> tuple[list[Recording], np.ndarray]:
    """The recordings that have a label, and its position in `classes`."""
    labelled = []
    numbers = []
    for recording in recordings:
        found = np.setdiff1d(class_runs(recording, classes).values, [-1])
        if len(found) > 1:
            raise recording.error("it has several labels. To label frames, use FrameClassifier.")
        if len(found) == 1:
            labelled.append(recording)
            numbers.append(found[0])
    return labelled, np.array(numbers, dtype=int)
