"""From a table and a method's name to a fitted model. A table is a recording with no lags."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from doae.methods.dense.stack import StackLearner
from doae.methods.dense.table_recipe import table_recipe
from doae.methods.dense.weights import decoder_stages
from doae.methods.signals.scaling import fit_table_scale
from doae.model.model import TableModel
from doae.recordings.pieces import Piece
from doae.seeds import make_rng
from doae.stages.base import Dense, Stage
from doae.stages.batch import run

# Training looks at a sample of a table that is larger than this.
MAX_VALUES = 2**28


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
    recipe = table_recipe(method, options, rows, bool(classes))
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


def _read_out(encoder: Sequence[Stage], rows: np.ndarray) -> Dense:
    """The best linear guess at each row from its code, for a decoder that would need the past."""
    codes = np.pad(run(encoder, [rows])[0].astype(np.float64), ((0, 0), (0, 1)), constant_values=1)
    solution = np.linalg.solve(codes.T @ codes + 1e-3 * np.eye(codes.shape[1]), codes.T @ rows)
    return Dense(solution[:-1].astype(np.float32), solution[-1].astype(np.float32))
