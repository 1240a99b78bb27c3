import numpy as np
import pytest
from sklearn.metrics import f1_score
from synthetic import activity, with_channels

import doae
from doae.recordings.labels import with_background
from doae.workflows.evaluate import cross_validate
from doae.workflows.partitions import partitions


@pytest.fixture
def folds_seen():
    """The recordings that each fold's fit is given."""
    return []


@pytest.fixture
def evaluate(folds_seen):
    class Watched(doae.FrameClassifier):
        def fit(self, X, y=None):
            folds_seen.append(X)
            return super().fit(X, y)

    return lambda recordings, folds=2: doae.evaluate(
        Watched(quick=True, random_state=0), recordings, folds=folds
    )


def test_even_unlabelled_recordings_of_a_test_subject_stay_out(evaluate, train, folds_seen):
    result = evaluate([*train, *(r.replace(values=-r.values, labels=None) for r in train)])
    first, second = ({r.subject for r in fold} for fold in folds_seen)
    assert result.split == "subject"
    assert len(first) == len(second) == 2
    assert not first & second
    assert result.confusion.to_numpy().sum() == sum(map(len, train))
    assert result.accuracy > 0.9


def test_without_subjects_it_holds_out_recordings(evaluate, train):
    assert evaluate([r.replace(subject=None) for r in train]).split == "recording"


def test_one_recording_is_split_by_time_with_a_margin(evaluate, folds_seen):
    result = evaluate([activity(0, ["01A", "walking", "running"] * 2, run=450)])
    assert result.split == "time block"
    first, second = (np.concatenate([r.times for r in fold]) for fold in folds_seen)
    assert np.abs(first[:, None] - second).min() > 1
    assert result.accuracy > 0.9
    assert result.events[["found", "missed"]].to_numpy().sum() == 6
    assert "too few to tell how good it is: 6 labelled runs" in result.caveat


@pytest.mark.parametrize("n_originals", [1, 3])
def test_no_frame_of_a_copy_is_on_both_sides_or_scored_twice(n_originals, caplog):
    originals = [activity(seed, ["01A", "walking", "running"] * 2) for seed in range(n_originals)]
    copies = [r.cut(300, len(r)).replace(subject=f"{r.subject} again", name="b") for r in originals]
    parts = partitions(doae.FrameClassifier(random_state=0), [*copies, *originals], 3)
    n_scored = 0
    for fold in parts.folds:
        learned, tested = (parts.cut(spans) for spans in fold)
        scored = np.concatenate([r.values[r.labels != None, 0] for r in tested])  # noqa: E711
        assert not np.isin(scored, np.concatenate([r.values[:, 0] for r in learned])).any()
        n_scored += len(scored)
    assert n_scored == sum(map(len, originals))
    assert "b repeats 900 frames of r0.csv" in caplog.text


def test_a_subject_is_one_however_its_number_is_written(train):
    named = [r.replace(subject=x) for r, x in zip(train, ["01", "1", "2", "002"], strict=True)]
    parts = partitions(doae.FrameClassifier(random_state=0), named, 5)
    assert sorted([at for at, _ in fold.test] for fold in parts.folds) == [[0, 1], [2, 3]]


def test_a_copy_of_the_labels_is_in_no_model(train, evaluate, folds_seen):
    leaky = [with_channels(r, code=np.unique(r.labels, return_inverse=True)[1]) for r in train[:2]]
    evaluate(leaky)
    assert {r.channels for fold in folds_seen for r in fold} == {("x", "y", "z")}
    assert doae.FrameClassifier(quick=True).fit(leaky).signals_.index.tolist() == ["x", "y", "z"]


def test_a_class_that_one_subject_has_stays_aligned(evaluate, train):
    result = evaluate([*train, activity(7, ["01A", "jumping", "running", "walking"])], folds=5)
    assert result.confusion.index.tolist() == ["01A", "jumping", "running", "walking"]
    assert result.f1.round().to_dict() == {"01A": 1, "jumping": 0, "running": 1, "walking": 1}
    assert result.groups.accuracy.idxmin() == "s7"
    assert result.scarce_classes.tolist() == ["jumping"]
    counts = result.confusion.to_numpy().ravel()
    truth, guess = np.indices((4, 4)).reshape(2, -1)
    assert result.macro_f1 == pytest.approx(
        f1_score(truth, guess, average="macro", sample_weight=counts)
    )


def test_the_estimator_itself_is_not_fitted(train):
    estimator = doae.FrameClassifier(quick=True, random_state=0)
    doae.evaluate(estimator, train[:2], folds=2)
    assert not hasattr(estimator, "model_")


def test_labels_that_a_model_made_are_learned_from_and_never_scored(evaluate, train, folds_seen):
    origins = np.repeat(["drawn", "accepted"], 600)
    result = evaluate([r.replace(origins=origins) for r in train])
    assert result.confusion.to_numpy().sum() == 4 * 600
    assert all(label is not None for fold in folds_seen for r in fold for label in r.labels)
    with pytest.raises(doae.DoaeError, match="Every label was made by a model"):
        evaluate([r.replace(origins="state") for r in train])


def test_a_learning_curve_does_not_turn_the_labels_that_it_drops_into_background(train):
    shares = []

    class Counting(doae.FrameClassifier):
        def fit(self, X, y=None):
            labels = np.concatenate([r.labels for r in with_background(X, self.background)])
            shares.append(np.mean(labels == "rest"))
            return super().fit(X, y)

    sparse = [r.replace(labels=np.where(r.labels == "01A", None, r.labels)) for r in train[:2]]
    estimator = Counting(quick=True, background="rest", random_state=0)
    cross_validate(estimator, sparse, 2, first_only=True, learning_curve=True)
    np.testing.assert_allclose(shares, np.array([1, 1 / 8, 1 / 4, 1 / 2]) / 3)


def test_a_model_of_numbers_is_scored_on_labels_read_as_text(train, unseen):
    def numbered(recording, kind):
        return recording.replace(labels=(recording.labels == "walking").astype(int).astype(kind))

    model = doae.FrameClassifier(quick=True).fit([numbered(r, int) for r in train[:2]])
    result = doae.evaluate(model, numbered(unseen, str), refit=False)
    assert result.accuracy == pytest.approx(model.score(numbered(unseen, int)))
