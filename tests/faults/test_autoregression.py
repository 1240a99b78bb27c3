import numpy as np

from doae.faults import autoregression


def test_the_banded_solve_is_least_squares():
    rng = np.random.default_rng(0)
    rough, missing = rng.standard_normal((30, 2)), rng.random((30, 2)) < 0.4
    missing[:2] = missing[-2:] = False
    last = np.linalg.inv(np.cov(rng.standard_normal((6, 20))))[-2:]

    def innovations(values):
        steps = autoregression.as_steps(np.hstack([values[:-2], values[1:-1], values[2:]]), 2)
        return np.linalg.solve(np.linalg.cholesky(last[:, -2:]), last @ steps.T).ravel()

    units = np.eye(60).reshape(60, 30, 2)[missing.ravel()]
    moves = np.linalg.lstsq(np.array([innovations(x) for x in units]).T, -innovations(rough))[0]
    np.testing.assert_allclose(
        (autoregression.least_innovations(last, rough, missing) - rough)[missing], moves, atol=1e-6
    )
