import numpy as np
import pytest

from doae.stages.features import Bank, Pool


def test_the_bank_matches_a_plain_loop():
    rng = np.random.default_rng(0)
    x, weights = rng.standard_normal((23, 3), "f4"), rng.standard_normal((2, 3, 4), "f4")
    signals, lags = rng.integers(3, size=(2, 4)), rng.integers(-3, 4, size=(2, 4))
    low = rng.standard_normal((2, 3), "f4")
    mirrored = 22 - abs(22 - abs(np.arange(25)[:, None, None] - lags))
    responses = np.array([[weights[g] @ x[at[g], signals[g]] for g in (0, 1)] for at in mirrored])
    both = np.hstack([abs(responses), responses.clip(low, low + 1)]).reshape(5, 5, -1)
    result = Bank(signals, lags, weights, low, low + 1, block=5, ahead=3)(x)
    np.testing.assert_allclose(result, both.mean(axis=1), atol=1e-5)


@pytest.mark.parametrize(("ahead", "expected"), [(None, [2, 4, 7, 9]), (0, [1, 2, 4, 7])])
def test_a_mean_is_centred_unless_it_may_not_look_ahead(ahead, expected):
    rows = np.float32([[1], [4], [7], [10]])
    np.testing.assert_allclose(Pool.mean(3, 1, ahead)(rows)[:, 0], expected, rtol=1e-6)
