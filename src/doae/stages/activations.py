"""Activation functions. All but softmax serve NumPy and JAX arrays alike."""

from typing import Any

import numpy as np


def sigmoid(x: Any) -> Any:
    """The logistic function, by way of tanh, so that it cannot overflow."""
    return 0.5 + 0.5 * x.__array_namespace__().tanh(0.5 * x)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


ACTIVATIONS = {
    "linear": lambda x: x,
    "sigmoid": sigmoid,
    "tanh": lambda x: x.__array_namespace__().tanh(x),
    "relu": lambda x: x.__array_namespace__().where(x > 0, x, 0),
    "softmax": softmax,
}
