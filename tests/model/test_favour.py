from dataclasses import replace

import numpy as np
import pytest

import doae
from doae.model.favour import favoured
from doae.stages.decision import Smooth
from doae.stages.layers import Dense
from doae.stages.stage import through


@pytest.fixture(scope="module")
def quick(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train)


def with_head(quick, last):
    return replace(quick.fitted(), head=(last,), class_labels=("go", "stop"))


def test_a_weight_multiplies_the_odds(quick):
    model = with_head(quick, Dense(np.eye(2), np.zeros(2), "softmax"))
    rows = through(favoured(model, {"stop": 6}).head, np.log([[2.0, 1.0]]))
    np.testing.assert_allclose(rows, [[0.25, 0.75]], rtol=1e-6)


def test_a_weight_finds_a_bout_that_the_smoother_had_passed_over(quick):
    transitions = np.array([[0.99, 0.01], [0.1, 0.9]])
    model = with_head(quick, Smooth(transitions, 16, 1.0, 1.0, 1e-3, 16))
    rows = np.zeros((60, 4))
    rows[:, 0] = np.repeat([7, 1, 7], 20)
    assert through(model.head, rows)[30, 1] < 0.01  # Ten times these odds would still lose.
    found = through(favoured(model, {"stop": 10}).head, rows).argmax(axis=1)
    assert found[22:38].all()
    assert not found[:20].any()


def test_a_favoured_copy_predicts_and_saves_alike(quick, unseen, tmp_path):
    keen = doae.favour(quick, {"walking": 1e5})
    [labels] = keen.predict(unseen)
    assert np.sum(labels == "walking") > np.sum(quick.predict(unseen)[0] == "walking")
    keen.save(tmp_path / "m")
    np.testing.assert_array_equal(doae.load(tmp_path / "m").predict(unseen)[0], labels)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"flying": 2}, 'no class "flying" to favour. Choose from 01A, running, walking'),
        ({"walking": 0}, 'The weight of "walking" is 0. Give a positive number'),
        ({"walking": np.nan}, "is nan"),
        ("walking", "Give weights by class"),
    ],
)
def test_a_wrong_weight_is_refused(quick, weights, message):
    with pytest.raises(doae.DoaeError, match=message):
        doae.favour(quick, weights)
