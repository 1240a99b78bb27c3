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
from doae.stages.layers import Concat, Dense, Lags
from doae.stages.stage import Stage

# A machine's chains mix well only while its weights are small.
MACHINE_SPREAD = 0.02
# A mean of 0 or 1 has an infinite logit, so a bias starts from one at least this far inside.
MEAN_MARGIN = 0.01


def new_layer(
    recipe: StackRecipe, depth: int, wiring: Wiring, means: np.ndarray, rng: np.random.Generator
) -> Layer:
    """Random weights, and visible biases that already give each input signal's mean."""
    n_visible = len(wiring.active)
    n_hidden = recipe.hidden[depth]
    if recipe.is_boltzmann and recipe.pretraining != "none":
        limit = MACHINE_SPREAD
    else:
        limit = np.sqrt(6 / (n_visible + n_hidden))  # Glorot's uniform initialisation.
    encoder, decoder = rng.uniform(-limit, limit, (2, n_hidden, n_visible)) * wiring.active
    if recipe.is_variational(depth):
        encoder = np.vstack([encoder, np.zeros_like(encoder)])  # Log variances start at 0.
    if output_activation(recipe, depth) == "sigmoid":
        visible_bias = logit(means.clip(MEAN_MARGIN, 1 - MEAN_MARGIN))[wiring.signals]
    else:
        visible_bias = np.zeros(n_visible)
    return Layer(
        encoder=encoder,
        hidden_bias=np.zeros(len(encoder)),
        decoder=None if recipe.tied else decoder.T,
        visible_bias=visible_bias,
        autoregression=np.zeros((len(means), n_visible)) if recipe.autoregressive else None,
    ).as_float32()


def new_softmax(recipe: StackRecipe, n_classes: int, first_wiring: Wiring) -> Layer:
    """Zero weights on the code and, with `join_input`, on the first layer's window."""
    n_inputs = recipe.hidden[-1]
    if recipe.join_input:
        n_inputs += len(first_wiring.active)
    return Layer(np.zeros((n_classes, n_inputs)), np.zeros(n_classes)).as_float32()


def softmax_stage(recipe: StackRecipe, softmax: Layer, first_wiring: Wiring) -> Dense:
    used = np.ones(recipe.hidden[-1], dtype=bool)
    if recipe.join_input:
        used = np.append(used, first_wiring.active)
    return Dense(softmax.encoder[:, used].T.copy(), softmax.hidden_bias, "softmax")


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
    if depth > 0:
        return recipe.activations[depth - 1]
    return "sigmoid" if recipe.binary else "linear"


def encoders_only(recipe: StackRecipe, layers: Sequence[Layer]) -> list[Layer]:
    """The layers without their decoders, and without a variational layer's log variances."""
    return [
        Layer(layer.encoder[:width], layer.hidden_bias[:width])
        for layer, width in zip(layers, recipe.hidden, strict=False)
    ]


def layer_stages(layer: Layer, wiring: Wiring, activation: str) -> tuple[Stage, ...]:
    signals, lags, active = wiring
    dense = Dense(layer.encoder[:, active].T.copy(), layer.hidden_bias, activation)
    if lags.any():
        return Lags(signals[active], lags[active]), dense
    return (dense,)


def encoder_stages(
    recipe: StackRecipe, layers: Sequence[Layer], wirings: Sequence[Wiring], join: bool = False
) -> tuple[Stage, ...]:
    """With `join`, the code is followed by the first layer's window."""
    stages: list[Stage] = []
    encoders = encoders_only(recipe, layers)
    for layer, wiring, activation in zip(encoders, wirings, recipe.activations, strict=True):
        stages += layer_stages(layer, wiring, activation)
    if not join:
        return tuple(stages)
    # An empty branch passes on its input, which is the window.
    if isinstance(stages[0], Lags):
        return stages[0], Concat((tuple(stages[1:]), ()))
    return (Concat((tuple(stages), ())),)


def decoder_stages(recipe: StackRecipe, layers: Sequence[Layer]) -> tuple[Dense, ...]:
    """From a code back to the input, for layers that have no lags."""
    stages = []
    for depth, (layer, width) in enumerate(zip(layers, recipe.hidden, strict=True)):
        weights = layer.decoding(width).T.copy()
        if recipe.is_boltzmann and depth == 0 and not recipe.binary:
            # A Gaussian visible unit's mean is b + σ²Wh.
            weights *= recipe.visible_deviation**2
        stages.append(Dense(weights, layer.visible_bias, output_activation(recipe, depth)))
    return tuple(reversed(stages))


def generator(
    recipe: StackRecipe, layers: Sequence[Layer], residuals: np.ndarray | None
) -> Generator | None:
    """What draws new data from pre-trained layers, if anything does.

    `residuals` are the visible units' half mean squared residuals, if the stack was trained.
    """
    if recipe.conditional:
        return CrbmSampler(_machine(recipe, layers[0], depth=0))
    if recipe.order > 1 or recipe.upper_order > 1:
        return None  # The other samplers draw rows, and know nothing of lags.
    if recipe.is_boltzmann:
        machines = [_machine(recipe, layer, depth) for depth, layer in enumerate(layers)]
        return DbnSampler(tuple(machines))
    if residuals is None:
        return None

    decoder = decoder_stages(recipe, layers)
    encoder = tuple(
        Dense(layer.encoder.T.copy(), layer.hidden_bias, activation)
        for layer, activation in zip(layers, recipe.activations, strict=True)
    )
    if recipe.variational:
        # One variance for all units, as in `terms.fitted_gaussian`.
        deviation = np.full(len(residuals), np.sqrt(2 * residuals.mean() + LEAST_VARIANCE))
        return LatentSampler(decoder, None if recipe.binary else deviation, encoder)
    if recipe.corruption:
        deviation = None if recipe.binary else np.sqrt(2 * residuals)
        return GsnSampler(
            encoder, decoder, deviation, recipe.noise, recipe.corruption, recipe.hidden_noise
        )
    return None


def _machine(recipe: StackRecipe, layer: Layer, depth: int) -> Machine:
    is_gaussian = depth == 0 and not recipe.binary
    order = recipe.order if recipe.conditional else 1
    return as_machine(layer, order, recipe.visible_deviation if is_gaussian else None)
