"""From a table and a method's name to a fitted model. A table is a recording with no lags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.methods.dense.stack import StackLearner
from doae.methods.dense.weights import decoder_stages
from doae.methods.fit import make_rng
from doae.methods.signals.scaling import fit_table_scale
from doae.methods.table import StackRecipe, make_recipe
from doae.model.model import TableModel
from doae.recordings.chunks import Piece
from doae.stages.base import Dense, Stage
from doae.stages.batch import run

# Training looks at a sample of a table that is larger than this.
MAX_VALUES = 2**28
LINEAR_STEP = 0.03


def fit_table(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[Any],
    kind: str,
    method: str,
    settings: Mapping[str, Any],
) -> TableModel:
    """`labels` are positions in `classes`, negative where unlabelled; `kind` is the estimator."""
    options = {name: value for name, value in settings.items() if name != "method"}
    rng = make_rng(options.pop("random_state"))
    recipe = make_recipe(method, options, for_table=True)
    assert isinstance(recipe, StackRecipe)
    if classes and recipe.pretraining == "both" and not recipe.is_factor_model:
        # The classic stack: two layers, which only the labels tune together.
        recipe = replace(
            recipe,
            hidden=recipe.hidden[-1:] * 2 if options["hidden"] is None else recipe.hidden,
            pretraining=options["pretraining"] or "layers",
        )
    if recipe.activation == "linear" and options["learning_rate"] is None:
        # Orthonormal filters have weights of this order, and larger steps blur their subspace.
        recipe = replace(recipe, learning_rate=LINEAR_STEP / np.sqrt(max(rows.shape[1], 16)))
    recipe = _with_visible_units(recipe, rows).sized_for(rows.shape[1])
    scale = fit_table_scale(rows, recipe.binary, recipe.keeps_units)
    most = MAX_VALUES // max(rows.shape[1], *recipe.hidden)
    if recipe.order == 1 and (recipe.patience or len(rows) > most):
        # Validation takes blocks of rows, so their order must mean nothing.
        order = rng.permutation(len(rows))
        order = order[np.isin(order, order[np.argsort(labels[order] < 0, kind="stable")[:most]])]
        rows, labels = rows[order], labels[order]
    [scaled], observed = run([scale], [rows]), ~np.isnan(rows)
    masks = None if observed.all() else [observed]
    stack = StackLearner(recipe, [Piece(scaled, labels, None, 0)], masks, len(classes), rng).fit()
    if classes:
        decoder = ()
    elif recipe.order > 1:
        decoder = (_read_out(stack.encoder, scaled),)
    else:
        decoder = decoder_stages(recipe, stack.layers)
    return TableModel(
        kind=kind,
        settings=dict(settings),
        columns=None,
        scale=scale,
        encoder=stack.encoder,
        n_components=recipe.hidden[-1],
        decoder=decoder,
        generator=None if classes else stack.generator,
        focus=stack.focus,
        history=stack.history,
        head=stack.head,
        class_labels=tuple(classes),
    )


def _with_visible_units(recipe: StackRecipe, rows: np.ndarray) -> StackRecipe:
    """Unless a setting says otherwise, values that all lie from 0 to 1 are probabilities."""
    if np.isnan(rows).all():
        raise DoaeError("Every value is missing, so there is nothing to learn.")
    if recipe.loss or recipe.visible or recipe.is_factor_model or recipe.activation == "linear":
        return recipe
    return replace(
        recipe, visible="binary" if 0 <= np.nanmin(rows) <= np.nanmax(rows) <= 1 else None
    )


def _read_out(encoder: Sequence[Stage], rows: np.ndarray) -> Dense:
    """The best linear guess at each row from its code, for a decoder that would need the past."""
    codes = np.pad(run(encoder, [rows])[0].astype(np.float64), ((0, 0), (0, 1)), constant_values=1)
    solution = np.linalg.solve(codes.T @ codes + 1e-3 * np.eye(codes.shape[1]), codes.T @ rows)
    return Dense(solution[:-1].astype(np.float32), solution[-1].astype(np.float32))
