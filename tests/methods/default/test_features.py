import numpy as np
import pytest
from sklearn.metrics import f1_score
from synthetic import activity

import doae
from doae import Recording
from doae.methods.default.features import fit_features
from doae.recordings.pieces import Piece


def filters_by_scale(alpha, eta):
    """For each scale, how many groups see each of two signals."""
    rng = np.random.default_rng(0)
    piece = Piece(rng.standard_normal((2000, 2), np.float32), np.full(2000, -1), None, 0)
    pyramid = fit_features([piece], np.array(alpha), np.array(eta), 8, 99, rng).stages[0]
    shapes = [octave for octave in pyramid.octaves if octave.filters.shape[-1] > 1]
    return {octave.scale: np.count_nonzero(octave.mixes, axis=0) for octave in shapes}


def test_alpha_shares_out_the_filters():
    counts = sum(filters_by_scale([1, 0.1], [64, 64]).values())
    assert counts[0] > 5 * counts[1] > 0


def test_slow_filters_go_to_the_signal_with_the_longer_memory():
    counts = filters_by_scale([1, 1], [4, 64])
    assert abs(counts[1][0] - counts[1][1]) <= 1
    assert counts[32][1] >= 2 * counts[32][0]


def test_a_quiet_rhythm_on_a_loud_slow_signal_is_found():
    def night(seed):
        rng, time = np.random.default_rng(seed), np.arange(12_000)
        is_burst = (time + rng.integers(600)) % 600 < 50
        slow = np.convolve(rng.standard_normal(len(time)), np.hanning(25), "same")
        values = slow + 0.1 * rng.standard_normal(len(time)) + 0.2 * is_burst * np.sin(1.6 * time)
        return Recording(values, labels=np.where(is_burst, "burst", None), subject=seed)

    model = doae.FrameClassifier(background="rest", random_state=0).fit([night(0), night(1)])
    test = night(2)
    assert f1_score(test.labels == "burst", model.predict(test)[0] == "burst") > 0.85


@pytest.mark.parametrize("channel", range(3))
def test_a_sensor_that_dies_after_training_costs_little(unseen, channel, default_model):
    values = unseen.values.copy()
    values[:, channel] = np.nan
    [probabilities] = default_model.predict_proba(unseen.replace(values=values))
    right = default_model.classes_[probabilities.argmax(axis=1)] == unseen.labels
    assert right.mean() > 0.9
    assert np.mean(probabilities.max(axis=1) < default_model.min_confidence_) < 0.1


def test_a_sensor_that_is_dead_in_one_class_does_not_stand_for_that_class():
    train = [activity(seed, [style] * 4) for seed in range(3) for style in ("walking", "running")]
    for recording in train[1:4:2]:
        recording.values[:, 0] = np.nan
    test = activity(9, ["walking"] * 4)
    test.values[:, 0] = np.nan
    assert doae.FrameClassifier(random_state=0).fit(train).score(test) > 0.9
