"""The compiled costs against a slow twin in plain NumPy."""

from collections import defaultdict
from itertools import product

import jax
import numpy as np
import pytest
from scipy.special import expit, log_softmax, logsumexp

from doae.methods.dense.costs import Classification, Context, Contrast, Reconstruction, as_machine
from doae.methods.dense.layers import Layer, Network
from doae.methods.dense.memory import wire
from doae.methods.training import loop
from doae.methods.training.focus import alpha_penalty
from doae.stages.activations import ACTIVATIONS

DECAY, RHO, BETA = 0.03, 0.2, 0.4
PAPER = {"weight_decay": DECAY, "sparsity_target": RHO, "sparsity_weight": BETA}
FRAMES = np.arange(0, 12, 2)
NO_LAGS = [wire(np.ones(3, dtype=int), 3)]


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


def sigmoids(widths, spans):
    return Network(widths, spans, ("sigmoid",) * len(widths))


def compiled_terms(cost, x, observed, wirings, alpha, labels=None, hyperparameters=PAPER):
    data, rows = loop.pack([x.astype(np.float32)], cost.network.look_back, observed)
    context = jax.device_put(Context(wirings, alpha, hyperparameters))
    return jax.jit(
        lambda w: cost(w, context, loop.Batch(data, rows[FRAMES], labels, loop.Rng(0))).terms
    )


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
    cost = Reconstruction(sigmoids((3, 4)[:depth], (3, 2)[:depth]))
    assert_terms_and_gradients_agree(
        compiled_terms(cost, x, [observed], wirings, alpha),
        lambda layers: twin_reconstruction(x, observed, layers, wirings, alpha),
        layers,
        rng,
    )


def test_classification_terms_and_gradients():
    rng = np.random.default_rng(1)
    x, labels = rng.standard_normal((12, 3)), rng.integers(3, size=len(FRAMES))
    wirings = [wire(np.array([3, 1, 2]), 7), wire(np.array([1, 3, 2, 1]), 8)]
    layers = [Layer(*random_layer(rng, *shape)[:2]) for shape in ((7, 4), (8, 2))]
    head = Layer(rng.standard_normal((3, 2)), rng.standard_normal(3))

    def twin(weights):
        layers, (matrix, bias, *_) = weights
        logs = [log_softmax(matrix @ twin_code(x, layers, wirings, 1, t) + bias) for t in FRAMES]
        penalties = twin_penalties(x, layers, wirings, [matrix, *(x.encoder for x in layers)])
        return penalties | {"cross_entropy": -np.mean(np.choose(labels, np.transpose(logs)))}

    compiled = compiled_terms(
        Classification(sigmoids((3, 4), (4, 3))), x, None, wirings, None, labels
    )
    assert_terms_and_gradients_agree(compiled, twin, (layers, head), rng)


@pytest.mark.parametrize("corrupts", [False, True])
def test_unit_alpha_and_eta_give_the_ordinary_sparse_auto_encoder(corrupts):
    rng = np.random.default_rng(2)
    x, layer = rng.standard_normal((12, 3)), random_layer(rng, 3, 4)
    cost, hyperparameters = (
        Reconstruction(sigmoids((3,), (1,))),
        PAPER | {"corruption": 0.5 * corrupts},
    )
    terms = compiled_terms(cost, x, None, NO_LAGS, np.ones(3), hyperparameters=hyperparameters)(
        [layer]
    )

    kept = 0.5 * corrupts <= loop.Rng(0).random((3, 6)).T
    codes = expit(x[FRAMES] * kept @ layer.encoder.T + layer.hidden_bias)
    decoded, p = codes @ layer.decoder.T + layer.visible_bias, codes.mean(axis=0)
    equation_2 = (
        np.sum((x[FRAMES] - decoded) ** 2) / (2 * len(FRAMES))
        + DECAY / 2 * (np.sum(layer.encoder**2) + np.sum(layer.decoder**2))
        + BETA * np.sum(RHO * np.log(RHO / p) + (1 - RHO) * np.log((1 - RHO) / (1 - p)))
    )
    assert sum(terms.values()) == pytest.approx(equation_2, rel=1e-5)
    assert alpha_penalty(np.ones(3), np.ones(3)) == 0


def test_tied_weights_cross_entropy_and_l1():
    rng = np.random.default_rng(3)
    x, alpha = rng.random((12, 3)), rng.random(3)

    def twin(layers):
        codes = np.tanh(x[FRAMES] @ layers[0].encoder.T + layers[0].hidden_bias)
        p = expit(codes @ layers[0].encoder + layers[0].visible_bias)
        errors = -x[FRAMES] * np.log(p) - (1 - x[FRAMES]) * np.log(1 - p)
        return {"reconstruction": np.mean(errors @ alpha), "l1": 0.3 * abs(codes).sum(1).mean()}

    cost = Reconstruction(Network((3,), (1,), ("tanh",)), "sigmoid", binary=True)
    compiled = compiled_terms(cost, x, None, NO_LAGS, alpha, hyperparameters={"l1_weight": 0.3})
    layer = random_layer(rng, 3, 4)._replace(decoder=None)
    assert_terms_and_gradients_agree(compiled, twin, [layer], rng)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "linear"])
def test_contraction_is_the_norm_of_the_jacobian(activation):
    rng = np.random.default_rng(4)
    x, layer = rng.standard_normal((12, 3)), random_layer(rng, 3, 5)
    cost = Reconstruction(Network((3,), (1,), (activation,)))
    terms = compiled_terms(cost, x, None, NO_LAGS, np.ones(3), hyperparameters={"contraction": 1.0})
    jacobian = jax.jacobian(lambda v: ACTIVATIONS[activation](v @ layer.encoder.T + layer[1]))
    norms = np.square(jax.vmap(jacobian)(x[FRAMES])).sum(axis=(1, 2))
    assert terms([layer])["contraction"] == pytest.approx(norms.mean(), rel=1e-4)


def test_the_variational_cost_is_minus_the_bound():
    rng = np.random.default_rng(5)
    x, noise = rng.integers(2, size=(12, 3)), np.array(loop.Rng(0).standard_normal((2, 6))).T
    layer = random_layer(rng, 3, 4)._replace(decoder=rng.standard_normal((3, 2)))

    def twin(layers):
        [(encoder, hidden_bias, decoder, visible_bias, _)] = layers
        mean, log_variance = np.hsplit(x[FRAMES] @ encoder.T + hidden_bias, 2)
        p = expit((mean + np.exp(log_variance / 2) * noise) @ decoder.T + visible_bias)
        return {
            "reconstruction": -np.log(np.where(x[FRAMES], p, 1 - p)).sum(1).mean(),
            "divergence": (mean**2 + np.exp(log_variance) - 1 - log_variance).sum(1).mean() / 2,
        }

    cost = Reconstruction(Network((3,), (1,), ("linear",)), "sigmoid", True, variational=True)
    compiled = compiled_terms(cost, x, None, NO_LAGS, np.ones(3), hyperparameters={})
    assert_terms_and_gradients_agree(compiled, twin, [layer], rng)


@pytest.mark.parametrize("binary", [True, False])
def test_a_machines_likelihood_and_gradient_match_enumeration(binary):
    rng, deviation = np.random.default_rng(6), 0.7
    layer = random_layer(rng, 2, 3)._replace(decoder=None)
    x = rng.integers(2, size=(4, 2)) if binary else rng.standard_normal((4, 2))
    grid, cell = ([0, 1], 1) if binary else (np.arange(-7, 7, 0.1), 0.01)
    states, hidden = np.array(list(product(grid, grid))), np.array(list(product([0, 1], repeat=3)))

    def log_likelihood(layer):
        def unnormalised(v):
            bias = layer.visible_bias
            own = v @ bias if binary else -np.sum((v - bias) ** 2, axis=1) / (2 * deviation**2)
            return own + logsumexp((v @ layer.encoder.T + layer.hidden_bias) @ hidden.T, axis=1)

        return unnormalised(x).mean() - logsumexp(unnormalised(states)) - np.log(cell)

    machine = as_machine(layer, 1, None if binary else deviation)
    found = -machine.free_energy(x).mean() - machine.log_partition()
    assert found == pytest.approx(log_likelihood(layer))

    # Many long chains make contrastive divergence the true gradient.
    cost = Contrast(sigmoids((2,), (1,)), binary, gibbs_steps=12)
    data, rows = loop.pack([x.astype(np.float32)], 0)
    context = Context([wire(np.ones(2, dtype=int), 2)], None, {"visible_deviation": deviation})
    batch = loop.Batch(data, np.tile(rows, 25_000), None, loop.Rng(0))
    gradient = jax.jit(jax.grad(lambda w: cost([w], context, batch).terms["contrast"]))(layer)
    for name in ("encoder", "hidden_bias", "visible_bias"):
        array = getattr(layer, name)
        for at, step in enumerate(1e-5 * np.eye(array.size).reshape(-1, *array.shape)):
            up, down = (log_likelihood(layer._replace(**{name: array + s})) for s in (step, -step))
            assert getattr(gradient, name).ravel()[at] == pytest.approx(
                (down - up) / 2e-5, abs=0.02
            )
