"""The stages that predict in NumPy, against the network that was trained in JAX."""

import numpy as np
import pytest

from doae.methods.dense import weights
from doae.methods.dense.layers import Layer, Network
from doae.methods.dense.memory import wire
from doae.methods.dense.recipes import StackRecipe
from doae.methods.training import loop
from doae.stages.batch import run


def random_stack(recipe, wirings, rng):
    layers = []
    for depth, wiring in enumerate(wirings):
        layer = weights.new_layer(recipe, depth, wiring, np.full(len(wiring.active), 0.5), rng)
        biases = rng.standard_normal(len(layer.encoder)), rng.standard_normal(len(wiring.active))
        layers.append(Layer(layer.encoder, biases[0], layer.decoder, biases[1]).as_float32())
    return layers


def jax_codes(network, layers, wirings, segments):
    data, rows = loop.pack(segments, network.look_back)
    return network.encode(layers, wirings, network.gather(data.values, wirings[0], rows))


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "linear"])
def test_encoders_agree_on_every_frame(activation):
    rng = np.random.default_rng(0)
    segments = [rng.standard_normal((length, 3), dtype=np.float32) for length in (9, 2)]
    recipe = StackRecipe(hidden=(4, 2), activation=activation)
    network = Network((3, 4), (4, 3), recipe.activations)
    # Uneven orders, with units to spare in both layers.
    wirings = [wire(np.array([4, 1, 2]), 9), wire(np.array([1, 3, 2, 1]), 8)]
    layers = random_stack(recipe, wirings, rng)

    expected = jax_codes(network, layers, wirings, segments)[-1][:, 0].T
    found = np.concatenate(run(weights.encoder_stages(recipe, layers, wirings), segments))
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("tied", [False, True])
def test_reconstructions_agree(tied):
    rng = np.random.default_rng(1)
    rows = rng.standard_normal((11, 3), dtype=np.float32)
    recipe = StackRecipe(hidden=(4, 2), order=1, activation="tanh", linear_code=True, tied=tied)
    network = Network((3, 4), (1, 1), recipe.activations)
    wirings = [wire(np.ones(width, dtype=int), width) for width in network.widths]
    layers = random_stack(recipe, wirings, rng)

    expected = network.decode(layers, wirings, jax_codes(network, layers, wirings, [rows])).T
    encoder = weights.encoder_stages(recipe, layers, wirings)
    [found] = run(encoder + weights.decoder_stages(recipe, layers), [rows])
    np.testing.assert_allclose(found, expected, atol=1e-5)
