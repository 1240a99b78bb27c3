import numpy as np

from doae.methods.training.focus import alpha_penalty, alpha_step, lag_gamma

RESIDUALS = np.array([0, 0.01, 0.5, 3])
GAMMA = np.array([1, 0.1, 0.4, 2])


def equation_7(alpha):
    """The gradient of the cost in α."""
    return RESIDUALS + GAMMA * (1 / (2 - alpha) - 1 / alpha)


def test_alpha_step_is_where_descent_on_equation_7_ends():
    alpha = np.ones(4)
    for _ in range(5000):
        alpha -= 0.02 * equation_7(alpha)
    np.testing.assert_allclose(alpha_step(RESIDUALS, GAMMA), alpha, atol=1e-6)


def test_the_penalty_has_the_gradient_of_equation_7():
    alpha = np.array([0.3, 0.8, 1.1, 1.5])
    slopes = [
        (alpha_penalty(alpha + step, GAMMA) - alpha_penalty(alpha - step, GAMMA)) / 2e-6
        for step in 1e-6 * np.eye(4)
    ]
    np.testing.assert_allclose(RESIDUALS + slopes, equation_7(alpha), atol=1e-6)


def test_gamma_decays_with_lag():
    np.testing.assert_allclose(lag_gamma(2, np.arange(3), True), 2 * np.exp([0, -1, -2]))
    np.testing.assert_allclose(lag_gamma(2, np.arange(3), False), 2)
