import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from doae.methods.training import loop


def distance(centre, context, batch):
    """A cost that knows nothing of layers: from a number to the frames of one signal."""
    return loop.Losses({"distance": jnp.mean((batch.pack.values[batch.frames] - centre) ** 2)})


def test_an_epoch_is_adam_on_each_batch_in_turn():
    values = np.random.default_rng(0).normal(3, 1, 10).astype(np.float32)
    data, rows = loop.pack([values[:4, None], values[4:, None]], look_back=2)
    windows = loop.Windows(rows, np.zeros_like(rows))
    start = np.float32(0)
    found, _, losses = loop.run_epoch(
        distance, start, loop.start_optimiser(start), None, data, windows, 4, learning_rate=0.5
    )

    adam = optax.adam(0.5)
    centre, state, costs = start, adam.init(start), []
    for batch in np.resize(values, (3, 4)):  # The last is filled up from the first.
        cost, gradient = jax.value_and_grad(lambda c, x: jnp.mean((x - c) ** 2))(centre, batch)
        update, state = adam.update(gradient, state)
        centre += update
        costs.append(cost)
    np.testing.assert_allclose(found, centre, rtol=1e-5)
    np.testing.assert_allclose(losses.terms["distance"], np.mean(costs), rtol=1e-5)


@pytest.mark.parametrize("first", [2.0, np.nan])
def test_storing_changes_no_value_and_no_gradient(first):
    values = np.array([first, -3.0], dtype=np.float32)
    np.testing.assert_array_equal(jax.jit(loop.stored)(values), values)
    assert jax.grad(lambda x: loop.stored(x)[1] ** 2)(values)[1] == -6
