"""The terms of the cost, as pure functions of (units, batch) arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import optax
from jax import Array
from jax.nn import one_hot, softplus

# A floor under a fitted noise variance, so that a perfect fit has a finite likelihood.
LEAST_VARIANCE = 1e-4
# Each activation's derivative, in terms of its output.
SLOPES = {
    "linear": jnp.ones_like,
    "sigmoid": lambda h: h * (1 - h),
    "tanh": lambda h: 1 - h**2,
    "relu": jnp.sign,
}


def residuals(visible: Array, decoded: Array, observed: Array | None = None) -> Array:
    """Each visible unit's half mean squared residual, with missing values counting for nothing.

    e_j = 1/(2N) sum_i m_ij (v_ij - v̂_ij)²

    >>> residuals(jnp.array([[1.0, 3.0]]), jnp.zeros((1, 2))).tolist()
    [2.5]
    """
    errors = visible - decoded
    if observed is not None:
        errors *= observed
    return 0.5 * jnp.mean(errors**2, axis=1)


def binary_residuals(visible: Array, logits: Array, observed: Array | None = None) -> Array:
    """Like `residuals`, for values from 0 to 1: each unit's mean cross-entropy with σ(logits)."""
    errors = softplus(logits) - visible * logits
    if observed is not None:
        errors *= observed
    return jnp.mean(errors, axis=1)


def reconstruction(unit_residuals: Array, alpha: Array) -> Array:
    """The first term of the paper's equation 5: sum_j α_j e_j."""
    return jnp.sum(alpha * unit_residuals)


def weight_decay(weights: Iterable[Array]) -> Array:
    """Half the sum of squared weights; the cost multiplies it by λ."""
    return 0.5 * jnp.asarray(sum(jnp.sum(matrix**2) for matrix in weights))


def sparsity(codes: Array, target: Array | float) -> Array:
    """How far the units' mean activations p_j are from ρ; the cost multiplies it by β.

    sum_j ρ log(ρ / p_j) + (1 - ρ) log((1 - ρ) / (1 - p_j))

    >>> float(sparsity(jnp.array([[0.0, 0.5]]), 0.25))
    0.0
    """
    # A saturated unit would make the logarithm infinite.
    mean = jnp.clip(codes.mean(axis=1), 1e-6, 1 - 1e-6)
    return jnp.sum(
        target * jnp.log(target / mean) + (1 - target) * jnp.log((1 - target) / (1 - mean))
    )


def cross_entropy(scores: Array, labels: Array) -> Array:
    """The mean negative log-probability that softmax gives to the right class."""
    right = one_hot(labels, len(scores), axis=0)
    return optax.losses.softmax_cross_entropy(scores, right, axis=0).sum() / len(labels)


def l1(codes: Array) -> Array:
    """sum_j mean |h_j|."""
    return jnp.abs(codes).mean(axis=1).sum()


def contraction(codes: Array, weights: Array, activation: str) -> Array:
    """The mean squared Frobenius norm of the Jacobian of h = f(Wv + b) (Rifai et al. 2011).

    sum_j mean f'_j² sum_i W_ji²

    >>> float(contraction(jnp.array([[0.5]]), jnp.array([[4.0, 8.0]]), "sigmoid"))
    5.0
    """
    return jnp.mean(SLOPES[activation](codes) ** 2, axis=1) @ jnp.sum(weights**2, axis=1)


def divergence(mean: Array, log_variance: Array) -> Array:
    """KL(N(μ, σ²) || N(0, 1)) = sum_j (μ² + σ² - 1 - log σ²) / 2 (Kingma and Welling 2014).

    >>> float(divergence(jnp.array([[2.0]]), jnp.zeros((1, 1))))
    2.0
    """
    return 0.5 * jnp.sum(jnp.mean(mean**2 + jnp.exp(log_variance) - 1 - log_variance, axis=1))


def fitted_gaussian(error: Array, n_units: Array) -> Array:
    """The negative log-likelihood of half squared `error`, at the one variance that suits it best.

    D/2 (log(2π s²) + 1), with s² = 2·error / D

    With the variance fixed at 1, ignoring the code would be best on standardised data.
    """
    return n_units / 2 * (jnp.log(2 * jnp.pi * (2 * error / n_units + LEAST_VARIANCE)) + 1)


class ForwardPass(NamedTuple):
    """What a penalty may depend on. The first three have an entry for each layer."""

    codes: Sequence[Array]
    encoders: Sequence[Array]
    activations: Sequence[str]
    matrices: Sequence[Array]
    """All that are being trained, with decoders and any softmax."""
    hyperparameters: Mapping[str, Any]


# Each penalty, under the name of the setting that weighs it.
PENALTY_TERMS: dict[str, Callable[[ForwardPass], Any]] = {
    "weight_decay": lambda stack: weight_decay(stack.matrices),
    "sparsity_weight": lambda stack: sum(
        sparsity(code, stack.hyperparameters["sparsity_target"]) for code in stack.codes
    ),
    "l1_weight": lambda stack: sum(map(l1, stack.codes)),
    "contraction": lambda stack: sum(
        map(contraction, stack.codes, stack.encoders, stack.activations)
    ),
}


def penalties(stack: ForwardPass) -> dict[str, Array]:
    """Each penalty whose weight is among the hyperparameters, times that weight."""
    return {
        name.removesuffix("_weight"): stack.hyperparameters[name] * term(stack)
        for name, term in PENALTY_TERMS.items()
        if name in stack.hyperparameters
    }
