import numpy as np
import pytest

import doae
from doae import Recording
from doae.methods.default.network import Network
from doae.methods.default.rows import LabelledRows
from doae.recordings.pieces import Piece
from doae.stages.stage import exact_reach, through

N_WAVES = 32


def network(ahead=11):
    """On a code whose first columns are slow waves, and whose others are white noise."""
    rng = np.random.default_rng(0)
    codes = rng.standard_normal((2000, 128))
    codes[:, :N_WAVES] = 1.4 * np.sin(np.arange(2000)[:, None] / 20 + np.arange(N_WAVES))
    pieces = [Piece(np.float32(codes / 128**0.5), np.arange(2000) // 50 % 2, None, 0)]
    rows = LabelledRows(pieces, 2, rng)
    return Network(rows, [pieces[0].values], ahead, rng), pieces[0].values


@pytest.mark.parametrize("ahead", [0, 5, 99])
def test_the_stages_compute_what_was_trained(ahead):
    trained, codes = network(ahead)
    inputs = codes[None, :100] * trained.gain
    top = trained.cost.encode(trained.weights, inputs, 1, np.ones(5))[0]
    weights, bias = trained.weights.classifier
    expected = (np.maximum(top, 0) @ weights + bias)[:, :2]
    np.testing.assert_allclose(through(trained.stages(), codes[:100]), expected, atol=2e-3)
    assert exact_reach(trained.stages()).ahead == min(ahead, 31)


def test_pretraining_gives_up_on_what_cannot_be_restored():
    trained, _ = network()
    trained.pretrain(120, learn_alpha=True)
    alpha = trained.context.alpha
    assert alpha[:N_WAVES].min() > 2 * alpha[N_WAVES:].max()


def test_the_network_is_pretrained_and_then_tuned(default_model, train):
    pretraining, tuning = default_model.history_
    assert pretraining.costs["reconstruction"][-1] < 0.9 * pretraining.costs["reconstruction"][0]
    assert tuning.costs["cross_entropy"][-1] < 0.7 * tuning.costs["cross_entropy"][0]
    without = doae.FrameClassifier(pretrain=False, random_state=0).fit(train[:1])
    assert [phase.name for phase in without.history_] == ["labels"]


def test_the_network_learns_a_rule_in_time_that_ridge_cannot():
    def recording(seed):
        """Each level is labelled by whether it equals the one before."""
        rng = np.random.default_rng(seed)
        levels = rng.choice([-1, 1], 900)
        is_same = np.append(False, levels[2:] == levels[:-2])
        values = levels[1:].repeat(12) + 0.1 * rng.standard_normal(12 * 899)
        return Recording(values, labels=is_same.repeat(12).astype(int), subject=seed)

    train, test = [recording(0), recording(1)], recording(2)
    quick = doae.FrameClassifier(quick=True, random_state=0).fit(train).score(test)
    full = doae.FrameClassifier(random_state=0).fit(train).score(test)
    assert 1 - full < (1 - quick) / 2
