"""Every method, by name."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from doae.errors import DoaeError
from doae.methods.default.recipe import BankRecipe
from doae.methods.dense.recipes import FAMILY, StackRecipe
from doae.methods.settings import Setting


class Method(NamedTuple):
    recipe: BankRecipe | StackRecipe

    @property
    def settings(self) -> dict[str, Setting]:
        return self.recipe.settings


METHODS: dict[str, Method] = {
    "default": Method(BankRecipe()),
    **{name: Method(recipe) for name, recipe in FAMILY.items()},
}
SETTING_NAMES = frozenset(name for method in METHODS.values() for name in method.recipe.declared())


def find_method(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise DoaeError(f'There is no method "{name}". Choose from: {", ".join(METHODS)}.')
    return METHODS[name]


def make_recipe(method: str, settings: Mapping[str, Any]) -> BankRecipe | StackRecipe:
    """The method's recipe for recordings, with `settings` applied; None changes nothing."""
    return find_method(method).recipe.with_settings(method, settings)


def only_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an estimator's parameters that are some method's settings."""
    return {name: value for name, value in parameters.items() if name in SETTING_NAMES}
