"""The methods' settings as the estimators' parameters, in groups.

Only their names and types are repeated here, so that editors and scikit-learn see a signature.
Each is declared in a recipe, and None takes the method's own value.
"""

import inspect
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from doae.methods.settings import Recipe, Setting
from doae.methods.table import METHODS

Class = TypeVar("Class", bound=type[Any])

ATTRIBUTES_HEADING = "\n\nAttributes\n"
DOCSTRING_WIDTH = 88  # Fits a terminal's `help`.
# The values and help of the parameters that every estimator of recordings has.
BODY_PARAMETERS = {
    "points": (
        '"all", "none" or list of str, optional',
        "Which named points are prepared as a body's. By default, their distances decide.",
    ),
    "up": (
        '{"x", "y", "z", "-x", "-y", "-z"}, optional',
        "Which way is up for points in 3-D. By default, the data decides.",
    ),
    "keep_place": (
        "bool, default=False",
        "Also learn from where a body is and which way it faces, as in a maze.",
    ),
    "any_orientation": (
        "bool, default=False",
        "Ignore how inertial sensors are turned, as on a collar or in a pocket.",
    ),
    "inertial": (
        '"none" or list of list of str, optional',
        "Each worn device's axes in threes, the accelerometer first. By default, names decide.",
    ),
}


def describe_settings(recipes: Mapping[str, Recipe] = METHODS) -> Callable[[Class], Class]:
    """A class decorator that ends the docstring's Parameters with each setting's declared help.

    `recipes` are those of the estimator's methods, by name; by default, all for recordings.
    """

    def decorate(cls: Class) -> Class:
        entries = [_entry(parameter.name, recipes) for parameter in fields(cls)]
        head, heading, rest = inspect.cleandoc(cls.__doc__ or "").partition(ATTRIBUTES_HEADING)
        cls.__doc__ = head + "".join(entries) + heading + rest
        return cls

    return decorate


def _entry(name: str, recipes: Mapping[str, Recipe]) -> str:
    """A parameter's lines in NumPy's docstring format, or nothing if it is not a setting."""
    if name in BODY_PARAMETERS:
        values, text = BODY_PARAMETERS[name]
        return f"\n{name} : {values}\n    {text}"
    methods_of: dict[Setting, list[str]] = defaultdict(list)
    for method, recipe in recipes.items():
        if declared := recipe.settings.get(name):
            methods_of[declared].append(method)
    if not methods_of:
        return ""
    values = " or ".join(dict.fromkeys(str(declared.values) for declared in methods_of))
    lines = [f"{name} : {values}, optional"]
    for declared, methods in methods_of.items():
        text = declared.help
        if len(methods) < len(recipes):
            text += f" Methods: {', '.join(methods)}."
        lines.append(textwrap.indent(textwrap.fill(text, DOCSTRING_WIDTH), "    "))
    return "\n" + "\n".join(lines)


@dataclass(eq=False, repr=False, kw_only=True)
class MethodParameters:
    method: str = "default"
    n_components: int | None = None
    hidden: tuple[int, ...] | None = None
    pretraining: str | None = None
    weight_decay: float | None = None
    sparsity_target: float | None = None
    sparsity_weight: float | None = None
    corruption: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    patience: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class AutoEncoderParameters:
    activation: str | None = None
    tied: bool | None = None
    l1_weight: float | None = None
    contraction: float | None = None
    noise: str | None = None
    hidden_noise: float | None = None
    walkback: int | None = None
    learn_alpha: bool | None = None
    gamma: float | None = None
    warm_up: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class BoltzmannParameters:
    visible_deviation: float | None = None
    gibbs_steps: int | None = None
    persistent: bool | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class LabelParameters:
    fine_tune: bool | None = None
    join_input: bool | None = None
    dropout: float | None = None
    input_dropout: float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class TimeParameters:
    order: int | None = None
    upper_order: int | None = None
    gamma_decay: bool | None = None
    rounds: int | None = None
    all_rounds: bool | None = None
    keep_weights: bool | None = None
    autoregressive: bool | None = None
    pretrain: bool | None = None
    quick: bool | None = None
    learn_eta: bool | None = None
    self_training: bool | None = None
