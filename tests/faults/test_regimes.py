import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal

from doae.faults.regimes import SHARED, TEMPERATURE, VARIANCE_FLOOR, Regimes


def test_a_guess_is_the_mixtures_conditional_mean():
    rng = np.random.default_rng(0)
    means, loadings = rng.standard_normal((2, 3)), rng.standard_normal((2, 2, 3))
    regimes = Regimes(1, means, loadings, noise=np.full((2, 3), 0.2), overall=np.eye(3))
    known = np.array([0.5, -1.0])
    log_likelihoods, guesses = [], []
    for mean, factors in zip(means, loadings, strict=True):
        covariance = factors.T @ factors + (0.2 + VARIANCE_FLOOR + SHARED) * np.eye(3)
        slopes = np.linalg.solve(covariance[:2, :2], covariance[:2, 2])
        guesses.append(mean[2] + slopes @ (known - mean[:2]))
        log_likelihoods.append(multivariate_normal(mean[:2], covariance[:2, :2]).logpdf(known))
    expected = softmax(np.array(log_likelihoods) / (3 * TEMPERATURE)) @ guesses
    guess = regimes.guess(np.tile([*known, 99], (20, 1)), lost=np.array([False, False, True]))
    np.testing.assert_allclose(guess, expected, rtol=1e-4)
