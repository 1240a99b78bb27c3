"""The settings that a user may change, and the values that each takes."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from doae.errors import DoaeError

MAX_LAYERS = 8


def _refusal(name: str, value: Any, remedy: str) -> DoaeError:
    return DoaeError(f'The setting "{name}" is {value!r}. {remedy}.')


@dataclass(frozen=True)
class Number:
    """Whole if `low` is an int."""

    low: float
    high: float

    def checked(self, name: str, value: Any) -> Any:
        whole = isinstance(self.low, int)
        if isinstance(value, Integral if whole else Real) and self.low <= float(value) <= self.high:
            return type(self.low)(float(value))
        word = "whole number" if whole else "number"
        raise _refusal(name, value, f"Give a {word} from {self.low:g} to {self.high:g}")


class Widths(Number):
    def checked(self, name: str, value: Any) -> tuple[int, ...]:
        entries = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
        if not 0 < len(entries) <= MAX_LAYERS:
            raise _refusal(name, value, f"Give the widths of 1 to {MAX_LAYERS} layers")
        return tuple(Number.checked(self, name, entry) for entry in entries)


class Flag:
    def checked(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise _refusal(name, value, "Give true or false")
        return bool(value)


class Choice:
    def __init__(self, *words: str) -> None:
        self.words = words

    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.words:
            raise _refusal(name, value, f"Choose from: {', '.join(self.words)}")
        return str(value)


Rules = dict[str, Number | Flag | Choice]

BANK: Rules = {
    "n_components": Number(1, 256),
    "learn_filters": Flag(),
    "learn_alpha": Flag(),
    "learn_eta": Flag(),
    "self_training": Flag(),
}
STACK: Rules = {
    "n_components": Number(1, 8192),
    "order": Number(1, 128),
    "fine_tune": Flag(),
    "join_input": Flag(),
    "dropout": Number(0.0, 0.95),
    "input_dropout": Number(0.0, 0.95),
    "weight_decay": Number(0.0, 1e3),
    "learning_rate": Number(1e-8, 1e3),
    "batch_size": Number(1, 8192),
    "epochs": Number(1, 10_000),
    "patience": Number(0, 10_000),
}
LAYERS: Rules = STACK | {
    "hidden": Widths(1, 8192),
    "upper_order": Number(1, 32),
    "sparsity_target": Number(1e-4, 0.9999),
    "sparsity_weight": Number(0.0, 1e3),
    "corruption": Number(0.0, 10),
}
AUTO_ENCODER: Rules = LAYERS | {
    "pretraining": Choice("both", "layers", "whole", "none"),
    "activation": Choice("sigmoid", "tanh", "relu", "linear"),
    "loss": Choice("squared", "cross_entropy"),
    "tied": Flag(),
    "l1_weight": Number(0.0, 1e3),
    "contraction": Number(0.0, 1e3),
    "noise": Choice("masking", "gaussian", "salt_and_pepper"),
    "hidden_noise": Number(0.0, 10),
    "walkback": Number(0, 16),
    "learn_alpha": Flag(),
    "gamma": Number(1e-6, 1e6),
    "gamma_decay": Flag(),
    "warm_up": Number(0, 10_000),
    "rounds": Number(1, 20),
    "all_rounds": Flag(),
    "keep_weights": Flag(),
    "autoregressive": Flag(),
}
BOLTZMANN: Rules = LAYERS | {
    "pretraining": Choice("layers", "none"),
    "visible": Choice("binary", "gaussian"),
    "visible_deviation": Number(0.01, 10),
    "gibbs_steps": Number(1, 32),
    "persistent": Flag(),
}
