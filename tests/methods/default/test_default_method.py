import itertools

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score
from synthetic import activity, with_channels

import doae
from doae import Recording
from doae.recordings.chunks import Piece, sample_pieces
from doae.stages import batch as running
from doae.stages.base import Bank, Reach
from doae.stages.decision import posterior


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
    model = estimator(random_state=0).fit(cluttered)
    planted = ["noisy", "noisy", "irrelevant", "duplicate", "constant"]
    assert model.signals_.verdict.tolist() == ["useful"] * 3 + planted
    assert model.signals_.focus[["white", "spiky"]].max() < model.signals_.focus[:3].min() / 5
    assert set(model.model_.ranking[:3]) == {0, 1, 2}
    assert np.mean(model.model_.encoder[1].signals < 3) > 0.95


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
    model = doae.FrameClassifier(random_state=0).fit(seen)
    assert model.signals_.verdict["switch"] == "useful"
    assert model.score(new) > 0.95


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
    unknown = confidence < model.model_.min_confidence
    assert unknown[new.labels == "shaking"].mean() > 0.7
    assert unknown[new.labels != "shaking"].mean() < 0.05


def test_rare_events_are_found_in_background():
    day = (["01A"] * 12 + ["running"] + ["walking"] * 7) * 2
    recordings = [activity(seed, day, run=60) for seed in range(3)]
    events = [r.replace(labels=np.where(r.labels == "running", "burst", None)) for r in recordings]
    result = doae.evaluate(doae.FrameClassifier(background="none", random_state=0), events)
    assert result.events.to_dict("index") == {"burst": {"found": 6, "missed": 0, "invented": 0}}


def test_suggestions_cover_the_classes_and_avoid_what_is_labelled(train):
    blank = [r.replace(labels=None) for r in train]
    encoder = doae.SignalEncoder(random_state=0).fit(blank)

    def classes(table):
        by_name = {r.name: r.labels for r in train}
        return {by_name[x.file][round(25 * (x.start + x.end))] for x in table.itertuples()}

    table = doae.suggest(encoder, blank, count=4, seconds=1)
    np.testing.assert_allclose(table.end - table.start, 1)
    assert classes(table) == {"01A", "walking", "running"}
    partly = [r.replace(labels=np.where(r.labels == "running", None, r.labels)) for r in train]
    assert classes(doae.suggest(encoder, partly, count=3, seconds=1)) == {"running"}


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
