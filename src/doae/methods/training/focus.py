"""The residual weights α: how much the objective cares about each visible unit."""

import numpy as np


def alpha_step(residuals: np.ndarray, gamma: np.ndarray | float, prior: float = 1) -> np.ndarray:
    """The α at which the gradient of the cost, the paper's equation 7, is zero.

    α = 2γp / (e + γ + sqrt((e + γ)² - 2eγp))

    e is `residuals`, each unit's half mean squared residual, and p is `prior`.

    >>> alpha_step(np.array([0.0, 0.75]), gamma=1.0).round(3)
    array([1.   , 0.667])
    """
    total = residuals + gamma
    return 2 * gamma * prior / (total + np.sqrt(total**2 - 2 * residuals * gamma * prior))


def alpha_penalty(alpha: np.ndarray, gamma: np.ndarray, prior: float = 1) -> float:
    """The last term of the paper's equation 5.

    sum_j γ_j (p log(p / α_j) + (2 - p) log((2 - p) / (2 - α_j)))
    """
    divergence = prior * np.log(prior / alpha) + (2 - prior) * np.log((2 - prior) / (2 - alpha))
    return float(np.sum(gamma * divergence))


def lag_gamma(gamma: float, lags: np.ndarray, decays: bool) -> np.ndarray:
    """γ for each visible unit: constant, or γ·exp(-lag), which lets the past be forgotten."""
    return gamma * np.exp(-lags.astype(np.float64) * decays)
