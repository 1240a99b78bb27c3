import numpy as np
import pytest
from synthetic import activity

import doae
from doae.labeller.scores import Scores
from doae.recordings.clock import Clock
from doae.recordings.splits import Span
from doae.workflows.comparison import Comparison
from doae.workflows.fit import fit_and_save
from doae.workflows.guesses import Guess
from doae.workflows.partitions import partitions
from doae.workflows.scoring import score
from doae.workflows.sparse_events import looks_like_events

QUICK = doae.FrameClassifier(quick=True, random_state=0)


def scored(given, guessed):
    """Each is a list of runs' lengths, which take turns at "go" and "stop"."""
    classes = np.array(["go", "stop"], dtype=object)
    truth, numbers = (np.repeat(np.arange(len(x)) % 2, x) for x in (given, guessed))
    recording = doae.Recording(np.zeros(len(truth)), rate=10, labels=classes[truth])
    guess = Guess(numbers, np.ones(len(truth)), np.zeros(len(truth), dtype=bool))
    folds = [[Span(0, slice(0, len(truth)))]]
    return score(Comparison("recording", classes, [recording], folds, {0: guess}, "go"))


def test_labels_that_only_name_their_own_run_score_no_better_than_guessing():
    styles = ["walking", "running", "running", "walking"]
    labels = np.repeat(["a", "b", "a", "b"], 200)
    result = doae.evaluate(QUICK, activity(0, styles).replace(labels=labels))
    assert result.split == "time block"
    assert "than always guessing" in result.failings[0]


def test_a_class_with_one_run_is_not_scored_and_the_methods_say_so():
    result = doae.evaluate(QUICK, activity(0, ["walking", "running", "01A", "walking", "running"]))
    assert result.f1.isna().to_dict() == {"01A": True, "running": False, "walking": False}
    assert result.macro_f1 == pytest.approx(result.f1.mean())
    assert 'There is no score for "01A": a class with one labelled run' in result.methods
    assert "too few to tell how good it is: 4 labelled runs" in result.methods


def test_one_run_of_each_class_gives_a_model_but_no_score(tmp_path):
    recordings = [activity(0, ["walking", None, "running"])]
    fitted = fit_and_save(QUICK, recordings, tmp_path / "m.doae", True, None)
    assert fitted.evaluation is None
    assert "Label each class in at least two places" in fitted.failure


def test_a_run_that_two_sensors_recorded_at_once_is_not_learned_from_the_other():
    styles = ["walking", "running"] * 2
    clock = Clock(1.7e9, dated=True)
    wrists = [activity(seed, styles).replace(subject="ann", clock=clock) for seed in (0, 1)]
    parts = partitions(QUICK, wrists, 5)
    for fold in parts.folds:
        learned, tested = (np.concatenate([x.times for x in parts.cut(spans)]) for spans in fold)
        assert not np.isin(tested, learned).any()


def test_fit_holds_out_the_fold_that_has_every_class():
    styles = [["walking"]] * 3 + [["walking", "running"]] * 2
    parts = partitions(QUICK, [activity(seed, own) for seed, own in enumerate(styles)], 5)
    [held_out] = parts.cut(parts.best_fold().test)
    assert set(held_out.labels) == {"walking", "running"}


def test_fit_gives_no_score_for_a_fold_of_one_class(tmp_path):
    recordings = [activity(seed, [x]) for seed, x in enumerate(["walking", "running"] * 2)]
    fitted = fit_and_save(QUICK, recordings, tmp_path / "m.doae", True, None)
    assert fitted.evaluation is None
    assert "so its score would say nothing" in fitted.failure


def test_a_class_that_could_not_be_learned_leaves_the_signals_useful(tmp_path):
    styles = [["walking", "running"] * 3 + [own] for own in ("01A", "jumping")]
    recordings = [activity(seed, own) for seed, own in enumerate(styles)]
    fitted = fit_and_save(QUICK, recordings, tmp_path / "m.doae", True, None)
    assert "left no label of it to learn from" in fitted.evaluation.failings[0]
    assert "useful" in set(fitted.model.signals.verdict)


def test_the_page_has_no_figure_for_a_class_that_only_a_model_labelled():
    recording = activity(0, ["walking", "running", "walking", "running", "walking"])
    labels = np.append(recording.labels[:800], ["strolling"] * 200)
    origins = np.repeat(["drawn", "state"], [800, 200])
    scores = Scores()
    scores.update(QUICK, {0: recording.replace(labels=labels, origins=origins)}, True, 1)
    has_figure = {x["name"]: x["f1"] is not None for x in scores.report["classes"]}
    assert has_figure == {"running": True, "strolling": False, "walking": True}


def test_one_recording_gives_no_interval_of_zero_width():
    assert scored([40, 10] * 8, [40, 10] * 8).intervals == {}


def test_a_large_gain_on_few_runs_is_rough_but_no_failing():
    result = scored([40, 7, 46, 7], [40, 7, 41, 12])
    assert result.warnings == []
    assert "2 labelled runs" in result.caveat


def test_a_rare_class_is_judged_by_kappa():
    result = scored([95, 5] * 20, [90, 10] * 20)
    assert result.failings == []
    assert "the model is right 95.0% of the time, and that guess 95.0%" in result.warnings[0]
    assert "kappa is 0.64" in result.warnings[0]


@pytest.mark.parametrize(
    ("lengths", "origin", "expected"),
    [
        ([12, 90, 40, 25], None, True),
        ([12, 90, 40, 25], "drawn", True),
        ([1, 1, 1, 1], None, True),
        ([12, 90, 40, 25], "suggested", False),
        ([80, 70, 75, 80], None, False),
    ],
)
def test_samples_do_not_look_like_events(lengths, origin, expected):
    runs = zip("abab", lengths, strict=True)
    labels = np.concatenate([[label] * length + [None] * 300 for label, length in runs])
    recording = doae.Recording(np.zeros(len(labels)), labels=labels, origins=origin)
    assert looks_like_events([recording]) == expected


def test_a_script_that_is_followed_once_is_scored_with_a_warning(caplog):
    script = activity(0, ["01A", "walking", "running"], run=900)
    result = doae.evaluate(doae.FrameClassifier(quick=True, random_state=0), script, folds=2)
    assert (result.split, result.accuracy > 0.9) == ("time block", True)
    assert "tested on other parts of the runs that it learned from" in caplog.text
    assert "too few to tell" in result.caveat

    scores = Scores()
    scores.update(QUICK, {0: script}, True, 1)
    assert scores.report["accuracy"] is None
