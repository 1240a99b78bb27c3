"""The temporal network in JAX, and its cost on a batch of crops."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from doae.methods.training.loop import Batch, Losses, stored

# Five layers of three taps see 63 rows, which is several typical runs.
DILATIONS = (1, 2, 4, 8, 16)
CROP_ROWS = 64
# The share of crops whose end is swapped for another crop's. The network then cannot count on
# the order in which a study had its classes follow each other.
SPLICED = 0.5
# The share of crops in which a signal is dead.
DAMAGED = 0.3
# The share in which the sensors are tilted, once that has begun.
TILTED = 0.6
# Pre-training hides this share of the rows, in stretches of this many.
HIDDEN = 0.4
HIDDEN_ROWS = 4
DROPOUT = 0.1
WEIGHT_DECAY = 1e-4
# Labels are not exact at the edges of runs, and guessed ones are not anywhere.
LABEL_SMOOTHING = 0.05
# The last three columns of a row of the pack.
PRESENT, TARGET, ROW_WEIGHT = -3, -2, -1

Layer = tuple[Any, Any]
"""Weights and biases."""


class Weights(NamedTuple):
    entry: Layer
    layers: tuple[Layer, ...]
    classifier: Layer
    decoder: Layer


class Context(NamedTuple):
    """What the cost needs that may change with no new compilation."""

    offsets: Any
    alpha: Any
    is_class: Any
    """False for the outputs that are padding."""
    pretraining: Any
    tilting: Any
    """Whether to learn from the tilted copies too."""


@dataclass(frozen=True)
class NetworkCost:
    """While pre-training, the α-weighted error on hidden rows; afterwards, cross-entropy.

    A row of the pack holds the code, the code with a dead signal, any codes at a tilt, 1 (or 0
    between pieces), the target, and the row's weight.
    """

    aheads: tuple[int, ...]
    """For each layer, how many rows it looks ahead."""
    n_tilts: int

    def n_columns(self, width: int) -> int:
        """Of the pack, for codes of this width."""
        return (2 + self.n_tilts) * width + 3

    def __call__(self, weights: Weights, context: Context, batch: Batch) -> Losses:
        rng = batch.rng
        width = len(context.alpha)
        crops = _crops(batch, self.n_columns(width))
        n_crops = len(crops)
        clean, damaged, *tilted = jnp.split(crops[..., :PRESENT], 2 + self.n_tilts, axis=-1)
        present = crops[..., PRESENT, None]

        # The lowest draws take the damaged copy, and the highest are shared among the tilted.
        draws = rng.random((n_crops, 1, 1))
        inputs = jnp.where(draws < DAMAGED, damaged, clean)
        for number, copy in enumerate(tilted):
            least = 1 - TILTED * (1 - number / self.n_tilts)
            inputs = jnp.where((draws > least) & context.tilting, copy, inputs)
        offsets = rng.standard_normal((n_crops, 1, width)) @ context.offsets
        stretches = rng.random((n_crops, CROP_ROWS // HIDDEN_ROWS, 1)) < HIDDEN
        hidden = stretches.repeat(HIDDEN_ROWS, axis=1) & context.pretraining
        inputs = jnp.where(hidden, 0, inputs + jnp.where(context.pretraining, 0, offsets))
        units = len(weights.entry[1])
        is_kept = rng.random((len(DILATIONS), n_crops, 1, units)) >= DROPOUT
        kept = stored(is_kept / (1 - DROPOUT))
        codes = self.encode(weights, inputs, present, kept)

        scored = hidden * present
        errors = (_affine(weights.decoder, codes) - clean) ** 2 / 2
        residuals = jnp.sum(errors * scored, axis=(0, 1)) / (scored.sum() + 1)

        logits = jnp.where(context.is_class, _affine(weights.classifier, jax.nn.relu(codes)), -30)
        right = jax.nn.one_hot(crops[..., TARGET].astype(int), len(context.is_class))
        even = context.is_class / context.is_class.sum()
        wanted = (1 - LABEL_SMOOTHING) * right + LABEL_SMOOTHING * even
        row_weights = crops[..., ROW_WEIGHT] / (crops[..., ROW_WEIGHT].sum() + 1e-9)
        cross_entropy = jnp.sum(optax.losses.softmax_cross_entropy(logits, wanted) * row_weights)

        matrices = [weights.entry[0], *(matrix for matrix, _ in weights.layers)]
        terms = {
            "reconstruction": jnp.mean(context.alpha * residuals),
            "cross_entropy": jnp.where(context.pretraining, 0, cross_entropy),
            "weight_decay": WEIGHT_DECAY / 2 * sum(jnp.sum(matrix**2) for matrix in matrices),
        }
        return Losses(terms, residuals)

    def encode(self, weights: Weights, inputs: Array, present: Array, kept: Array) -> Array:
        """(crops, rows, units), as `doae.stages.layers.Residual` computes it when all is kept."""
        codes = _affine(weights.entry, inputs)
        n_rows = codes.shape[1]
        layers = zip(weights.layers, DILATIONS, self.aheads, kept, strict=True)
        for layer, dilation, ahead, own_kept in layers:
            active = jax.nn.relu(codes) * present * own_kept
            active = jnp.pad(active, ((0, 0), (2 * dilation - ahead, ahead), (0, 0)))
            taps = [active[:, tap * dilation :][:, :n_rows] for tap in range(3)]
            codes += _affine(layer, jnp.concatenate(taps, axis=-1))
        return codes


def _affine(layer: Layer, inputs: Array) -> Array:
    weights, bias = layer
    # The gradient of a product of plain matrices is about twice as quick on a CPU.
    outputs = inputs.reshape(-1, len(weights)) @ weights + bias
    return outputs.reshape(*inputs.shape[:-1], -1)


def _crops(batch: Batch, n_columns: int) -> Array:
    """(crops, rows, columns), some of them spliced. `batch.frames` are their first rows."""
    n_crops = len(batch.frames)
    along = jnp.arange(CROP_ROWS)
    rows = batch.frames[:, None] + along
    after_cut = along >= batch.rng.random((n_crops, 1)) * CROP_ROWS
    is_spliced = batch.rng.random((n_crops, 1)) < SPLICED
    rows = jnp.where(after_cut & is_spliced, jnp.roll(rows, 1, axis=0), rows)

    def row(number: Array) -> Array:
        return jax.lax.dynamic_slice(batch.pack.values, [number * n_columns], [n_columns])

    return jax.vmap(jax.vmap(row))(rows)
