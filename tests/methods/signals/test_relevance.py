import numpy as np
from scipy.stats import f_oneway

from doae.methods.signals.relevance import label_relevance
from doae.recordings.pieces import Piece


def test_the_p_value_is_that_of_an_analysis_of_variance_over_runs():
    labels = np.tile([0, 1, 2], 5)
    # Large beside the floor on variance.
    means = 100 * (np.random.default_rng(0).standard_normal((15, 3)) + labels[:, None])
    runs = Piece(means.repeat(40, axis=0), labels.repeat(40), None, 0)
    expected = f_oneway(*(means[labels == k] for k in range(3))).pvalue.min()
    _, p_value = label_relevance([runs])
    np.testing.assert_allclose(p_value, [expected], rtol=1e-4)
