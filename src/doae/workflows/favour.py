"""`--favour`, for a fitted estimator."""

from collections.abc import Mapping
from copy import copy
from typing import Any, TypeVar

from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier, FramePredictor
from doae.estimators.states import StateFinder
from doae.model.favour import favoured

Predictor = TypeVar("Predictor", bound=FramePredictor)


def favour(estimator: Predictor, weights: Mapping[Any, float]) -> Predictor:
    """A fitted copy that finds more of the classes with a weight above 1, and less of those below.

    `weights` multiply each class's odds, as in {"stop": 10}. The copy predicts, streams, exports
    and saves with them. `doae.evaluate(..., favour=weights)` shows the trade on held-out data.

    `estimator` is a fitted `FrameClassifier` or `StateFinder`, and is left as it is.
    """
    require(estimator, FrameClassifier, StateFinder)
    result = copy(estimator)
    result.model_ = favoured(estimator.fitted(), weights)
    return result
