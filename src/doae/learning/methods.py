"""Every method, as a named set of settings."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from doae.errors import DoaeError


@dataclass(frozen=True)
class StackRecipe:
    """Dense sigmoid layers trained by gradient descent, as in the paper."""

    hidden: tuple[int, ...] = (100, 100)
    order: int = 5
    upper_order: int = 5
    learn_alpha: bool = True
    gamma: float = 0.1
    gamma_decay: bool = True
    warm_up: int = 5
    rounds: int = 4
    keep_weights: bool = False
    autoregressive: bool = False
    weight_decay: float = 1e-4
    sparsity_target: float = 0.3
    sparsity_weight: float = 0.01
    corruption: float = 0.0
    learning_rate: float = 2e-3
    batch_size: int = 128
    epochs: int = 20
    patience: int = 5


@dataclass(frozen=True)
class BankRecipe:
    """Many small linear auto-encoders, pooled over time, under a ridge head."""

    n_components: int = 64
    learn_filters: bool = True
    learn_alpha: bool = True
    learn_eta: bool = True
    self_training: bool = True


Recipe = StackRecipe | BankRecipe

_PLAIN = StackRecipe(upper_order=1, learn_alpha=False, rounds=1)
METHODS: dict[str, Recipe] = {
    "default": BankRecipe(),
    "paper": StackRecipe(),
    "sparse": _PLAIN,
    "denoising": replace(_PLAIN, corruption=0.25, sparsity_weight=0.0),
}

# The least and the most that each number may be.
LIMITS: dict[str, tuple[float, float]] = {
    "hidden": (1, 4096),
    "order": (1, 128),
    "upper_order": (1, 32),
    "gamma": (1e-6, 1e6),
    "warm_up": (0, 10_000),
    "rounds": (1, 20),
    "weight_decay": (0, 1e3),
    "sparsity_target": (1e-4, 0.9999),
    "sparsity_weight": (0, 1e3),
    "corruption": (0, 0.99),
    "learning_rate": (1e-8, 10),
    "batch_size": (1, 8192),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "n_components": (1, 256),
}


def make_recipe(method: str, settings: Mapping[str, Any]) -> Recipe:
    """The method's recipe with `settings` applied; None leaves a setting as it is."""
    if method not in METHODS:
        raise DoaeError(f'There is no method "{method}". Choose from: {", ".join(METHODS)}.')
    recipe = METHODS[method]
    known = [field.name for field in fields(recipe)]
    changes = {}
    for name, value in settings.items():
        if value is None:
            continue
        if name not in known:
            raise DoaeError(
                f'The method "{method}" has no setting "{name}". Choose from: {", ".join(known)}.'
            )
        changes[name] = _checked(name, value, getattr(recipe, name))
    return replace(recipe, **changes)


def _checked(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, tuple):
        entries = list(value) if isinstance(value, list | tuple) and value else [value]
        return tuple(_checked(name, entry, default[0]) for entry in entries)
    if isinstance(default, bool):
        if not isinstance(value, bool | np.bool_):
            raise DoaeError(f'The setting "{name}" is {value!r}. Give true or false.')
        return bool(value)
    low, high = LIMITS[name]
    kind, word = (Integral, "whole number") if isinstance(default, int) else (Real, "number")
    if not isinstance(value, kind) or not low <= float(value) <= high:
        raise DoaeError(f'The setting "{name}" is {value!r}. Give a {word} from {low} to {high}.')
    return type(default)(float(value))
