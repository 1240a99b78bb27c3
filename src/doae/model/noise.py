"""Corrupting and drawing values, for NumPy and JAX arrays alike."""

from typing import Any, Protocol

# Salt and pepper on values that are not binary, in deviations. Part of the model file format.
EXTREME = 2.0


class Rng(Protocol):
    """The part of NumPy's generator that training in JAX also offers."""

    def random(self, size: tuple[int, ...], /) -> Any: ...

    def standard_normal(self, size: tuple[int, ...], /) -> Any: ...


def corrupt(values: Any, noise: str, level: Any, binary: bool, rng: Rng) -> Any:
    """Add Gaussian noise of deviation `level`, or replace that share of the values."""
    if noise == "gaussian":
        return values + level * rng.standard_normal(values.shape)
    where = values.__array_namespace__().where
    uniform = rng.random(values.shape)
    if noise == "masking":
        return where(uniform < level, 0.0, values)
    pepper, salt = (0.0, 1.0) if binary else (-EXTREME, EXTREME)
    return where(uniform < level / 2, pepper, where(uniform < level, salt, values))


def draw(means: Any, deviation: Any, rng: Rng) -> Any:
    """Gaussian values about `means` or, if `deviation` is None, zeros and ones."""
    if deviation is None:
        return (rng.random(means.shape) < means).astype(means.dtype)
    return means + deviation * rng.standard_normal(means.shape)
