"""Trading a class's precision for its recall, by a weight on its odds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.model.model import Model
from doae.stages.decision import Smooth
from doae.stages.layers import Dense


def favoured(model: Model, weights: Mapping[Any, float]) -> Model:
    """The model with each named class's odds multiplied by its weight.

    The weight acts before any smoother. After it, a weight could only lengthen the bouts that
    the smoother had kept, and would find no others.
    """
    if not weights:
        return model
    if not isinstance(model, Model) or not model.labels_frames:
        raise DoaeError("Only a model that labels frames can favour a class. Leave favour out.")
    log_weights = np.zeros(len(model.class_labels), dtype=np.float32)
    for position, weight in checked_weights(weights, model.class_labels).items():
        log_weights[position] = np.log(weight)
    *earlier, last = model.head
    if isinstance(last, Smooth):
        # The smoother's input is each class's score, and then each class's support.
        bias = np.append(log_weights / last.sharpness, np.zeros_like(log_weights))
        shift = Dense(np.eye(len(bias), dtype=np.float32), bias.astype(np.float32))
        return replace(model, head=(*earlier, shift, last))
    assert isinstance(last, Dense) and last.activation == "softmax"
    return replace(model, head=(*earlier, replace(last, bias=last.bias + log_weights)))


def checked_weights(weights: Mapping[Any, float], classes: Sequence[Any]) -> dict[int, float]:
    """By position in `classes`. A class that is a number may be named as text."""
    if not isinstance(weights, Mapping):
        raise DoaeError(f'favour is {weights!r}. Give weights by class, as in {{"stop": 10}}.')
    names = [str(label) for label in classes]
    by_position = {}
    for label, weight in weights.items():
        if str(label) not in names:
            raise DoaeError(
                f'There is no class "{label}" to favour. Choose from {", ".join(names)}.'
            )
        if not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
            raise DoaeError(
                f'The weight of "{label}" is {weight!r}. Give a positive number: above 1 to find '
                "more of the class, or below 1 to find less."
            )
        by_position[names.index(str(label))] = float(weight)
    return by_position
