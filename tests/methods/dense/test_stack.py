"""The stack's schedule, as the paper's method runs it."""

import numpy as np
import pytest
from synthetic import SMALL_PAPER, activity, with_channels

import doae
from doae.methods.training import loop
from doae.workflows.demo import read_trials, run_demo


def test_history_follows_the_schedule(paper_model):
    steps = ["layer 1", "layer 2", "unsupervised", "softmax", "supervised"]
    assert [phase.name for phase in paper_model.history_] == [*steps, *steps, "softmax", "final"]
    first = paper_model.history_[0]
    terms = {"reconstruction", "weight_decay", "sparsity", "alpha_penalty", "validation"}
    assert set(first.costs) == terms
    assert first.alpha.shape == (len(first.costs["sparsity"]), first.eta.sum())
    assert np.all(first.alpha[: SMALL_PAPER["warm_up"]] == 1)
    assert np.all(first.alpha[SMALL_PAPER["warm_up"]] < 1)
    assert paper_model.history_[4].alpha.size == 0
    for layer in (0, 1):
        assert (
            np.abs(paper_model.history_[5 + layer].eta - paper_model.history_[layer].eta).max() == 1
        )


def test_other_rounds_folds_and_lengths_compile_nothing(paper_model):
    compiled = loop._epoch._cache_size()
    others = [activity(seed, run=90 + 7 * seed) for seed in range(3)]
    doae.FrameClassifier(**SMALL_PAPER, random_state=1).fit(others)
    assert loop._epoch._cache_size() == compiled


def test_planted_noise_gets_the_lowest_alpha_and_loses_memory(train):
    rng = np.random.default_rng(0)
    noisy = [with_channels(r, hiss=rng.standard_normal(len(r))) for r in train]
    encoder = doae.SignalEncoder(method="paper", rounds=2, random_state=0).fit(noisy)
    assert encoder.signals_.focus.idxmin() == "hiss"
    assert encoder.history_[-1].eta[-1] == 4


def test_kept_weights_give_the_next_round_a_head_start(train, paper_model):
    kept = doae.FrameClassifier(**SMALL_PAPER, keep_weights=True, random_state=0).fit(train)
    costs = [model.history_[5].costs["reconstruction"][0] for model in (kept, paper_model)]
    assert costs[0] < 0.6 * costs[1]


def test_autoregression_lowers_the_first_layers_error(train):
    settings = SMALL_PAPER | {"hidden": (1,), "rounds": 1, "learn_alpha": False, "random_state": 0}
    plain, linked = (
        doae.SignalEncoder(**settings, autoregressive=on).fit(train).history_[0].costs["validation"]
        for on in (False, True)
    )
    assert linked.min() < 0.85 * plain.min()


@pytest.mark.parametrize("method", ["sparse", "denoising"])
def test_baselines_learn_without_alpha_or_eta(method, train, unseen):
    settings = {"hidden": (16, 12), "learning_rate": 0.01, "random_state": 0}
    model = doae.FrameClassifier(method=method, **settings).fit(train)
    assert model.score(unseen) > 0.9
    assert set(model.signals_.focus) == {1}
    assert set(model.signals_.memory) == {5}
    assert set(model.history_[1].eta) == {1}


def test_training_stops_when_validation_does(train):
    rng = np.random.default_rng(0)
    hopeless = [r.replace(labels=rng.permutation(r.labels)) for r in train]
    settings = SMALL_PAPER | {"epochs": 60, "patience": 2, "warm_up": 0}
    supervised = doae.FrameClassifier(**settings, random_state=0).fit(hopeless).history_[4]
    errors = supervised.costs["validation"]
    assert len(errors) == errors.argmin() + 3


def test_the_paper_method_learns_motion_styles():
    demo = run_demo(doae.FrameClassifier(method="paper", rounds=1, random_state=0), read_trials())
    assert demo.evaluation.accuracy > 0.85
    assert demo.classifier.signals_.verdict["lclavicle ry"] == "constant"
