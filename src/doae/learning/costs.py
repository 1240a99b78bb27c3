"""The paper's network in JAX, and its two costs: to reconstruct, and to classify.

Activations are (units, ages, batch), where an age counts frames before the window's newest.
With the batch last, choosing units copies whole rows, which is what keeps gathering cheap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from doae.learning import terms
from doae.learning.loop import Batch, Report
from doae.learning.memory import Wiring
from doae.network.stages import sigmoid


class Layer(NamedTuple):
    encoder: Any  # (hidden, visible)
    hidden_bias: Any
    decoder: Any  # (visible, hidden)
    visible_bias: Any
    autoregression: Any = None  # (signals, visible): from past units to the newest frame


class Context(NamedTuple):
    """What a cost needs besides weights. It can change without a new compilation."""

    wirings: Sequence[Wiring]
    alpha: Any
    weight_decay: float
    sparsity_target: float
    sparsity_weight: float
    corruption: float


@dataclass(frozen=True)
class Network:
    """The fixed sizes of some stacked layers."""

    widths: tuple[int, ...]
    """Each layer's number of input signals."""
    spans: tuple[int, ...]
    """The largest η that each layer may reach."""
    linear_output: bool = True
    """Signals are decoded linearly, and a lower layer's codes through a sigmoid."""
    corrupts: bool = False

    @property
    def look_back(self) -> int:
        return self._ages(0) - 1

    def reconstruction(self, layers: Sequence[Layer], context: Context, batch: Batch) -> Report:
        """Equation 5, less the α penalty, which the weights do not affect."""
        wirings, observed = context.wirings, batch.pack.observed
        seen = windows = self._gather(batch.pack.values, wirings[0], batch.frames)
        if self.corrupts:
            seen = windows * jax.random.bernoulli(batch.key, 1 - context.corruption, windows.shape)
        codes = self._encode(layers, wirings, seen)
        decoded = self._decode(layers, wirings, codes)
        if layers[0].autoregression is not None:
            signals, lags, _ = wirings[0]
            newest = (layers[0].autoregression * (lags > 0)) @ seen[:, 0]
            decoded += newest[signals] * (lags == 0)[:, None]
        if observed is not None:
            observed = self._gather(observed, wirings[0], batch.frames)[:, 0]
        decoded = decoded if self.linear_output else sigmoid(decoded)
        residuals = terms.residuals(windows[:, 0], decoded, observed)
        matrices = [w for x in layers for w in (x.encoder, x.decoder, x.autoregression)]
        parts = _penalties([w for w in matrices if w is not None], codes, context)
        parts["reconstruction"] = terms.reconstruction(residuals, context.alpha)
        return Report(parts, residuals)

    def classification(self, weights: Any, context: Context, batch: Batch) -> Report:
        """Equation 3 with the penalties of equation 2. α plays no part."""
        layers, head = weights
        windows = self._gather(batch.pack.values, context.wirings[0], batch.frames)
        codes = self._encode(layers, context.wirings, windows)
        parts = _penalties([head[0], *(layer.encoder for layer in layers)], codes, context)
        parts["cross_entropy"] = terms.cross_entropy(_affine(codes[-1], *head)[:, 0], batch.labels)
        return Report(parts, None)

    def _ages(self, depth: int) -> int:
        """At how many ages the layers from `depth` up need that layer's input."""
        return 1 + sum(span - 1 for span in self.spans[depth:])

    def _places(self, depth: int, wiring: Wiring) -> Array:
        """(visible, ages): where a layer's units lie in its flattened (signals, ages) input."""
        first = wiring.signals * self._ages(depth) + wiring.lags
        return jnp.add(first[:, None], jnp.arange(self._ages(depth + 1)))

    def _gather(self, values: Array, wiring: Wiring, frames: Array) -> Array:
        """The first layer's windows. Padding units read a row of zeros."""
        width, ages = self.widths[0], self._ages(0)

        def recent(frame: Array) -> Array:
            start = (frame + 1 - ages) * width
            return jax.lax.dynamic_slice_in_dim(values, start, ages * width)

        past = jnp.pad(jax.vmap(recent)(frames).T, ((0, 1), (0, 0)))
        signal, age = jnp.divmod(self._places(0, wiring), ages)
        return past[jnp.where(wiring.active[:, None], (ages - 1 - age) * width + signal, -1)]

    def _encode(
        self, layers: Sequence[Layer], wirings: Sequence[Wiring], windows: Array
    ) -> list[Array]:
        codes = []
        for depth, (layer, wiring) in enumerate(zip(layers, wirings, strict=True)):
            if codes:
                past = codes[-1].reshape(-1, windows.shape[-1])
                windows = past[self._places(depth, wiring)] * wiring.active[:, None, None]
            codes.append(sigmoid(_affine(windows, layer.encoder, layer.hidden_bias)))
        return codes

    def _decode(
        self, layers: Sequence[Layer], wirings: Sequence[Wiring], codes: list[Array]
    ) -> Array:
        """The newest window, from the top code alone, before any output activation."""
        code = codes[-1]
        for depth in range(len(layers) - 1, 0, -1):
            windows = sigmoid(_affine(code, layers[depth].decoder, layers[depth].visible_bias))
            # Where η leaves a unit undecoded at some age, its mean stands in.
            usual = jax.lax.stop_gradient(codes[depth - 1].mean(axis=-1)).reshape(-1, 1)
            code = self._average(depth, wirings[depth], windows, usual)
            code = code.reshape(codes[depth - 1].shape)
        windows = _affine(code, layers[0].decoder, layers[0].visible_bias)
        if windows.shape[1] == 1:
            return windows[:, 0]
        return self._average(0, wirings[0], windows, 0.0)[self._places(0, wirings[0])[:, 0]]

    def _average(self, depth: int, wiring: Wiring, windows: Array, fallback: Any) -> Array:
        """A layer's flattened input, as the mean of overlapping windows' estimates of it."""
        places, size = self._places(depth, wiring), self.widths[depth] * self._ages(depth)
        active = wiring.active[:, None, None]
        counts = jnp.zeros((size, 1)).at[places].add(active * 1.0)
        sums = jnp.zeros((size, windows.shape[-1])).at[places].add(windows * active)
        return jnp.where(counts > 0, sums / jnp.maximum(counts, 1), fallback)


def _penalties(matrices: list[Array], codes: list[Array], context: Context) -> dict[str, Any]:
    divergence = sum(terms.sparsity(code[:, 0], context.sparsity_target) for code in codes)
    return {
        "weight_decay": context.weight_decay * terms.weight_decay(matrices),
        "sparsity": context.sparsity_weight * divergence,
    }


def _affine(inputs: Array, weights: Array, bias: Array) -> Array:
    outputs = weights @ inputs.reshape(len(inputs), -1) + bias[:, None]
    return outputs.reshape(-1, *inputs.shape[1:])
