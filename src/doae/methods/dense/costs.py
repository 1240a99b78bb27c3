"""The three costs that the loop descends: to reconstruct, to classify, and a machine's contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array
from jax.lax import stop_gradient

from doae.methods.dense.layers import Layer, Network, affine
from doae.methods.dense.loop import Batch, Losses
from doae.methods.dense.memory import Wiring
from doae.methods.training import terms
from doae.model.boltzmann import Machine
from doae.model.noise import corrupt, draw
from doae.stages.base import ACTIVATIONS


class Context(NamedTuple):
    """What a cost needs besides weights. Its numbers can change without a new compilation."""

    wirings: Sequence[Wiring]
    alpha: Any
    levels: dict[str, Any]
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
        windows = self.network.gather(batch.pack.values, context.wirings[0], batch.frames)
        observed = batch.pack.observed
        if observed is not None:
            observed = self.network.gather(observed, context.wirings[0], batch.frames)[:, 0]

        def attempt(start: Array) -> tuple[Array, Array, dict[str, Any]]:
            decoded, parts = self._pass(layers, context, batch, start)
            means = ACTIVATIONS[self.output](decoded)
            if self.binary:
                return means, terms.binary_residuals(windows[:, 0], decoded, observed), parts
            return means, terms.residuals(windows[:, 0], means, observed), parts

        means, residuals, parts = attempt(windows)
        # Walkback: come back to the data from where the model's own chain has strayed.
        deviation = None if self.binary else jnp.sqrt(2 * residuals[:, None])
        walked = [residuals]
        for _ in range(self.walkback if windows.shape[1] == 1 else 0):
            means, further, _ = attempt(stop_gradient(draw(means, deviation, batch.dice))[:, None])
            walked.append(further)
        error = terms.reconstruction(jnp.mean(jnp.stack(walked), axis=0), context.alpha)
        if self.variational and not self.binary:
            error = terms.fitted_gaussian(error, jnp.sum(context.alpha > 0))
        return Losses(parts | {"reconstruction": error}, residuals)

    def _pass(
        self, layers: Sequence[Layer], context: Context, batch: Batch, seen: Array
    ) -> tuple[Array, dict[str, Any]]:
        """Corrupt, encode and decode: the result before its activation, and the penalties."""
        wirings, levels, parts = context.wirings, context.levels, {}
        if "corruption" in levels:
            seen = corrupt(seen, self.noise, levels["corruption"], self.binary, batch.dice)
        *lower, top = self.network.encode(layers, wirings, seen)
        code = top
        if self.variational:
            top, log_variance = jnp.split(top, 2)
            parts["divergence"] = terms.divergence(top[:, 0], log_variance[:, 0])
            code = draw(top, jnp.exp(log_variance / 2), batch.dice)
        if "hidden_noise" in levels:
            code = draw(code, levels["hidden_noise"], batch.dice)
        decoded = self.network.decode(layers, wirings, [*lower, code])
        if layers[0].autoregression is not None:
            signals, lags, _ = wirings[0]
            newest = (layers[0].autoregression * (lags > 0)) @ seen[:, 0]
            decoded += newest[signals] * (lags == 0)[:, None]
        return decoded, parts | _penalties(self.network, layers, [*lower, top], levels)


@dataclass(frozen=True)
class Classification:
    """Equation 3, with any penalties of equation 2. α plays no part."""

    network: Network
    join_input: bool = False

    def __call__(self, weights: Any, context: Context, batch: Batch) -> Losses:
        (layers, head), levels = weights, context.levels

        def dropped(values: Array, setting: str = "dropout") -> Array:
            if setting not in levels or not batch.training:
                return values
            share = levels[setting]
            return corrupt(values, "masking", share, False, batch.dice) / (1 - share)

        windows = self.network.gather(batch.pack.values, context.wirings[0], batch.frames)
        windows = dropped(windows, "input_dropout")
        codes = self.network.encode(layers, context.wirings, windows, dropped)
        # A linear code is a narrow one, with no unit to spare.
        features = codes[-1] if self.network.activations[-1] == "linear" else dropped(codes[-1])
        if self.join_input:
            features = jnp.concatenate([features, windows[:, :1]])
        scores = affine(features, head.encoder, head.hidden_bias)[:, 0]
        parts = _penalties(self.network, [*layers, head], codes, levels)
        return Losses(parts | {"cross_entropy": terms.cross_entropy(scores, batch.labels)})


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
        levels, order = context.levels, self.network.spans[0] if self.conditional else 1
        windows = self.network.gather(batch.pack.values, context.wirings[0], batch.frames)[:, 0].T
        machine = as_machine(layers[0], order, None if self.binary else levels["visible_deviation"])
        data, past = newest_and_past(windows, order)
        if order > 1:
            # A noisy past teaches the machine to recover from its own errors.
            machine = machine.given(
                draw(past, levels["corruption"], batch.dice) if "corruption" in levels else past
            )
        code = machine.hidden_means(data)
        samples, hidden = data, code if batch.chain is None else batch.chain
        for _ in range(self.gibbs_steps):
            means = machine.visible_means(draw(hidden, None, batch.dice))
            samples = stop_gradient(draw(means, machine.deviation, batch.dice))
            hidden = machine.hidden_means(samples)
        energies = [
            machine.energy(v, stop_gradient(h)) for v, h in ((data, code), (samples, hidden))
        ]
        parts = _penalties(self.network, layers, [code.T[:, None]], levels)
        parts["contrast"] = jnp.mean(energies[0] - energies[1])
        return Losses(parts, chain=None if batch.chain is None else hidden)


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
    network: Network, layers: Sequence[Layer], codes: Sequence[Array], levels: dict[str, Any]
) -> dict[str, Any]:
    newest = [code[:, 0] for code in codes]
    matrices = [w for x in layers for w in (x.encoder, x.decoder, x.autoregression)]
    penalties = {
        "weight_decay": lambda: terms.weight_decay(w for w in matrices if w is not None),
        "sparsity_weight": lambda: sum(
            terms.sparsity(h, levels["sparsity_target"]) for h in newest
        ),
        "l1_weight": lambda: sum(terms.l1(code) for code in newest),
        "contraction": lambda: sum(
            terms.contraction(code, layer.encoder[: len(code)], activation)
            for code, layer, activation in zip(newest, layers, network.activations, strict=False)
        ),
    }
    return {
        setting.removesuffix("_weight"): levels[setting] * penalty()
        for setting, penalty in penalties.items()
        if setting in levels
    }
