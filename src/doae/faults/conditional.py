"""The conditional Gaussian: each signal predicted from all the others, with one matrix inverse.

Let x have mean 0 and precision P, the inverse of its covariance. The residual of a group s of its
entries, given the rest, is

    x_s - E[x_s | the rest] = (P_ss)⁻¹ (P x)_s,  with covariance (P_ss)⁻¹.

P x is the gradient of the energy xᵀ P x / 2. `groups` is (signals, features): the entries of x
that belong to each signal.
"""

import numpy as np


def residual_covariances(precision: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(signals, features, features): (P_ss)⁻¹ for each signal s."""
    return np.linalg.inv(precision[groups[:, :, None], groups[:, None, :]])


def leave_one_out_residuals(
    precision: np.ndarray, gradient: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """(signals, features, frames), from `gradient`, which is P x with a column for each frame.

    >>> precision = np.linalg.inv([[1.0, 0.5], [0.5, 1.0]])
    >>> x = np.array([[2.0], [0.0]])
    >>> leave_one_out_residuals(precision, precision @ x, np.array([[0], [1]])).ravel().round(6)
    array([ 2., -1.])
    """
    return residual_covariances(precision, groups) @ gradient[groups]
