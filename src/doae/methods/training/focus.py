"""The residual weights α: how much the objective cares about each visible unit."""

import numpy as np


def alpha_step(residuals: np.ndarray, gamma: np.ndarray | float) -> np.ndarray:
    """The α at which the gradient of the cost, the paper's equation 7, is zero.

    α = 2γ / (e + γ + sqrt((e + γ)² - 2eγ))

    e is `residuals`, each unit's half mean squared residual.

    >>> alpha_step(np.array([0.0, 0.75]), gamma=1.0).round(3)
    array([1.   , 0.667])
    """
    total = residuals + gamma
    return 2 * gamma / (total + np.sqrt(total**2 - 2 * residuals * gamma))


def alpha_penalty(alpha: np.ndarray, gamma: np.ndarray) -> float:
    """The last term of the paper's equation 5, which is 0 where α is 1.

    sum_j γ_j (log(1 / α_j) + log(1 / (2 - α_j)))
    """
    return float(np.sum(gamma * (np.log(1 / alpha) + np.log(1 / (2 - alpha)))))


def lag_gamma(gamma: float, lags: np.ndarray, decays: bool) -> np.ndarray:
    """γ for each visible unit: constant, or γ·exp(-lag), which lets the past be forgotten."""
    if decays:
        return gamma * np.exp(-lags.astype(np.float64))
    return np.full(len(lags), float(gamma))
