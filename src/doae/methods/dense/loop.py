"""The one gradient loop: an epoch is a single compiled call that gathers its own windows."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

# Arrays have one of a few sizes, so that other data of the same width compiles nothing.
MAX_WINDOWS = 2**16
PACK_SIZES = (2**21, 2**23, *(2**power for power in range(25, 32)))

_adam = optax.scale_by_adam()


class Pack(NamedTuple):
    """Segments laid end to end, each behind copies of its first frame."""

    values: Array
    """Frames by signals, flattened."""
    observed: Array | None
    """Like `values`: false where a value was filled in. None if none was."""


class Rng:
    """Fresh random numbers at each call, within one step."""

    def __init__(self, seed: Any, step: Any = 0) -> None:
        # On a CPU, Philox is several times as quick as JAX's default.
        self.key = jax.random.fold_in(jax.random.key(seed, impl="philox2x32"), step)
        self.throws = count()

    def random(self, size: tuple[int, ...]) -> Array:
        return jax.random.uniform(jax.random.fold_in(self.key, next(self.throws)), size)

    def standard_normal(self, size: tuple[int, ...]) -> Array:
        return jax.random.normal(jax.random.fold_in(self.key, next(self.throws)), size)


class Batch(NamedTuple):
    pack: Pack
    frames: Array
    """The newest frame of each window, as a row of the pack."""
    labels: Array
    dice: Rng
    training: bool = True
    chain: Array | None = None
    """What the last step's report handed on."""


class Losses(NamedTuple):
    terms: dict[str, Any]
    """The parts of the cost, which is their sum."""
    residuals: Any = None
    """Each visible unit's half mean squared residual, for the α step."""
    chain: Any = None
    """A Boltzmann machine's persistent chains, as their hidden means."""


Cost = Callable[[Any, Any, Batch], Losses]
"""Maps weights, whatever else it needs, and a batch to a report. Must be hashable."""


class Windows(NamedTuple):
    """Which windows of a pack to visit, and their labels."""

    frames: np.ndarray
    labels: np.ndarray

    def where(self, chosen: np.ndarray) -> "Windows":
        return Windows(self.frames[chosen], self.labels[chosen])


def pack(
    segments: Sequence[np.ndarray], look_back: int, observed: Sequence[np.ndarray] | None = None
) -> tuple[Pack, np.ndarray]:
    """The pack, and the row in it of every frame of `segments`."""

    def lay_out(arrays: Sequence[np.ndarray]) -> Array:
        flat = np.concatenate([np.pad(a, ((look_back, 0), (0, 0)), "edge").ravel() for a in arrays])
        size = next(size for size in PACK_SIZES if size >= len(flat))
        return jax.device_put(np.pad(flat, (0, size - len(flat))))

    lengths = [len(segment) for segment in segments]
    rows = np.arange(sum(lengths)) + look_back * np.repeat(np.arange(len(lengths)) + 1, lengths)
    return Pack(lay_out(segments), None if observed is None else lay_out(observed)), rows


def start_optimiser(weights: Any, chain: np.ndarray | None = None) -> Any:
    zeros = jax.tree.map(np.zeros_like, weights)
    return optax.ScaleByAdamState(count=np.zeros((), np.int32), mu=zeros, nu=zeros), chain


def run_epoch(
    cost: Cost,
    weights: Any,
    optimiser: Any,
    context: Any,
    data: Pack,
    windows: Windows,
    batch_size: int,
    learning_rate: Any = 0.0,
    seed: int = 0,
) -> tuple[Any, Any, Losses]:
    """Visit `windows` in order: new weights, new optimiser state, and the mean report.

    With no `optimiser` it only measures. The last batch is filled up from the first.
    `learning_rate` is one number, or one for each part of `weights`.
    """
    n_steps = -(-min(len(windows.frames), MAX_WINDOWS) // batch_size)
    table = np.zeros((2, -(-MAX_WINDOWS // batch_size), batch_size), dtype=np.int32)
    for rows, column in zip(table, windows, strict=True):
        rows[:n_steps] = np.resize(column, (n_steps, batch_size))
    weights, optimiser, total = _epoch(
        cost, weights, optimiser, context, data, table, n_steps, learning_rate, seed
    )
    return weights, optimiser, jax.tree.map(lambda x: np.asarray(x, np.float64) / n_steps, total)


@partial(jax.jit, static_argnums=0)
def _epoch(
    cost: Cost,
    weights: Any,
    optimiser: Any,
    context: Any,
    data: Pack,
    table: Array,
    n_steps: int,
    learning_rate: Any,
    seed: int,
) -> tuple[Any, Any, Losses]:
    def measure(weights: Any, number: Any, chain: Any = None) -> tuple[Array, Losses]:
        frames, labels, training = table[0, number], table[1, number], optimiser is not None
        batch = Batch(data, frames, labels, Rng(seed, number), training, chain)
        report = cost(weights, context, batch)
        return jnp.asarray(sum(report.terms.values())), report

    def step(number: Array, state: tuple[Any, Any, Losses]) -> tuple[Any, Any, Losses]:
        weights, optimiser, total = state
        if optimiser is None:
            _, report = measure(weights, number)
        else:
            moments, chain = optimiser
            gradient, report = jax.grad(measure, has_aux=True)(weights, number, chain)
            direction, moments = _adam.update(gradient, moments)
            rates = jax.tree.broadcast(learning_rate, weights)
            weights = jax.tree.map(lambda w, rate, d: w - rate * d, weights, rates, direction)
            optimiser = moments, report.chain
        return weights, optimiser, jax.tree.map(jnp.add, total, report._replace(chain=None))

    nothing = jax.tree.map(jnp.zeros_like, jax.eval_shape(measure, weights, 0)[1])
    return jax.lax.fori_loop(0, n_steps, step, (weights, optimiser, nothing))
