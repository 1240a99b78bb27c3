import numpy as np

from doae.faults.regimes_fitting import fit_regimes


def test_rest_and_movement_get_regimes_of_their_own():
    rng = np.random.default_rng(0)
    segments = [size * rng.standard_normal((3000, 2)) for size in (0.1, 2)]
    regimes = fit_regimes(segments, rng)
    is_rest = np.array(
        [np.diag(regimes.covariance(x)).mean() < 1 for x in np.eye(len(regimes.means))]
    )
    at_rest, moving = (regimes.weights(segment)[is_rest].sum() for segment in segments)
    assert moving < 0.05
    assert at_rest > 0.95
