import itertools

import numpy as np
import pytest

from doae.stages.decision import Head, Smooth, posterior
from doae.stages.stage import Reach


@pytest.mark.parametrize("ahead", [0, 1, 2])
def test_the_smoother_matches_enumeration_of_every_path(ahead):
    rng = np.random.default_rng(0)
    likelihoods, transitions = rng.random((6, 3)), rng.dirichlet(np.ones(3), 3)
    expected = np.zeros((6, 3))
    for row in range(6):
        rows = np.arange(max(row - 2, 0), min(row + ahead + 1, 6))
        for path in map(np.array, itertools.product(range(3), repeat=len(rows))):
            chance = likelihoods[rows, path].prod() * transitions[path[:-1], path[1:]].prod()
            expected[row, path[row - rows[0]]] += chance
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(posterior(likelihoods, transitions, Reach(2, ahead)), expected)


def test_support_falls_with_distance_from_the_class():
    eye = np.eye(2, dtype=np.float32)
    head = Head(eye, np.zeros(2), eye, centres=eye, spreads=np.full(2, 4.0), distance_weight=2.0)
    [output] = head(np.float32([[1, 4]]))
    far = np.array([4, np.sqrt(10)])
    np.testing.assert_allclose(output, [1, 4, *(2 * (1 - far / 2) - far)], rtol=1e-6)


def test_low_support_lowers_confidence_but_keeps_the_class():
    smooth = Smooth(np.eye(2), lag=0, sharpness=1, evidence=1, floor=0, ahead=0, slope=1)
    rows = np.array([[np.log(9), 0, support, support] for support in (0, np.log(0.5))])
    np.testing.assert_allclose(smooth(rows), [[0.9, 0.1], [0.75, 0.25]])
