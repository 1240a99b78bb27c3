"""A stack's weights: how they start, and how they become a fitted model's stages."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from doae.methods.dense.costs import as_machine
from doae.methods.dense.layers import Layer
from doae.methods.dense.memory import Wiring
from doae.methods.dense.recipes import StackRecipe
from doae.methods.training.terms import LEAST_VARIANCE
from doae.model.boltzmann import Machine
from doae.model.samplers import CrbmSampler, DbnSampler, Generator, GsnSampler, LatentSampler
from doae.stages.base import Dense, Join, Lags, Stage

# A machine's chains mix well only while its weights are small.
MACHINE_SPREAD = 0.02


def new_layer(
    recipe: StackRecipe, depth: int, wiring: Wiring, means: np.ndarray, rng: np.random.Generator
) -> Layer:
    """Random weights, and visible biases that already give each input signal's mean."""
    visible, hidden = len(wiring.active), recipe.hidden[depth]
    pretrained_machine = recipe.is_boltzmann and recipe.pretraining != "none"
    limit = MACHINE_SPREAD if pretrained_machine else np.sqrt(6 / (visible + hidden))
    encoder, decoder = rng.uniform(-limit, limit, (2, hidden, visible)) * wiring.active
    if recipe.is_variational(depth):
        encoder = np.vstack([encoder, np.zeros_like(encoder)])
    bias = np.zeros(visible)
    if output_activation(recipe, depth) == "sigmoid":
        bias = logit(means.clip(0.01, 0.99))[wiring.signals]
    arrays = [
        encoder,
        np.zeros(len(encoder)),
        None if recipe.tied else decoder.T,
        bias,
        np.zeros((len(means), visible)) if recipe.autoregressive else None,
    ]
    return Layer(*(None if x is None else x.astype(np.float32, order="C") for x in arrays))


def rewired(layer: Layer, sources: np.ndarray) -> Layer:
    """The layer with its visible units moved to their new places; new units start at zero."""
    kept = sources >= 0
    return Layer(
        layer.encoder[:, sources] * kept,
        layer.hidden_bias,
        None if layer.decoder is None else layer.decoder[sources] * kept[:, None],
        layer.visible_bias[sources] * kept,
        None if layer.autoregression is None else layer.autoregression[:, sources] * kept,
    )


def output_activation(recipe: StackRecipe, depth: int) -> str:
    """What a layer's decoder ends in: the activation that made its input."""
    if depth:
        return recipe.activations[depth - 1]
    return "sigmoid" if recipe.binary else "linear"


def encoders_only(recipe: StackRecipe, layers: Sequence[Layer]) -> list[Layer]:
    return [
        Layer(layer.encoder[:width], layer.hidden_bias[:width])
        for layer, width in zip(layers, recipe.hidden, strict=False)
    ]


def layer_stages(layer: Layer, wiring: Wiring, activation: str) -> tuple[Stage, ...]:
    signals, lags, active = wiring
    dense = Dense(layer.encoder[:, active].T.copy(), layer.hidden_bias, activation)
    return (Lags(signals[active], lags[active]), dense) if lags.any() else (dense,)


def encoder_stages(
    recipe: StackRecipe, layers: Sequence[Layer], wirings: Sequence[Wiring], join: bool = False
) -> tuple[Stage, ...]:
    """With `join`, the code is followed by the first layer's window."""
    parts = zip(encoders_only(recipe, layers), wirings, recipe.activations, strict=True)
    stages = tuple(stage for part in parts for stage in layer_stages(*part))
    lagged = isinstance(stages[0], Lags)
    return (*stages[:lagged], Join(stages[lagged:])) if join else stages


def decoder_stages(recipe: StackRecipe, layers: Sequence[Layer]) -> tuple[Dense, ...]:
    """From a code back to the input, for layers that have no lags."""
    stages = []
    for depth, (layer, width) in enumerate(zip(layers, recipe.hidden, strict=True)):
        weights = layer.decoding(width).T.copy()
        if recipe.is_boltzmann and not depth and not recipe.binary:
            weights *= recipe.visible_deviation**2
        stages.append(Dense(weights, layer.visible_bias, output_activation(recipe, depth)))
    return tuple(reversed(stages))


def machines(recipe: StackRecipe, layers: Sequence[Layer], order: int = 1) -> list[Machine]:
    deviation = None if recipe.binary else recipe.visible_deviation
    return [as_machine(x, order, None if depth else deviation) for depth, x in enumerate(layers)]


def generator(
    recipe: StackRecipe, layers: Sequence[Layer], residuals: np.ndarray | None
) -> Generator | None:
    """What draws new data from pre-trained layers, if anything does."""
    if recipe.conditional:
        return CrbmSampler(machines(recipe, layers[:1], recipe.order)[0])
    if recipe.order > 1 or recipe.upper_order > 1:
        return None
    if recipe.is_boltzmann:
        return DbnSampler(tuple(machines(recipe, layers)))
    if residuals is None:
        return None
    decoder = decoder_stages(recipe, layers)
    encoder = tuple(
        Dense(layer.encoder.T.copy(), layer.hidden_bias, activation)
        for layer, activation in zip(layers, recipe.activations, strict=True)
    )
    if recipe.variational:
        deviation = np.full(len(residuals), np.sqrt(2 * residuals.mean() + LEAST_VARIANCE))
        return LatentSampler(decoder, None if recipe.binary else deviation, encoder)
    deviation = None if recipe.binary else np.sqrt(2 * residuals)
    noises = recipe.noise, recipe.corruption, recipe.hidden_noise
    return GsnSampler(encoder, decoder, deviation, *noises) if recipe.corruption else None
