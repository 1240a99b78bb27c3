import numpy as np
import pytest
from sklearn.metrics import f1_score
from synthetic import activity

import doae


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
        Watched(random_state=0), recordings, folds=folds
    )


def test_even_unlabelled_recordings_of_a_test_subject_stay_out(evaluate, train, folds_seen):
    result = evaluate([*train, *(r.replace(labels=None) for r in train)])
    first, second = ({r.subject for r in fold} for fold in folds_seen)
    assert result.split == "subject"
    assert len(first) == len(second) == 2
    assert not first & second
    assert result.confusion.to_numpy().sum() == sum(map(len, train))
    assert result.accuracy > 0.9


def test_without_subjects_it_holds_out_recordings(evaluate, train):
    assert evaluate([r.replace(subject=None) for r in train]).split == "recording"


def test_one_recording_is_split_by_time_with_a_margin(evaluate, folds_seen):
    result = evaluate([activity(0, ["01A", "walking", "running"], run=900)])
    assert result.split == "time block"
    first, second = (np.concatenate([r.times for r in fold]) for fold in folds_seen)
    assert np.abs(first[:, None] - second).min() > 1
    assert result.accuracy > 0.9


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
    estimator = doae.FrameClassifier(random_state=0)
    doae.evaluate(estimator, train[:2], folds=2)
    assert not hasattr(estimator, "model_")
