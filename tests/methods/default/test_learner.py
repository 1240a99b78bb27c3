import itertools

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from synthetic import activity

import doae
from doae import Recording
from doae.recordings.pieces import Piece, sample_pieces
from doae.stages import batch as running
from doae.stages.decision import posterior
from doae.stages.features import Bank
from doae.stages.stage import Reach


def test_a_few_labels_are_enough(train, unseen):
    first = train[0].replace(
        labels=np.where(np.arange(1200) % 200 // 60 == 1, train[0].labels, None)
    )
    model = doae.FrameClassifier(random_state=0).fit(
        [first, *(r.replace(labels=None) for r in train[1:])]
    )
    assert model.score(unseen) > 0.9


def test_an_activity_never_seen_gets_low_confidence(train):
    model = doae.FrameClassifier(random_state=0).fit(train)
    new = activity(9, ["walking", "shaking", "running", "01A"], run=400)
    confidence = model.predict_proba(new)[0].max(axis=1)
    assert roc_auc_score(new.labels != "shaking", confidence) > 0.9
    unknown = confidence < model.min_confidence_
    assert unknown[new.labels == "shaking"].mean() > 0.7
    assert unknown[new.labels != "shaking"].mean() < 0.05


def test_rare_events_are_found_in_background():
    day = (["01A"] * 12 + ["running"] + ["walking"] * 7) * 2
    recordings = [activity(seed, day, run=60) for seed in range(3)]
    events = [r.replace(labels=np.where(r.labels == "running", "burst", None)) for r in recordings]
    result = doae.evaluate(doae.FrameClassifier(background="none", random_state=0), events)
    assert result.events.to_dict("index") == {"burst": {"found": 6, "missed": 0, "invented": 0}}


def test_chunk_size_changes_nothing(model, unseen, monkeypatch):
    values = np.tile(unseen.values, (3, 1))
    values[500:700, 1] = np.nan
    long = Recording(values, unseen.channels)
    whole = model.predict_proba(long)[0]
    monkeypatch.setattr(running, "CHUNK_FRAMES", 1)
    monkeypatch.setattr(running, "CHUNK_ROWS", 37)
    np.testing.assert_allclose(model.predict_proba(long)[0], whole, atol=1e-4)


def test_the_bank_matches_a_plain_loop():
    rng = np.random.default_rng(0)
    x, weights = rng.standard_normal((23, 3), "f4"), rng.standard_normal((2, 3, 4), "f4")
    signals, lags = rng.integers(3, size=(2, 4)), rng.integers(-3, 4, size=(2, 4))
    low = rng.standard_normal((2, 3), "f4")
    mirrored = 22 - abs(22 - abs(np.arange(25)[:, None, None] - lags))
    responses = np.array([[weights[g] @ x[at[g], signals[g]] for g in (0, 1)] for at in mirrored])
    both = np.hstack([abs(responses), responses.clip(low, low + 1)]).reshape(5, 5, -1)
    result = Bank(signals, lags, weights, low, low + 1, block=5)(x)
    np.testing.assert_allclose(result, both.mean(axis=1), atol=1e-5)


@pytest.mark.parametrize("ahead", [0, 1, 2])
def test_the_smoother_matches_enumeration_of_every_path(ahead):
    rng = np.random.default_rng(0)
    likelihoods, transitions = rng.random((6, 3)), rng.dirichlet(np.ones(3), 3)
    expected = np.zeros((6, 3))
    for row in range(6):
        rows = np.arange(max(row - 2, 0), min(row + ahead + 1, 6))
        for path in map(np.array, itertools.product(range(3), repeat=len(rows))):
            chance = likelihoods[rows, path].prod() * transitions[path[:-1], path[1:]].prod()
            expected[row, path[row - rows[0]]] += chance
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(posterior(likelihoods, transitions, Reach(2, ahead)), expected)


def test_a_sample_of_large_data_keeps_rare_classes():
    labels = np.zeros(100_000, dtype=int)
    labels[[5, 70_000]] = 1, 2
    sample = sample_pieces([Piece(labels, labels, None, 0)], 1000, 100, np.random.default_rng(0))
    kept = np.concatenate([piece.labels for piece in sample])
    assert len(kept) == 1000
    assert set(kept) == {0, 1, 2}
