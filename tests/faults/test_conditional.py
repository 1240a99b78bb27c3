import numpy as np

from doae.faults.conditional import leave_one_out_residuals, residual_covariances


def test_residuals_are_those_of_a_regression_on_the_other_signals():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((50, 6)) @ rng.standard_normal((6, 6))
    precision = np.linalg.inv(rows.T @ rows / len(rows))
    groups = np.array([[0, 3], [1, 5], [4, 2]])
    residuals = leave_one_out_residuals(precision, precision @ rows.T, groups)
    covariances = residual_covariances(precision, groups)
    for group, residual, covariance in zip(groups, residuals, covariances, strict=True):
        others = np.delete(rows, group, axis=1)
        expected = rows[:, group] - others @ np.linalg.lstsq(others, rows[:, group])[0]
        np.testing.assert_allclose(residual.T, expected, atol=1e-8)
        np.testing.assert_allclose(covariance, expected.T @ expected / len(rows), atol=1e-8)
