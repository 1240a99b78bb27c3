"""From a model file back to its estimator."""

from os import PathLike
from pathlib import Path
from typing import Any

from doae.estimators.frames import FrameClassifier, SignalEncoder
from doae.estimators.whole import RecordingClassifier
from doae.network.model_file import load_model

KINDS = {
    "FrameClassifier": FrameClassifier,
    "SignalEncoder": SignalEncoder,
    "RecordingClassifier": RecordingClassifier,
}


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator that `save` or `doae fit` wrote to `path`."""
    model = load_model(Path(path))
    estimator = KINDS[model.kind](**model.settings)
    estimator.model_ = model
    return estimator
