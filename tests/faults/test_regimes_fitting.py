import numpy as np

from doae.faults.detector import signal_features
from doae.faults.regimes_fitting import fit_regimes


def test_rest_and_movement_get_regimes_of_their_own():
    rng = np.random.default_rng(0)
    segments = [size * rng.standard_normal((3000, 2)) for size in (0.1, 2)]
    features = np.hstack([signal_features(segment)[0] for segment in segments])
    regimes = fit_regimes(segments, features, rng)
    variances = np.mean(np.sum(regimes.loadings**2, axis=1) + regimes.noise, axis=1)
    is_rest = variances < 0.02
    assert (variances[~is_rest] > 2).all()
    at_rest, moving = (regimes.weights(segment)[is_rest].sum() for segment in segments)
    assert moving < 0.5 < at_rest
