import numpy as np
import pytest
from scipy.signal import lfilter
from synthetic import activity, with_channels

import doae


@pytest.fixture(scope="module")
def cluttered():
    rng, recordings = np.random.default_rng(0), []
    for recording in map(activity, range(8)):
        white, steps, spikes = rng.standard_normal((3, len(recording)))
        spikes *= np.where(rng.random(len(recording)) < 0.01, 30, 0.1)
        copy = 32 + 1.8 * recording.values[:, 0]
        planted = {"white": white, "spiky": spikes, "drift": steps.cumsum(), "copy": copy}
        recordings.append(with_channels(recording, **planted, still=0 * white))
    return recordings


@pytest.mark.parametrize("estimator", [doae.FrameClassifier, doae.SignalEncoder])
def test_verdicts_name_what_was_planted(estimator, cluttered):
    model = estimator(quick=True, random_state=0).fit(cluttered)
    planted = ["noisy", "noisy", "irrelevant", "duplicate", "constant"]
    assert model.signals_.verdict.tolist() == ["useful"] * 3 + planted
    assert model.signals_.focus[["white", "spiky"]].max() < model.signals_.focus[:3].min() / 5
    assert set(model.ranking_[:3]) == {"x", "y", "z"}
    mixes = np.vstack([octave.mixes for octave in model.model_.encoder[1].octaves])
    assert np.mean(np.nonzero(mixes)[1] < 3) > 0.95


def test_a_slow_signal_gets_more_memory():
    noise = np.random.default_rng(0).standard_normal((2, 6000))
    values = np.column_stack(
        [lfilter([1], [1, -a], x) for a, x in zip((0.3, 0.97), noise, strict=True)]
    )
    fast, slow = doae.SignalEncoder(random_state=0).fit(values).signals_.memory
    assert slow > 3 * fast


def test_a_lone_level_that_decides_the_label_is_not_taken_for_drift(train):
    rng = np.random.default_rng(0)

    def with_switch(recording):
        on = rng.permutation([0, 1] * 2).repeat(300)
        return with_channels(recording, switch=on + 0.2 * rng.standard_normal(1200)).replace(
            labels=on
        )

    *seen, new = map(with_switch, [*train, activity(9)])
    model = doae.FrameClassifier(quick=True, random_state=0).fit(seen)
    assert model.signals_.verdict["switch"] == "useful"
    assert model.score(new) > 0.95
