import numpy as np
import pytest

import doae
from doae import Recording
from doae.methods.signals.scaling import fit_scale
from doae.methods.signals.time_scale import choose_block
from doae.recordings.pieces import Piece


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
    model = doae.FrameClassifier(quick=True, random_state=0).fit(seen)
    assert model.score(new) > 0.9
    assert set(model.signals_.verdict) == {"useful"}
    assert run / 100 < model.model_.encoder[1].block < run / 5


def test_stretches_that_cut_runs_short_do_not_shorten_the_block():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((120_000, 1)).astype(np.float32)
    whole = np.tile(np.repeat([0, 1], 300), 200)
    whole[-300:] = 2
    cut = np.full(len(whole), -1)
    # The last stretch catches a few frames of the third class.
    for start in [*rng.integers(100_000, size=20), len(whole) - 550]:
        cut[start : start + 256] = whole[start : start + 256]
    blocks = []
    for labels in (whole, cut):
        pieces = [Piece(values, labels, None, 0)]
        blocks.append(choose_block(pieces, fit_scale(pieces), rng))
    assert blocks[1] >= blocks[0] / 2
