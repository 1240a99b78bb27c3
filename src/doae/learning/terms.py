"""The terms of the cost, as pure functions of (units, batch) arrays."""

from collections.abc import Iterable

import jax
import jax.numpy as jnp
from jax import Array


def residuals(visible: Array, decoded: Array, observed: Array | None = None) -> Array:
    """Each visible unit's half mean squared residual, with missing values counting for nothing.

    e_j = 1/(2N) sum_i m_ij (v_ij - v̂_ij)²

    >>> residuals(jnp.array([[1.0, 3.0]]), jnp.zeros((1, 2))).tolist()
    [2.5]
    """
    errors = visible - decoded
    return 0.5 * jnp.mean((errors if observed is None else errors * observed) ** 2, axis=1)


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
    right = jax.nn.one_hot(labels, len(scores), axis=0)
    return -jnp.sum(right * jax.nn.log_softmax(scores, axis=0)) / len(labels)
