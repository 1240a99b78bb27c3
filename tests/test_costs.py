"""The compiled costs against a slow twin in plain NumPy."""

from collections import defaultdict

import jax
import numpy as np
import pytest
from scipy.special import expit, log_softmax

from doae.learning import loop
from doae.learning.costs import Context, Layer, Network
from doae.learning.focus import alpha_penalty, alpha_step, lag_gamma
from doae.learning.memory import eta_step, wire

DECAY, RHO, BETA = 0.03, 0.2, 0.4
FRAMES = np.arange(0, 12, 2)


def random_layer(rng, visible, hidden, signals=None):
    shapes = [(hidden, visible), hidden, (visible, hidden), visible]
    shapes += [(signals, visible)] if signals else []
    return Layer(*(0.5 * rng.standard_normal(shape) for shape in shapes))


def units(wiring):
    return [(at, s, lag) for at, (s, lag, on) in enumerate(zip(*wiring, strict=True)) if on]


def twin_window(x, layers, wirings, depth, t):
    window = np.zeros(len(wirings[depth].active))
    for at, signal, lag in units(wirings[depth]):
        below = twin_code(x, layers, wirings, depth - 1, t - lag) if depth else x[max(t - lag, 0)]
        window[at] = below[signal]
    return window


def twin_code(x, layers, wirings, depth, t):
    window = twin_window(x, layers, wirings, depth, t)
    return expit(layers[depth].encoder @ window + layers[depth].hidden_bias)


def twin_decoded(x, layers, wirings, t):
    """The first layer's window at `t`, as the mean of every decoded window that covers it."""
    codes = [twin_code(x, layers, wirings, len(layers) - 1, t)]
    if len(layers) == 2:
        top = expit(layers[1].decoder @ codes[0] + layers[1].visible_bias)
        codes = np.zeros((2, len(layers[0].hidden_bias)))
        for at, signal, lag in units(wirings[1]):
            codes[lag, signal] = top[at]
    estimates = defaultdict(list)
    for age, code in enumerate(codes):
        window = layers[0].decoder @ code + layers[0].visible_bias
        for at, signal, lag in units(wirings[0]):
            estimates[signal, age + lag].append(window[at])
    decoded = np.zeros(len(wirings[0].active))
    past = twin_window(x, layers, wirings, 0, t) * (wirings[0].lags > 0)
    for at, signal, lag in units(wirings[0]):
        decoded[at] = np.mean(estimates[signal, lag])
        if lag == 0 and layers[0].autoregression is not None:
            decoded[at] += layers[0].autoregression[signal] @ past
    return decoded


def twin_penalties(x, layers, wirings, matrices):
    sparsity = 0
    for depth in range(len(layers)):
        p = np.mean([twin_code(x, layers, wirings, depth, t) for t in FRAMES], axis=0)
        sparsity += np.sum(RHO * np.log(RHO / p) + (1 - RHO) * np.log((1 - RHO) / (1 - p)))
    squares = sum(np.sum(matrix**2) for matrix in matrices if matrix is not None)
    return {"sparsity": BETA * sparsity, "weight_decay": DECAY / 2 * squares}


def twin_reconstruction(x, observed, layers, wirings, alpha):
    errors = [
        (twin_window(x, layers, wirings, 0, t) - twin_decoded(x, layers, wirings, t))
        * twin_window(observed, layers, wirings, 0, t)
        for t in FRAMES
    ]
    matrices = [w for x in layers for w in (x.encoder, x.decoder, x.autoregression)]
    reconstruction = np.sum(alpha * np.square(errors)) / (2 * len(FRAMES))
    return twin_penalties(x, layers, wirings, matrices) | {"reconstruction": reconstruction}


def compiled_terms(network, cost, x, observed, wirings, alpha, labels=None):
    data, rows = loop.pack([x.astype(np.float32)], network.look_back, observed)
    batch = loop.Batch(data, rows[FRAMES], labels, jax.random.key(0))
    context = jax.device_put(Context(wirings, alpha, DECAY, RHO, BETA, 0.5))
    return jax.jit(lambda weights: cost(weights, context, batch).terms)


def assert_terms_and_gradients_agree(compiled, twin, weights, rng):
    """Gradients are checked array by array, along a random direction."""
    assert compiled(weights) == pytest.approx(twin(weights), rel=1e-4)
    gradients = jax.jit(jax.jacrev(compiled))(weights)
    arrays, structure = jax.tree.flatten(weights)
    for number, array in enumerate(arrays):
        direction = rng.standard_normal(array.shape)
        up, down = (
            twin(structure.unflatten([*arrays[:number], array + step, *arrays[number + 1 :]]))
            for step in (1e-5 * direction, -1e-5 * direction)
        )
        for term, gradient in gradients.items():
            slope = np.sum(jax.tree.leaves(gradient)[number] * direction)
            assert slope == pytest.approx((up[term] - down[term]) / 2e-5, rel=2e-3, abs=1e-5)


@pytest.mark.parametrize(("depth", "autoregressive"), [(1, False), (1, True), (2, False)])
def test_reconstruction_terms_and_gradients(depth, autoregressive):
    rng = np.random.default_rng(0)
    x, observed = rng.standard_normal((12, 3)), rng.random((12, 3)) < 0.8
    wirings = [wire(np.array([3, 1, 2]), 7), wire(np.full(4, 2), 8)][:depth]
    layers = [random_layer(rng, 7, 4, 3 * autoregressive), random_layer(rng, 8, 2)][:depth]
    alpha = rng.random(7) * wirings[0].active
    network = Network((3, 4)[:depth], (3, 2)[:depth])
    assert_terms_and_gradients_agree(
        compiled_terms(network, network.reconstruction, x, [observed], wirings, alpha),
        lambda layers: twin_reconstruction(x, observed, layers, wirings, alpha),
        layers,
        rng,
    )


def test_classification_terms_and_gradients():
    rng = np.random.default_rng(1)
    x, labels = rng.standard_normal((12, 3)), rng.integers(3, size=len(FRAMES))
    wirings = [wire(np.array([3, 1, 2]), 7), wire(np.array([1, 3, 2, 1]), 8)]
    layers = [random_layer(rng, 7, 4), random_layer(rng, 8, 2)]
    head = rng.standard_normal((3, 2)), rng.standard_normal(3)

    def twin(weights):
        layers, (matrix, bias) = weights
        logs = [log_softmax(matrix @ twin_code(x, layers, wirings, 1, t) + bias) for t in FRAMES]
        penalties = twin_penalties(x, layers, wirings, [matrix, *(x.encoder for x in layers)])
        return penalties | {"cross_entropy": -np.mean(np.choose(labels, np.transpose(logs)))}

    network = Network((3, 4), (4, 3))
    compiled = compiled_terms(network, network.classification, x, None, wirings, None, labels)
    assert_terms_and_gradients_agree(compiled, twin, (layers, head), rng)


@pytest.mark.parametrize("corrupts", [False, True])
def test_unit_alpha_and_eta_give_the_ordinary_sparse_auto_encoder(corrupts):
    rng = np.random.default_rng(2)
    x, layer = rng.standard_normal((12, 3)), random_layer(rng, 3, 4)
    network, wirings = Network((3,), (1,), corrupts=corrupts), [wire(np.ones(3, dtype=int), 3)]
    terms = compiled_terms(network, network.reconstruction, x, None, wirings, np.ones(3))([layer])

    kept = jax.random.bernoulli(jax.random.key(0), 0.5, (3, 6)).T if corrupts else 1
    codes = expit(x[FRAMES] * kept @ layer.encoder.T + layer.hidden_bias)
    decoded, p = codes @ layer.decoder.T + layer.visible_bias, codes.mean(axis=0)
    equation_2 = (
        np.sum((x[FRAMES] - decoded) ** 2) / (2 * len(FRAMES))
        + DECAY / 2 * (np.sum(layer.encoder**2) + np.sum(layer.decoder**2))
        + BETA * np.sum(RHO * np.log(RHO / p) + (1 - RHO) * np.log((1 - RHO) / (1 - p)))
    )
    assert sum(terms.values()) == pytest.approx(equation_2, rel=1e-5)
    assert alpha_penalty(np.ones(3), np.ones(3)) == 0


@pytest.mark.parametrize("prior", [1.0, 0.6])
def test_alpha_step_is_where_descent_on_equation_7_ends(prior):
    residuals, gamma = np.array([0, 0.01, 0.5, 3]), np.array([1, 0.1, 0.4, 2])

    def equation_7(alpha):
        return residuals + gamma * (-prior / alpha + (2 - prior) / (2 - alpha))

    alpha = np.ones(4)
    for _ in range(5000):
        alpha -= 0.02 * equation_7(alpha)
    np.testing.assert_allclose(alpha_step(residuals, gamma, prior), alpha, atol=1e-6)

    alpha = np.array([0.3, 0.8, 1.1, 1.5])
    up, down = (
        np.array([alpha_penalty(alpha + step, gamma, prior) for step in sign * 1e-6 * np.eye(4)])
        for sign in (1, -1)
    )
    np.testing.assert_allclose(residuals + (up - down) / 2e-6, equation_7(alpha), atol=1e-6)


def test_gamma_decays_with_lag():
    np.testing.assert_allclose(lag_gamma(2, np.arange(3), True), 2 * np.exp([0, -1, -2]))
    np.testing.assert_allclose(lag_gamma(2, np.arange(3), False), 2)


def test_eta_stays_positive_and_within_its_budget():
    rng, eta = np.random.default_rng(0), np.full(9, 3)
    for _ in range(10):
        previous, eta = eta, eta_step(eta, rng.random(eta.sum()), 27)
        assert eta.min() >= 1
        assert eta.sum() <= 27
        assert np.abs(eta - previous).max() <= 1
