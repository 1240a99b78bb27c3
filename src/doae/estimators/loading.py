"""From a model file back to its estimator."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.estimators.frames import FrameClassifier, SignalEncoder
from doae.estimators.recording_classifier import RecordingClassifier
from doae.estimators.states import StateFinder
from doae.estimators.tables import RBM, AutoEncoder, StackedClassifier
from doae.model.file import load_model
from doae.model.model import TableModel

ESTIMATORS = (
    FrameClassifier,
    SignalEncoder,
    StateFinder,
    RecordingClassifier,
    AutoEncoder,
    RBM,
    StackedClassifier,
)


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator that `save` or `doae fit` wrote to `path`.

    A file holds no code, so a subclass comes back as the class of doae's that it derives from.
    """
    model = load_model(Path(path))
    by_tag: dict[str, Any] = {cls.saved_as: cls for cls in ESTIMATORS}
    if model.kind not in by_tag:
        raise DoaeError(
            f'{path} holds a model of the unknown kind "{model.kind}". Upgrade doae, or fit and '
            "save the model again."
        )
    estimator = by_tag[model.kind](**model.settings)
    estimator.model_ = model
    if isinstance(model, TableModel):
        estimator.n_features_in_ = len(model.scale.gain)
        if model.columns:
            estimator.feature_names_in_ = np.array(model.columns, dtype=object)
    return estimator
