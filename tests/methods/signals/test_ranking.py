import numpy as np

from doae.methods.signals.features import N_FEATURES
from doae.methods.signals.ranking import rank_signals


def test_a_weaker_signal_with_news_comes_before_a_copy():
    rng = np.random.default_rng(0)
    first, second = rng.choice([-1, 1], (2, 2000))
    signals = np.column_stack([first, first, second, 0 * first]).repeat(N_FEATURES, axis=1)
    noise = np.repeat([0.1, 0.2, 0.6, 1], N_FEATURES) * rng.standard_normal(signals.shape)
    rows = (signals + noise) / (signals + noise).std(axis=0)
    labels = (first > 0) + 2 * (second > 0)
    assert rank_signals(rows, labels, np.ones(4)) == (0, 2, 1, 3)
