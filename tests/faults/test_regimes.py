import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, multivariate_t

from doae.faults.regimes import Regimes


@pytest.mark.parametrize("degrees", [None, 5.0])
def test_a_guess_is_the_mixtures_conditional_mean(degrees):
    rng = np.random.default_rng(0)
    means, loadings = rng.standard_normal((2, 3)), rng.standard_normal((2, 2, 3))
    regimes = Regimes(1, means, loadings, np.full((2, 3), 0.2), np.eye(3), degrees=degrees)
    known = np.array([0.5, -1.0])
    log_likelihoods, guesses = [], []
    for mean, factors in zip(means, loadings, strict=True):
        covariance = factors.T @ factors + (0.2 + regimes.floor + regimes.shared) * np.eye(3)
        slopes = np.linalg.solve(covariance[:2, :2], covariance[:2, 2])
        guesses.append(mean[2] + slopes @ (known - mean[:2]))
        marginal = multivariate_normal(mean[:2], covariance[:2, :2])
        if degrees:  # The exponent counts the whole window, with the lost value.
            marginal = multivariate_t(mean[:2], covariance[:2, :2] * 5 / 6, df=6)
        log_likelihoods.append(marginal.logpdf(known))
    expected = softmax(np.array(log_likelihoods) / (3 * regimes.temperature)) @ guesses
    guess = regimes.guess(np.tile([*known, 99], (20, 1)), lost=np.array([False, False, True]))
    np.testing.assert_allclose(guess, expected, rtol=1e-4)
