import numpy as np

from doae.methods.default.code import fit_code
from doae.methods.default.features import Features
from doae.recordings.pieces import Piece


def test_the_code_favours_what_the_runs_of_a_class_share():
    rng = np.random.default_rng(0)
    labels = np.tile([0, 1], 10).repeat(20)
    by_run = rng.standard_normal(20).repeat(20)
    values = np.column_stack([labels - 0.5, by_run]) + 0.1 * rng.standard_normal((400, 2))
    piece = Piece(values.astype(np.float32), labels, None, 0)
    features = Features((), [piece], np.eye(2, dtype=bool), np.arange(2), np.array([], dtype=int))

    def first_component(alpha):
        return fit_code(features, alpha, 2, rng)(piece.values)[:, 0]

    assert abs(np.corrcoef(first_component(np.ones(2)), labels)[0, 1]) > 0.97
    assert abs(np.corrcoef(first_component(np.array([1e-4, 1])), by_run)[0, 1]) > 0.97
    assert abs(np.corrcoef(first_component(None), labels)[0, 1]) < 0.9
