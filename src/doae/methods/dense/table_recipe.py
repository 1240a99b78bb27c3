"""How a method's recipe becomes one for a table, whose rows have no order in time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.methods.dense.recipes import FAMILY, StackRecipe

ON_ALL_TABLES = {
    "is_for_table": True,
    # A row has no past, so there is no η to learn.
    "order": 1,
    "upper_order": 1,
    "rounds": 1,
    # Dropout regularises the step on labels, in place of the penalties.
    "weight_decay": 0.0,
    "penalised_tuning": False,
    "dropout": 0.1,
    # No rows are held out: the number of epochs follows the table's size, and the rate falls.
    "learning_rate": 5e-3,
    "epochs": None,
    "patience": 0,
}
# Orthonormal filters have weights of about 1 / sqrt(columns), and larger steps blur their
# subspace. So a linear layer's learning rate is this share of that size,
LINEAR_STEP = 0.03
# with narrower tables counted as this wide, which keeps the rate below 0.01.
FEWEST_COLUMNS = 16

# Each method's values, then those for all tables, then its own for tables.
TABLE_RECIPES = {
    name: replace(recipe, **{**ON_ALL_TABLES, **recipe.on_tables})
    for name, recipe in FAMILY.items()
}


def table_recipe(
    method: str, settings: Mapping[str, Any], rows: np.ndarray, has_labels: bool
) -> StackRecipe:
    """The method's recipe for tables, with the user's settings and what `rows` decide.

    >>> recipe = table_recipe("denoising", {"n_components": 8}, np.eye(3), has_labels=True)
    >>> recipe.hidden, recipe.order, recipe.binary
    ((8, 8), 1, True)
    """
    recipe = TABLE_RECIPES[method].with_settings(method, settings)
    given = {name for name, value in settings.items() if value is not None}
    if np.isnan(rows).all():
        raise DoaeError("Every value is missing, so there is nothing to learn.")
    n_columns = rows.shape[1]
    if has_labels and recipe.is_auto_encoder and recipe.pretraining == "both":
        # The classic stack: two layers, which only the labels tune together.
        if "hidden" not in given:
            recipe = replace(recipe, hidden=(recipe.hidden[-1], recipe.hidden[-1]))
        if "pretraining" not in given:
            recipe = replace(recipe, pretraining="layers")
    is_linear = recipe.activation == "linear"
    if is_linear and "learning_rate" not in given:
        rate = LINEAR_STEP / np.sqrt(max(n_columns, FEWEST_COLUMNS))
        recipe = replace(recipe, learning_rate=rate)
    units_are_open = recipe.loss is None and recipe.visible is None
    if units_are_open and recipe.has_trained_layers and not is_linear and _are_probabilities(rows):
        recipe = replace(recipe, visible="binary")
    return recipe.sized_for(n_columns)


def _are_probabilities(rows: np.ndarray) -> bool:
    return bool(np.nanmin(rows) >= 0 and np.nanmax(rows) <= 1)
