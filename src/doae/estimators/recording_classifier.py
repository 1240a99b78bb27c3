"""The estimator for recordings that have one label each."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from doae.estimators.base import RecordingEstimator
from doae.io.objects import as_recordings
from doae.methods.default.recording_head import fit_recording_head
from doae.methods.fit import fit_model
from doae.recordings.labels import class_runs, find_classes
from doae.recordings.recording import Recording


class RecordingClassifier(ClassifierMixin, RecordingEstimator):
    """Gives each recording one label. Recordings without a label still train the encoder.

    `X` is as for `FrameClassifier`, or in aeon's layouts: a (case, channel, time) or
    (case, time) array, or a list of (channel, time) arrays of unequal length.

    >>> time = np.arange(60)
    >>> X = np.array([[np.sin(time / speed + phase)] for speed in (1, 5) for phase in range(4)])
    >>> RecordingClassifier(random_state=0).fit(X, [0] * 4 + [1] * 4).predict(X[[0, 7]])
    array([0, 1])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        recordings = _cases(X, y)
        labelled, numbers = _labelled(recordings, find_classes(recordings))
        model = fit_model(recordings, "RecordingClassifier", self.get_params())
        head = fit_recording_head(model.summaries(labelled), numbers, len(model.classes))
        self.model_ = replace(model, head=(head,))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """An (n_recordings, n_classes) array."""
        model = self.fitted()
        return model.head[0](model.summaries(_cases(X, None, len(model.intake.channels))))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy over the labelled recordings."""
        recordings = _cases(X, y, len(self.fitted().intake.channels))
        classes = find_classes(recordings)
        labelled, numbers = _labelled(recordings, classes)
        guesses = self.predict(labelled)
        return float(accuracy_score(classes[numbers], guesses, sample_weight=sample_weight))


def _cases(X: Any, y: Any, width: int | None = None) -> list[Recording]:
    """Recordings, turned round where time is their last axis. `width` is the model's, if known."""
    if isinstance(X, np.ndarray) and (X.ndim == 3 or (X.ndim == 2 and width in (None, 1))):
        X = [case.T for case in X]
    elif isinstance(X, list) and all(isinstance(x, np.ndarray) and x.ndim == 2 for x in X):
        firsts, seconds = {x.shape[0] for x in X}, {x.shape[1] for x in X}
        if len(firsts) == 1 and (len(seconds) > 1 or firsts == {width} != seconds):
            X = [case.T for case in X]
    return as_recordings(X, y)


def _labelled(
    recordings: list[Recording], classes: np.ndarray
) -> tuple[list[Recording], np.ndarray]:
    """The recordings that have a label, and its position in `classes`."""
    labelled, numbers = [], []
    for recording in recordings:
        found = np.setdiff1d(class_runs(recording, classes).values, [-1])
        if len(found) > 1:
            raise recording.error("it has several labels. To label frames, use FrameClassifier.")
        labelled += [recording] * len(found)
        numbers += found.tolist()
    return labelled, np.array(numbers, dtype=int)
