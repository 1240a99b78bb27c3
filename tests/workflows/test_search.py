import pytest
from synthetic import SMALL_PAPER

import doae
from doae import DoaeError
from doae.workflows import search as searching

SPARSE = {"method": "sparse", "hidden": SMALL_PAPER["hidden"], "epochs": 2, "random_state": 0}


@pytest.fixture
def calls(monkeypatch):
    """The subjects and estimator of each cross-validation."""
    seen, cross_validate = [], searching.cross_validate

    def spy(estimator, recordings, *arguments, **options):
        seen.append(({recording.subject for recording in recordings}, estimator))
        return cross_validate(estimator, recordings, *arguments, **options)

    monkeypatch.setattr(searching, "cross_validate", spy)
    return seen


def test_trials_spare_a_subject_and_keep_what_is_fixed(train, calls):
    found = doae.search(doae.FrameClassifier(**SPARSE, weight_decay=0.0), train, trials=3, folds=2)
    assert [len(subjects) for subjects, _ in calls] == [3, 3, 3, 4]
    assert {estimator.weight_decay for _, estimator in calls} == {0}
    assert calls[1][1].learning_rate == found.trials[1]["settings"]["learning_rate"]
    assert found.trials[0]["settings"] == {}
    assert set(found.trials[1]["settings"]) == {
        "learning_rate",
        "sparsity_target",
        "sparsity_weight",
    }
    best = max(found.trials, key=lambda trial: trial["macro_f1"])
    assert found.settings.items() >= best["settings"].items()
    assert doae.FrameClassifier(**found.settings).fit(train).score(train) > 0.6


def test_an_interrupted_search_goes_on_to_the_same_end(train, calls, tmp_path, monkeypatch):
    def search(**options):
        return doae.search(doae.FrameClassifier(**SPARSE), train, trials=3, folds=2, **options)

    def interrupted(work, tasks, title):
        yield from map(work, tasks[:2] if title == "Searching" else tasks)
        if title == "Searching":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(searching, "on_workers", interrupted)
        search(path=tmp_path / "s.json")
    resumed = search(path=tmp_path / "s.json")
    assert len(calls) == 4
    assert resumed == search()
    with pytest.raises(DoaeError, match=r"s.json holds a search of other data or options"):
        doae.search(doae.FrameClassifier(**SPARSE), train[1:], folds=2, path=tmp_path / "s.json")


def test_another_file_is_not_replaced(train, tmp_path):
    (tmp_path / "notes.json").write_text('{"mine": 1}')
    with pytest.raises(DoaeError, match=r"notes.json was not written by `doae search`"):
        doae.search(doae.FrameClassifier(), train, path=tmp_path / "notes.json")
    assert (tmp_path / "notes.json").read_text() == '{"mine": 1}'


def test_a_subclass_is_what_is_searched(train):
    class Stubborn(doae.FrameClassifier):
        def fit(self, X, y=None):
            raise NotImplementedError

    with pytest.raises(NotImplementedError):
        doae.search(Stubborn(), train)
