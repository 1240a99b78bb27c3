"""Stacked layers in JAX: gathering windows, and passing them up and down.

Activations are (units, ages, batch), where an age counts frames before the window's newest.
With the batch last, choosing units copies whole rows, which is what keeps gathering cheap.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from doae.methods.dense.memory import Wiring
from doae.methods.training.loop import stored
from doae.stages.activations import ACTIVATIONS

# A batch of up to this many values stays in the processor's cache, so storing it gains nothing.
SMALL_BATCH_VALUES = 2**15


class Layer(NamedTuple):
    encoder: Any  # (hidden, visible); a variational layer has as many rows again, of log variance
    hidden_bias: Any
    decoder: Any = None  # (visible, hidden); None if tied to the encoder
    visible_bias: Any = None
    autoregression: Any = None  # (signals, visible): from past units to the newest frame

    def decoding(self, width: int) -> Any:
        """The decoder's weights, for a code of `width`."""
        return self.encoder[:width].T if self.decoder is None else self.decoder

    def as_float32(self) -> "Layer":
        return jax.tree.map(lambda array: np.asarray(array, np.float32, order="C"), self)


@dataclass(frozen=True)
class Network:
    """What is fixed about some stacked layers."""

    widths: tuple[int, ...]
    """Each layer's number of input signals."""
    spans: tuple[int, ...]
    """The largest η that each layer may reach."""
    activations: tuple[str, ...]

    @property
    def look_back(self) -> int:
        """The most frames before the newest that the top code can depend on."""
        return self._ages(0) - 1

    def layer(self, depth: int) -> "Network":
        """One layer, as a network of its own."""
        return Network((self.widths[depth],), (self.spans[depth],), (self.activations[depth],))

    def gather(self, values: Array, wiring: Wiring, frames: Array) -> Array:
        """The first layer's windows that end at `frames`, from a pack's `values`."""
        width = self.widths[0]
        ages = self._ages(0)

        def recent(frame: Array) -> Array:
            start = (frame + 1 - ages) * width
            return jax.lax.dynamic_slice_in_dim(values, start, ages * width)

        past = jax.vmap(recent)(frames).T  # (ages × signals, batch), with the oldest frame first.
        if past.size > SMALL_BATCH_VALUES:
            past = stored(past)
        if ages == 1:
            return past[:, None]
        signal, age = jnp.divmod(self._places(0, wiring), ages)
        rows = (ages - 1 - age) * width + signal
        # Padding units are zero.
        return past[rows] * wiring.active[:, None, None].astype(past.dtype)

    def encode(
        self,
        layers: Sequence[Layer],
        wirings: Sequence[Wiring],
        windows: Array,
        between_layers: Callable[[Array], Array] = lambda code: code,
    ) -> list[Array]:
        """Each layer's code. `between_layers` acts on a code on its way to the next layer."""
        codes = []
        for depth, (layer, wiring) in enumerate(zip(layers, wirings, strict=True)):
            if depth > 0:
                windows = self._upper_windows(depth, wiring, between_layers(codes[-1]))
            activation = ACTIVATIONS[self.activations[depth]]
            codes.append(activation(affine(windows, layer.encoder, layer.hidden_bias)))
        return codes

    def decode(
        self, layers: Sequence[Layer], wirings: Sequence[Wiring], codes: Sequence[Array]
    ) -> Array:
        """The newest window, from the top code alone, before any output activation."""
        code = codes[-1]
        for depth in range(len(layers) - 1, 0, -1):
            layer = layers[depth]
            activation = ACTIVATIONS[self.activations[depth - 1]]
            code = activation(affine(code, layer.decoding(len(code)), layer.visible_bias))
            if self.spans[depth] > 1:
                # Where η leaves a unit undecoded at some age, its mean stands in.
                means = jax.lax.stop_gradient(codes[depth - 1].mean(axis=-1)).reshape(-1, 1)
                code = self._average(depth, wirings[depth], code, fallback=means)
                code = code.reshape(codes[depth - 1].shape)
        windows = affine(code, layers[0].decoding(len(code)), layers[0].visible_bias)
        if windows.shape[1] == 1:
            return windows[:, 0]
        inputs = self._average(0, wirings[0], windows, fallback=0.0)
        newest_window = self._places(0, wirings[0])[:, 0]
        return inputs[newest_window]

    def _upper_windows(self, depth: int, wiring: Wiring, below: Array) -> Array:
        """A higher layer's windows, from the code of the layer below."""
        if self.spans[depth] == 1:
            return below
        past = below.reshape(-1, below.shape[-1])
        return past[self._places(depth, wiring)] * wiring.active[:, None, None]

    def _ages(self, depth: int) -> int:
        """At how many ages the layers from `depth` up need that layer's input."""
        return 1 + sum(span - 1 for span in self.spans[depth:])

    def _places(self, depth: int, wiring: Wiring) -> Array:
        """(visible, ages): where a layer's units lie in its flattened (signals, ages) input."""
        first = wiring.signals * self._ages(depth) + wiring.lags
        return jnp.add(first[:, None], jnp.arange(self._ages(depth + 1)))

    def _average(self, depth: int, wiring: Wiring, windows: Array, fallback: Any) -> Array:
        """A layer's flattened input, as the mean of overlapping windows' estimates of it."""
        places = self._places(depth, wiring)
        size = self.widths[depth] * self._ages(depth)
        active = wiring.active[:, None, None]
        counts = jnp.zeros((size, 1)).at[places].add(active * 1.0)
        sums = jnp.zeros((size, windows.shape[-1])).at[places].add(windows * active)
        return jnp.where(counts > 0, sums / jnp.maximum(counts, 1), fallback)


def affine(inputs: Array, weights: Array, bias: Array) -> Array:
    """Wv + b, along the first axis of `inputs`."""
    outputs = weights @ inputs.reshape(len(inputs), -1) + bias[:, None]
    return outputs.reshape(-1, *inputs.shape[1:])
