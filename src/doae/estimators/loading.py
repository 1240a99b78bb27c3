"""From a model file back to its estimator."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from doae.estimators.frames import FrameClassifier, SignalEncoder
from doae.estimators.recording_classifier import RecordingClassifier
from doae.estimators.tables import RBM, AutoEncoder, StackedClassifier
from doae.model.file import load_model
from doae.model.model import TableModel

KINDS = {
    "FrameClassifier": FrameClassifier,
    "SignalEncoder": SignalEncoder,
    "RecordingClassifier": RecordingClassifier,
    "AutoEncoder": AutoEncoder,
    "RBM": RBM,
    "StackedClassifier": StackedClassifier,
}


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator that `save` or `doae fit` wrote to `path`."""
    model = load_model(Path(path))
    estimator = KINDS[model.kind](**model.settings)
    estimator.model_ = model
    if isinstance(model, TableModel):
        estimator.n_features_in_ = len(model.scale.gain)
        if model.columns:
            estimator.feature_names_in_ = np.array(model.columns, dtype=object)
    return estimator
