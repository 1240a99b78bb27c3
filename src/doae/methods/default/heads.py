"""The default method's two heads, composed with self-training, a smoother and calibration.

Ridge is steady on few labels, and the network is the better on many. Their errors differ, so
their sum is better than either, and teaches both in self-training.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from doae.methods.default.calibration import FOLDS, calibrate, held_out_outputs
from doae.methods.default.delay import Ahead
from doae.methods.default.ridge import context, fit_ridge, fit_ridge_head, penalty_for
from doae.methods.default.rows import Copies, LabelledRows
from doae.methods.default.self_training import Targets, given_targets, needs_guesses, self_train
from doae.methods.default.smoother import fit_smoother
from doae.recordings.splits import Fold, split
from doae.stages.batch import run
from doae.stages.decision import Head
from doae.stages.features import Pool
from doae.stages.layers import Concat, Dense
from doae.stages.stage import Stage

if TYPE_CHECKING:
    from doae.methods.default.network import Network

# What turns each head's scores into its part of the logits. Ridge scores run from 0 to 1.
RIDGE_WEIGHT = 5.0
NETWORK_WEIGHT = 0.75
RIDGE_ALONE_WEIGHT = 10.0
# The network's steps on the labels: one for this many labelled rows, within these bounds.
ROWS_A_STEP = 10
MIN_STEPS = 100
MAX_STEPS = 800
# Its steps in each round of self-training, at most.
ROUND_STEPS = 160
# The share of ridge's weight that goes to rows with a dead signal, so that it leans on no one.
DAMAGED_SHARE = 0.3
# The share that goes to tilted copies, if there are any, before the rest is shared out.
TILTED_SHARE = 0.5


def fit_heads(
    rows: LabelledRows,
    copies: Copies,
    network: "Network | None",
    self_training: bool,
    ahead: Ahead,
    rng: np.random.Generator,
) -> tuple[tuple[Stage, ...], float]:
    """The stages from codes to probabilities, and the confidence below which a frame is unknown.

    `rows` hold the codes. Tilted copies come in only after self-training: they blur postures that
    are a few degrees apart, and from few labels the guesses would then go astray.
    """
    segments = [piece.values for piece in rows.pieces]
    pool = context(segments[0].shape[1], ahead.heads)
    pooled = np.concatenate(run([pool], segments))
    penalty = penalty_for(rows.trust)
    ridge_weight = RIDGE_WEIGHT if network else RIDGE_ALONE_WEIGHT

    def tune(labels: np.ndarray, weights: np.ndarray, tilting: bool = False) -> None:
        if network:
            most = MAX_STEPS if tilting or labels is rows.labels else ROUND_STEPS
            n_steps = np.clip(np.count_nonzero(weights) // ROWS_A_STEP, MIN_STEPS, most)
            network.tune(labels, weights, int(n_steps), tilting)

    def refit(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        ridge = fit_ridge(pooled, labels, rows.thinned(weights), rows.n_classes, penalty)
        logits = ridge_weight * (pooled @ ridge.weights + ridge.bias)
        if network:
            tune(labels, weights)
            logits += NETWORK_WEIGHT * np.concatenate(run(network.stages(), segments))
        return logits

    targets = given = given_targets(rows)
    if self_training and needs_guesses(rows):
        targets = self_train(rows, refit)
    tune(targets.labels, targets.weights, tilting=bool(copies.tilted))

    smooth = fit_smoother(targets.sequence, rows.boundaries, rows.n_classes, ahead.smoother)
    # Only ridge is quick enough to refit for each fold. It also gives the supports, on which
    # confidence mostly rests.
    folds = split(rows.pieces, FOLDS, rng).folds
    fair, scored = _held_out_ridge(rows, pooled, given, folds)
    outputs = fair if targets is given else _held_out_ridge(rows, pooled, targets, folds)[0]
    smooth, threshold = calibrate(smooth, rows, outputs, fair, scored)

    ridge = _final_ridge(rows, copies, pool, pooled, targets)
    branches: list[tuple[Stage, ...]] = [(pool, ridge)]
    if network:
        branches.append(network.stages())
    mixer = _mixer(rows.n_classes, ridge_weight, with_network=network is not None)
    return (Concat(tuple(branches)), mixer, smooth), threshold


def _final_ridge(
    rows: LabelledRows, copies: Copies, pool: Pool, pooled: np.ndarray, targets: Targets
) -> Head:
    """Ridge on the rows and on their copies."""
    weights = rows.thinned(targets.weights)
    used = np.flatnonzero(weights)
    features = [pooled[used]]
    for copy in [copies.damaged, *copies.tilted]:
        features.append(np.concatenate(run([pool], copy))[used])
    shares = [1 - DAMAGED_SHARE, DAMAGED_SHARE]
    if copies.tilted:
        shares = [(1 - TILTED_SHARE) * share for share in shares]
        shares += [TILTED_SHARE / len(copies.tilted)] * len(copies.tilted)
    return fit_ridge_head(
        np.concatenate(features),
        np.tile(targets.labels[used], len(shares)),
        np.outer(shares, weights[used]).ravel(),
        rows.n_classes,
        penalty_for(rows.trust),
    )


def _held_out_ridge(
    rows: LabelledRows, pooled: np.ndarray, targets: Targets, folds: Sequence[Fold]
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge's logits and supports on rows that it did not see, and which of them can be scored."""
    fit = partial(
        fit_ridge_head,
        pooled,
        targets.labels,
        n_classes=rows.n_classes,
        penalty=penalty_for(rows.trust),
    )
    weights = rows.thinned(targets.weights)
    outputs, scored = held_out_outputs(rows, pooled, targets.labels, weights, fit, folds)
    outputs[:, : rows.n_classes] *= RIDGE_ALONE_WEIGHT
    return outputs, scored


def _mixer(n_classes: int, ridge_weight: float, with_network: bool) -> Dense:
    """From ridge's scores and supports and any network's logits, to logits and supports."""
    weights = [[ridge_weight, 0], [0, 1]]
    if with_network:
        weights.append([NETWORK_WEIGHT, 0])
    matrix = np.kron(weights, np.eye(n_classes)).astype(np.float32)
    return Dense(matrix, np.zeros(2 * n_classes, dtype=np.float32))
