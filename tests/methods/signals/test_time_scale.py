import numpy as np
import pytest

import doae
from doae import Recording


@pytest.mark.parametrize(("rate", "run"), [(1, 40), (2000, 3000)])
def test_time_scales_follow_the_data(rate, run):
    """White noise whose loudness is the class, like EMG."""
    rng = np.random.default_rng(0)
    labels = [np.tile([0, 1, 2], 6).repeat(run) for _ in range(3)]
    loudness = np.array([[1, 1], [5, 1], [1, 5]])
    *seen, new = (
        Recording(loudness[y] * rng.standard_normal((len(y), 2)), rate=rate, labels=y)
        for y in labels
    )
    model = doae.FrameClassifier(random_state=0).fit(seen)
    assert model.score(new) > 0.9
    assert set(model.signals_.verdict) == {"useful"}
    assert run / 100 < model.model_.encoder[1].block < run / 5
