"""From a table and a method's name to a fitted model. A table is a recording with no lags."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from doae.methods.dense.stack import StackLearner
from doae.methods.dense.table_recipe import table_recipe
from doae.methods.dense.weights import decoder_stages
from doae.methods.signals.scaling import fit_table_scale
from doae.methods.table import only_settings
from doae.model.model import TableModel
from doae.recordings.pieces import Piece
from doae.seeds import make_rng
from doae.stages.batch import run
from doae.stages.layers import Dense
from doae.stages.stage import Stage

# A table is sampled if it, or a layer's codes for it, would have more values than this: 1 GB.
MAX_VALUES = 2**28
# Keeps the linear decoder's equations solvable when hidden units are constant or alike.
DECODER_RIDGE = 1e-3


def fit_table(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[Any],
    kind: str,
    method: str,
    parameters: Mapping[str, Any],
) -> TableModel:
    """`labels` are positions in `classes`, negative where unlabelled.

    `kind` and `parameters` are the estimator's, and are kept for its model file.
    """
    rng = make_rng(parameters["random_state"])
    recipe = table_recipe(method, only_settings(parameters), rows, has_labels=bool(classes))
    scale = fit_table_scale(rows, recipe.binary, recipe.keeps_units)
    max_rows = MAX_VALUES // max(rows.shape[1], *recipe.hidden)
    # Validation takes blocks of rows, so their order must mean nothing, unless it is time.
    if recipe.order == 1 and (recipe.patience or len(rows) > max_rows):
        chosen = _shuffled_sample(labels, max_rows, rng)
        rows, labels = rows[chosen], labels[chosen]
    [scaled] = run([scale], [rows])
    observed = ~np.isnan(rows)
    masks = None if observed.all() else [observed]
    stack = StackLearner(recipe, [Piece(scaled, labels, None, 0)], masks, len(classes), rng).fit()
    if classes:
        decoder = ()
    elif recipe.order > 1:
        decoder = (_linear_decoder(stack.encoder, scaled),)
    else:
        decoder = decoder_stages(recipe, stack.layers)
    return TableModel(
        kind=kind,
        settings=dict(parameters),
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


def _shuffled_sample(labels: np.ndarray, max_rows: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `max_rows` rows' positions, in random order. Labelled rows are the last to be left out.

    >>> sorted(_shuffled_sample(np.array([-1, 0, -1, 1]), 2, np.random.default_rng(0)).tolist())
    [1, 3]
    """
    shuffled = rng.permutation(len(labels))
    labelled_first = np.argsort(labels[shuffled] < 0, kind="stable")
    return shuffled[np.sort(labelled_first[:max_rows])]


def _linear_decoder(encoder: Sequence[Stage], rows: np.ndarray) -> Dense:
    """The best linear guess at each row from its code, for a decoder that would need the past."""
    [codes] = run(encoder, [rows])
    design = np.column_stack([codes, np.ones(len(codes))])
    gram = design.T @ design + DECODER_RIDGE * np.eye(design.shape[1])
    solution = np.linalg.solve(gram, design.T @ rows).astype(np.float32)
    return Dense(solution[:-1], solution[-1])
