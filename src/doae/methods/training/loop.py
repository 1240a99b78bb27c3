"""The one gradient loop: an epoch is a single compiled call that gathers its own windows."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

# JAX compiles anew for each shape. Arrays are padded to these few sizes, so that other data of
# the same width compiles nothing.
MAX_WINDOWS = 2**16  # In an epoch.
PACK_SIZES = (2**21, 2**23, *(2**power for power in range(25, 32)))  # In values.
# JAX copies an array unless its address is a multiple of this many bytes.
ALIGNMENT = 64

# Adam without its step size, which is an argument of the compiled epoch and not part of it.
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
        self.calls = itertools.count()

    def random(self, size: tuple[int, ...]) -> Array:
        return jax.random.uniform(self._next_key(), size)

    def standard_normal(self, size: tuple[int, ...]) -> Array:
        return jax.random.normal(self._next_key(), size)

    def _next_key(self) -> Array:
        return jax.random.fold_in(self.key, next(self.calls))


class Batch(NamedTuple):
    pack: Pack
    frames: Array
    """The newest frame of each window, as a row of the pack."""
    labels: Array
    rng: Rng
    training: bool = True
    chain: Array | None = None
    """What the last step's `Losses` handed on."""


class Losses(NamedTuple):
    terms: dict[str, Any]
    """The parts of the cost, which is their sum."""
    residuals: Any = None
    """Each visible unit's half mean squared residual, for the α step."""
    chain: Any = None
    """A Boltzmann machine's persistent chains, as their hidden means."""


Cost = Callable[[Any, Any, Batch], Losses]
"""Maps weights, whatever else it needs, and a batch to the losses. Must be hashable."""


class Windows(NamedTuple):
    """Which windows of a pack to visit, and their labels."""

    frames: np.ndarray
    labels: np.ndarray

    def where(self, chosen: np.ndarray) -> "Windows":
        return Windows(self.frames[chosen], self.labels[chosen])


class Optimiser(NamedTuple):
    """What one step hands to the next, besides the weights."""

    moments: optax.OptState
    chain: Any


def device_name() -> str:
    """Where the loop runs. JAX takes a GPU if it has been installed for one, and finds it."""
    device = jax.devices()[0]
    if device.platform == "cpu":
        return "CPU"
    return f"{device.platform.upper()} ({device.device_kind})"


def stored(array: Array) -> Array:
    """The same array, which XLA must now compute once and keep.

    On a CPU it otherwise fuses a transposition or a random draw into each use, and does it again
    there, value by value. It ignores `optimization_barrier`, but cannot fuse across a branch.
    """

    def behind_branch(array: Array) -> Array:
        return jax.lax.cond(array.ravel()[0] > 0, jnp.copy, jnp.copy, array)

    return jax.lax.platform_dependent(array, cpu=behind_branch, default=lambda array: array)


def pack(
    segments: Sequence[np.ndarray], look_back: int, observed: Sequence[np.ndarray] | None = None
) -> tuple[Pack, np.ndarray]:
    """The pack, and the row in it of every frame of `segments`."""

    lengths = [len(segment) for segment in segments]
    stops = np.cumsum(np.add(lengths, look_back))
    n_values = stops[-1] * segments[0].shape[1]

    def lay_out(arrays: Sequence[np.ndarray]) -> Array:
        flat = _aligned_zeros(next(x for x in PACK_SIZES if x >= n_values), arrays[0].dtype)
        table = flat[:n_values].reshape(stops[-1], -1)
        for array, stop in zip(arrays, stops, strict=True):
            start = stop - len(array)
            table[start - look_back : start] = array[0]
            table[start:stop] = array
        return jax.device_put(flat)

    padding_before = look_back * np.arange(1, len(segments) + 1)
    rows = np.arange(sum(lengths)) + np.repeat(padding_before, lengths)
    return Pack(lay_out(segments), None if observed is None else lay_out(observed)), rows


def _aligned_zeros(size: int, dtype: np.dtype) -> np.ndarray:
    """On a CPU, JAX uses such an array where it lies, so the padding costs no time or memory."""
    spare = np.zeros(size + ALIGNMENT, dtype)
    start = -spare.ctypes.data % ALIGNMENT // spare.itemsize
    return spare[start : start + size]


def start_optimiser(weights: Any, chain: np.ndarray | None = None) -> Optimiser:
    # `_adam.init` would compile a program for each shape of array, only to make zeros.
    shapes = jax.eval_shape(_adam.init, weights)
    return Optimiser(jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), shapes), chain)


def run_epoch(
    cost: Cost,
    weights: Any,
    optimiser: Optimiser | None,
    context: Any,
    data: Pack,
    windows: Windows,
    batch_size: int,
    learning_rate: Any = 0.0,
    seed: int = 0,
) -> tuple[Any, Optimiser | None, Losses]:
    """Visit `windows` in order: new weights, new optimiser state, and the mean losses.

    With no `optimiser` it only measures. The last batch is filled up from the first.
    `learning_rate` is one number, or one for each part of `weights`.
    """
    max_steps = math.ceil(MAX_WINDOWS / batch_size)
    n_steps = min(math.ceil(len(windows.frames) / batch_size), max_steps)

    def in_batches(values: np.ndarray) -> np.ndarray:
        batches = np.zeros((max_steps, batch_size), dtype=np.int32)
        batches[:n_steps] = np.resize(values, (n_steps, batch_size))
        return batches

    batches = Windows(in_batches(windows.frames), in_batches(windows.labels))
    weights, optimiser, total = _epoch(
        cost, weights, optimiser, context, data, batches, n_steps, learning_rate, seed
    )
    mean = jax.tree.map(lambda x: np.asarray(x, np.float64) / n_steps, total)
    return weights, optimiser, mean


@partial(jax.jit, static_argnums=0)
def _epoch(
    cost: Cost,
    weights: Any,
    optimiser: Optimiser | None,
    context: Any,
    data: Pack,
    batches: Any,
    n_steps: int,
    learning_rate: Any,
    seed: int,
) -> tuple[Any, Optimiser | None, Losses]:
    """Like `run_epoch`, with the losses summed. `batches` are `Windows`, a row for each step."""
    training = optimiser is not None

    def measure(weights: Any, number: Any, chain: Any = None) -> tuple[Array, Losses]:
        rng = Rng(seed, number)
        batch = Batch(data, batches.frames[number], batches.labels[number], rng, training, chain)
        losses = cost(weights, context, batch)
        return jnp.asarray(sum(losses.terms.values())), losses

    def step(number: Array, state: tuple[Any, Any, Losses]) -> tuple[Any, Any, Losses]:
        weights, optimiser, total = state
        if training:
            gradient, losses = jax.grad(measure, has_aux=True)(weights, number, optimiser.chain)
            direction, moments = _adam.update(gradient, optimiser.moments)
            rates = jax.tree.broadcast(learning_rate, weights)
            updates = jax.tree.map(lambda rate, slope: -(rate * slope), rates, direction)
            weights = optax.apply_updates(weights, updates)
            optimiser = Optimiser(moments, losses.chain)
        else:
            _, losses = measure(weights, number)
        return weights, optimiser, jax.tree.map(jnp.add, total, losses._replace(chain=None))

    _, shapes = jax.eval_shape(measure, weights, 0)
    no_losses = jax.tree.map(jnp.zeros_like, shapes)
    return jax.lax.fori_loop(0, n_steps, step, (weights, optimiser, no_losses))
