import numpy as np

from doae.methods.dense.memory import eta_step


def test_eta_stays_positive_and_within_its_budget():
    rng, eta = np.random.default_rng(0), np.full(9, 3)
    for _ in range(10):
        previous, eta = eta, eta_step(eta, rng.random(eta.sum()), 27)
        assert eta.min() >= 1
        assert eta.sum() <= 27
        assert np.abs(eta - previous).max() <= 1
