"""What holds for every method."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from synthetic import CHANNELS, activity, with_channels

import doae
from doae import DoaeError, Recording
from doae.estimators import frames


def probabilities(model, recording):
    return model.predict_proba([recording])[0]


def test_labels_a_new_subject_with_whole_strings(model, unseen):
    assert model.score(unseen) > 0.9
    assert set(model.predict(unseen)[0]) == {"01A", "walking", "running"}
    np.testing.assert_allclose(probabilities(model, unseen).sum(axis=1), 1, atol=1e-5)


def test_the_same_seed_gives_the_same_file(model, train, tmp_path):
    model.save(tmp_path / "a")
    clone(model).fit(train).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_company_does_not_change_a_prediction(model, unseen):
    wild = unseen.replace(values=1000 * unseen.values)
    together = model.predict_proba([wild, unseen])[1]
    np.testing.assert_array_equal(together, probabilities(model, unseen))


def test_channels_are_matched_by_name(model, unseen):
    shuffled = unseen.replace(values=unseen.values[:, ::-1], channels=["Z", "y", "x"])
    extra = with_channels(shuffled, battery=np.ones(len(unseen)))
    np.testing.assert_allclose(probabilities(model, extra), probabilities(model, unseen), atol=1e-5)
    with pytest.raises(DoaeError, match=r'r9.csv: the channel "y" is missing. If it is "yaw"'):
        model.predict(unseen.replace(channels=["x", "yaw", "z"]))


def test_no_window_crosses_a_boundary(model, unseen):
    joined = probabilities(model, unseen.replace(boundaries=[333]))
    np.testing.assert_array_equal(joined[333:], probabilities(model, unseen.cut(333, len(unseen))))


def test_another_rate_gets_a_label_for_each_of_its_own_frames(model, unseen):
    fast = Recording(unseen.values.repeat(3, axis=0), CHANNELS, 150, unseen.labels.repeat(3))
    assert len(model.predict(fast)[0]) == len(fast)
    assert model.score(fast) > 0.88


def test_awkward_recordings_work(settings_of_method, train, unseen):
    rng = np.random.default_rng(0)

    def spoil(recording):
        values = np.where(rng.random(recording.values.shape) < 0.03, np.nan, recording.values)
        values[100:130], values[7, 0] = np.nan, np.inf
        labels = np.where(np.arange(len(recording)) % 200 < 120, recording.labels, None)
        fixed, dead = np.full(len(recording), 14.62), np.full(len(recording), np.nan)
        spoiled = with_channels(recording.replace(values=values, labels=labels), a=fixed, b=dead)
        spoiled.values.flags.writeable = False
        return spoiled

    awkward = [*map(spoil, train), spoil(train[0]).cut(0, 1), spoil(train[1]).cut(0, 3)]
    model = doae.FrameClassifier(**settings_of_method).fit(awkward)
    assert model.signals_.verdict.tolist() == ["useful"] * 3 + ["constant"] * 2
    for rows, recording in zip(model.predict_proba(awkward), awkward, strict=True):
        assert rows.shape == (len(recording), 3)
        assert np.isfinite(rows).all()
    assert model.score(spoil(unseen)) > 0.85


def test_the_encoder_gives_a_code_a_frame(settings_of_method, train, unseen):
    encoder = doae.SignalEncoder(**settings_of_method).fit([r.values for r in train])
    [code] = encoder.transform(unseen.values)
    assert code.shape == (len(unseen), 12 if "hidden" in settings_of_method else 64)
    assert encoder.score(unseen.values) > 0.2
    assert encoder.signals_.relevance.isna().all()


def test_number_types_agree(train, unseen):
    def fitted(dtype):
        X = [(100 * r.values).round().astype(dtype) for r in [*train, unseen]]
        model = doae.FrameClassifier(quick=True, random_state=0).fit(
            X[:-1], [r.labels for r in train]
        )
        return model.predict_proba(X[-1])[0]

    expected = fitted(np.float64)
    for dtype in (np.int16, np.float32):
        np.testing.assert_allclose(fitted(dtype), expected, atol=1e-3)


def test_data_frames_keep_time_and_labels_out_of_the_signals(train):
    tables = [
        pd.DataFrame(r.values, columns=CHANNELS).assign(
            time=r.times, label=np.where(r.labels == "walking", -1, 1)
        )
        for r in train
    ]
    model = doae.FrameClassifier(quick=True, random_state=0).fit(tables)
    assert model.signals_.index.tolist() == CHANNELS
    assert model.classes_.tolist() == [-1, 1]
    assert model.score(tables[0]) > 0.95


def test_grid_search(train):
    classifier = doae.FrameClassifier(quick=True, random_state=0)
    search = GridSearchCV(classifier, {"learn_eta": [True, False]}, cv=2)
    search.fit([r.values for r in train], [r.labels for r in train])
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, None, "r0.csv: no frame has a label. Add a label column"),
        ({}, "walk", 'r0.csv: the only class is "walk". Label a second'),
        ({}, ["a", 1] * 600, "The labels mix types"),
        ({}, np.arange(1200), "1200 classes, past the limit of 1000"),
        ({}, ["a", "b"], r"labels of shape \(2,\) for 1200 frames"),
        ({"method": "deep"}, None, 'no method "deep". Choose from: default, paper'),
        ({"gamma": 1}, None, 'The method "default" has no setting "gamma"'),
        ({"method": "paper", "hidden": (9, 0)}, None, "Give a whole number from 1 to 8192"),
    ],
)
def test_mistakes_are_explained(settings, labels, message):
    with pytest.raises(DoaeError, match=message):
        doae.FrameClassifier(**settings).fit([activity(0).replace(labels=labels)])


def test_predicting_needs_a_fit(unseen):
    with pytest.raises(NotFittedError):
        doae.FrameClassifier().predict(unseen)


@pytest.fixture
def fault_fits(monkeypatch):
    """An entry for each time that a fault model is fitted."""
    calls = []
    fit = frames.fit_fault_model
    monkeypatch.setattr(frames, "fit_fault_model", lambda *x: calls.append(x) or fit(*x))
    return calls


def test_folds_and_searches_fit_no_fault_model(train, unseen, fault_fits):
    classifier = doae.FrameClassifier(quick=True, random_state=0)
    doae.search(classifier, train, trials=1, folds=2)
    best = GridSearchCV(classifier, {"learn_eta": [False]}, cv=2).fit(train).best_estimator_
    best.predict(unseen)
    assert not fault_fits
    best.anomaly_score(unseen)
    best.impute(unseen)
    assert len(fault_fits) == 1


def test_the_fault_model_is_of_the_data_as_it_was_at_the_last_fit(train, unseen):
    values = train[0].values.copy()
    expected = doae.SignalEncoder(random_state=0).fit(values).anomaly_score(unseen.values)
    encoder = doae.SignalEncoder(random_state=0).fit(train[1].values)
    encoder.anomaly_score(unseen.values)
    encoder.fit(values)
    values[:] = 0
    np.testing.assert_array_equal(encoder.anomaly_score(unseen.values), expected)


def test_a_pickle_holds_the_fault_model_and_no_training_data(train, unseen, fault_fits):
    encoder = doae.SignalEncoder(random_state=0).fit(train[0])
    pickled = pickle.dumps(encoder)
    assert train[0].values[5].tobytes() not in pickled
    copy = pickle.loads(pickled)
    np.testing.assert_array_equal(copy.anomaly_score(unseen), encoder.anomaly_score(unseen))
    assert len(fault_fits) == 1


def test_a_bare_array_has_the_channels_of_training(default_model, unseen):
    bare = default_model.predict_proba(unseen.values)
    np.testing.assert_array_equal(bare, default_model.predict_proba(unseen))
    with pytest.raises(doae.DoaeError, match='the channel "x" is missing'):
        default_model.predict(unseen.values[:, :2])
