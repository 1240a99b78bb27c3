"""Every method, as a named recipe."""

from collections.abc import Mapping
from typing import Any

from doae.errors import DoaeError
from doae.methods.default.recipe import DefaultRecipe
from doae.methods.dense.recipes import FAMILY, StackRecipe

METHODS: dict[str, DefaultRecipe | StackRecipe] = {"default": DefaultRecipe(), **FAMILY}
SETTING_NAMES = frozenset(name for recipe in METHODS.values() for name in recipe.declared())


def find_method(name: str) -> DefaultRecipe | StackRecipe:
    if not isinstance(name, str) or name not in METHODS:
        raise DoaeError(f'There is no method "{name}". Choose from: {", ".join(METHODS)}.')
    return METHODS[name]


def make_recipe(method: str, settings: Mapping[str, Any]) -> DefaultRecipe | StackRecipe:
    """The method's recipe for recordings, with `settings` applied; None changes nothing."""
    return find_method(method).with_settings(method, settings)


def only_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an estimator's parameters that are some method's settings."""
    return {name: value for name, value in parameters.items() if name in SETTING_NAMES}
