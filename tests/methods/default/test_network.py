import numpy as np
import pytest

import doae
from doae.methods.default.network import Network
from doae.methods.default.rows import Copies, LabelledRows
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
    return Network(rows, Copies([pieces[0].values]), ahead, rng), pieces[0].values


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


def test_the_network_alone_carries_the_labels_through_the_mixer(default_model, unseen):
    model = default_model.model_
    heads, mixer, _ = model.head
    outputs = through([*model.encoder, heads], unseen.values)
    outputs[:, :3] = 0  # Ridge's scores.
    guesses = model.classes[mixer(outputs)[:, :3].argmax(axis=1)]
    block = len(unseen) // len(guesses)
    assert np.mean(guesses == unseen.labels[block // 2 :: block]) > 0.9
