"""The three costs that the loop descends: to reconstruct, to classify, and a machine's contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array
from jax.lax import stop_gradient

from doae.methods.dense.layers import Layer, Network, affine
from doae.methods.dense.memory import Wiring
from doae.methods.training import terms
from doae.methods.training.loop import Batch, Losses, Rng, stored
from doae.model.boltzmann import Machine
from doae.model.noise import corrupt, draw
from doae.stages.activations import ACTIVATIONS


class Context(NamedTuple):
    """What a cost needs besides weights. Its numbers can change without a new compilation."""

    wirings: Sequence[Wiring]
    alpha: Any
    hyperparameters: dict[str, Any]
    """Settings by name. A term whose setting is absent is not computed."""


@dataclass(frozen=True)
class Reconstruction:
    """Every auto-encoder's cost: equation 5, less the α penalty, which weights do not affect."""

    network: Network
    output: str = "linear"
    """The activation that gives the reconstruction."""
    binary: bool = False
    """Cross-entropy in place of squared error."""
    noise: str = "masking"
    walkback: int = 0
    variational: bool = False

    def __call__(self, layers: Sequence[Layer], context: Context, batch: Batch) -> Losses:
        wiring = context.wirings[0]
        windows = self.network.gather(batch.pack.values, wiring, batch.frames)
        observed = batch.pack.observed
        if observed is not None:
            observed = self.network.gather(observed, wiring, batch.frames)[:, 0]

        def reconstruct(start: Array) -> tuple[Array, Array, dict[str, Any]]:
            """The reconstruction from `start`, its residuals from the data, and the penalties."""
            decoded, penalties = self._pass(layers, context, batch.rng, start)
            means = ACTIVATIONS[self.output](decoded)
            if self.binary:
                residuals = terms.binary_residuals(windows[:, 0], decoded, observed)
            else:
                residuals = terms.residuals(windows[:, 0], means, observed)
            return means, residuals, penalties

        means, residuals, penalties = reconstruct(windows)
        residuals_by_step = [residuals]
        # Walkback: learn to come back to the data from samples of the model's own chain.
        # Only the newest window is decoded, so a stack that needs older ones has no such chain.
        if windows.shape[1] == 1:
            deviation = None if self.binary else jnp.sqrt(2 * residuals[:, None])
            for _ in range(self.walkback):
                sample = stop_gradient(draw(means, deviation, batch.rng))
                means, step_residuals, _ = reconstruct(sample[:, None])
                residuals_by_step.append(step_residuals)
        error = terms.reconstruction(jnp.stack(residuals_by_step).mean(axis=0), context.alpha)
        if self.variational and not self.binary:
            error = terms.fitted_gaussian(error, jnp.sum(context.alpha > 0))
        return Losses(penalties | {"reconstruction": error}, residuals)

    def _pass(
        self, layers: Sequence[Layer], context: Context, rng: Rng, windows: Array
    ) -> tuple[Array, dict[str, Any]]:
        """Corrupt, encode and decode: the result before its activation, and the penalties."""
        wirings, _, hyperparameters = context
        penalties = {}
        if "corruption" in hyperparameters:
            windows = corrupt(windows, self.noise, hyperparameters["corruption"], self.binary, rng)
        *lower, top = self.network.encode(layers, wirings, windows)

        noisy_top = top
        if self.variational:
            top, log_variance = jnp.split(top, 2)
            penalties["divergence"] = terms.divergence(top[:, 0], log_variance[:, 0])
            noisy_top = draw(top, jnp.exp(log_variance / 2), rng)
        if "hidden_noise" in hyperparameters:
            noisy_top = draw(noisy_top, hyperparameters["hidden_noise"], rng)

        decoded = self.network.decode(layers, wirings, [*lower, noisy_top])
        if layers[0].autoregression is not None:
            # The units of the past predict those of the newest frame.
            signals, lags, _ = wirings[0]
            newest = (layers[0].autoregression * (lags > 0)) @ windows[:, 0]
            decoded += newest[signals] * (lags == 0)[:, None]
        penalties |= _penalties(self.network, layers, [*lower, top], hyperparameters)
        return decoded, penalties


@dataclass(frozen=True)
class Classification:
    """Equation 3, with any penalties of equation 2. α plays no part."""

    network: Network
    join_input: bool = False

    def __call__(self, weights: Any, context: Context, batch: Batch) -> Losses:
        layers, softmax = weights
        wirings, _, hyperparameters = context

        def drop_out(values: Array, setting: str = "dropout") -> Array:
            if setting not in hyperparameters or not batch.training:
                return values
            share = hyperparameters[setting]
            return corrupt(values, "masking", share, False, batch.rng) / (1 - share)

        windows = self.network.gather(batch.pack.values, wirings[0], batch.frames)
        windows = drop_out(windows, "input_dropout")
        codes = self.network.encode(layers, wirings, windows, between_layers=drop_out)
        features = codes[-1]
        # A linear code is a narrow one, with no unit to spare.
        if self.network.activations[-1] != "linear":
            features = drop_out(features)
        if self.join_input:
            features = jnp.concatenate([features, windows[:, :1]])
        scores = affine(features, softmax.encoder, softmax.hidden_bias)[:, 0]
        penalties = _penalties(self.network, [*layers, softmax], codes, hyperparameters)
        return Losses(penalties | {"cross_entropy": terms.cross_entropy(scores, batch.labels)})


@dataclass(frozen=True)
class Contrast:
    """A Boltzmann machine's mean energy on the data, less that on its own samples.

    With the samples and hidden means held fixed, the gradient is that of contrastive divergence.
    """

    network: Network
    binary: bool
    conditional: bool = False
    gibbs_steps: int = 1

    def __call__(self, layers: Sequence[Layer], context: Context, batch: Batch) -> Losses:
        wirings, _, hyperparameters = context
        order = self.network.spans[0] if self.conditional else 1
        deviation = None if self.binary else hyperparameters["visible_deviation"]
        # The gradient comes back transposed, and is stored on its way.
        layer = layers[0]._replace(encoder=stored(layers[0].encoder))
        machine = as_machine(layer, order, deviation)
        windows = self.network.gather(batch.pack.values, wirings[0], batch.frames)[:, 0].T
        data, past = newest_and_past(windows, order)
        if order > 1:
            if "corruption" in hyperparameters:
                # A noisy past teaches the machine to recover from its own errors.
                past = draw(past, hyperparameters["corruption"], batch.rng)
            machine = machine.given(past)
        code = machine.hidden_means(data)

        persistent = batch.chain is not None
        hidden = batch.chain if persistent else code
        samples = data
        for _ in range(self.gibbs_steps):
            means = machine.visible_means(draw(hidden, None, batch.rng))
            samples = stop_gradient(draw(means, machine.deviation, batch.rng))
            hidden = machine.hidden_means(samples)

        data_energy = machine.energy(data, stop_gradient(code))
        sample_energy = machine.energy(samples, stop_gradient(hidden))
        penalties = _penalties(self.network, layers, [code.T[:, None]], hyperparameters)
        contrast = jnp.mean(data_energy - sample_energy)
        return Losses(penalties | {"contrast": contrast}, chain=hidden if persistent else None)


def as_machine(layer: Layer, order: int, deviation: Any) -> Machine:
    """The layer as an RBM over its windows or, if `order` is above 1, over their newest frame."""
    if order == 1:
        return Machine(layer.encoder.T, layer.hidden_bias, layer.visible_bias, deviation)
    weights, to_hidden = newest_and_past(layer.encoder, order)
    _, to_visible = newest_and_past(layer.autoregression, order)
    bias = layer.visible_bias[::order]
    return Machine(weights.T, layer.hidden_bias, bias, deviation, to_hidden.T, to_visible.T)


def newest_and_past(rows: Any, order: int) -> tuple[Any, Any]:
    """Split the columns, which run signal by signal from lag 0 to `order` - 1."""
    by_lag = rows.reshape(len(rows), -1, order)
    return by_lag[:, :, 0], by_lag[:, :, 1:].reshape(len(rows), -1)


def _penalties(
    network: Network,
    layers: Sequence[Layer],
    codes: Sequence[Array],
    hyperparameters: dict[str, Any],
) -> dict[str, Any]:
    """`layers` may end in a softmax, which has no entry in `codes`."""
    matrices = [
        matrix
        for layer in layers
        for matrix in (layer.encoder, layer.decoder, layer.autoregression)
        if matrix is not None
    ]
    stack = terms.ForwardPass(
        codes=[code[:, 0] for code in codes],  # Those of the newest window.
        encoders=[layer.encoder[: len(code)] for layer, code in zip(layers, codes, strict=False)],
        activations=network.activations,
        matrices=matrices,
        hyperparameters=hyperparameters,
    )
    return terms.penalties(stack)
