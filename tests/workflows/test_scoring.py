"""Scores of guesses that are made up, so that the right figures are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from doae import DoaeError, Recording
from doae.recordings.splits import Span
from doae.workflows.comparison import Comparison
from doae.workflows.guesses import Guess
from doae.workflows.scoring import score

CLASSES = np.array(["go", "stop"], dtype=object)


def scored(*pairs, rates=(10, 10, 10), subjects=(None, None, None), **options):
    """Each pair is the given and the guessed: 0 or 1 a frame, or "." for no label."""
    recordings, guesses = [], {}
    for number, (truth, guess) in enumerate(pairs):
        labels = [None if x == "." else CLASSES[int(x)] for x in truth]
        recordings.append(
            Recording(np.zeros(len(truth)), None, rates[number], labels, subjects[number])
        )
        numbers = np.array(list(guess), dtype=int)
        guesses[number] = Guess(numbers, np.ones(len(truth)), numbers == 1)
    folds = [[Span(at, slice(0, len(x)))] for at, x in enumerate(recordings)]
    return score(Comparison("recording", CLASSES, recordings, folds, guesses, **options))


def test_seconds_are_the_weight_where_rates_differ():
    pairs = ("0011" * 10, "0011" * 10), ("0011", "1110")
    assert scored(*pairs, rates=(10, 10.01)).accuracy == pytest.approx(41 / 44)
    result = scored(*pairs, rates=(10, 1))
    assert (result.weighting.unit, result.accuracy) == ("seconds", pytest.approx(5 / 8))
    truth, guess = (list("".join(side)) for side in zip(*pairs, strict=True))
    seconds = [0.1] * 40 + [1] * 4
    assert result.kappa == pytest.approx(cohen_kappa_score(truth, guess, sample_weight=seconds))
    np.testing.assert_allclose(result.confusion, [[2, 2], [1, 3]])
    np.testing.assert_allclose(result.by_class.time_error, [-0.25, 0.25])
    assert result.unknown_share == pytest.approx(5 / 8)


def test_an_epoch_has_its_commonest_label_if_half_of_it_is_labelled():
    result = scored(("0001 1110 ...1 ..11 00".replace(" ", ""), "0" * 16 + "11"), every=0.4)
    assert result.confusion.to_numpy().tolist() == [[1, 1], [2, 0]]
    table = result.predictions()
    np.testing.assert_allclose(table.time, [0, 0.4, 0.8, 1.2, 1.6])
    assert table.given.fillna("").tolist() == ["go", "stop", "", "stop", "go"]
    with pytest.raises(DoaeError, match="No held-out epoch of 1 s is at least half labelled"):
        scored(("01........", "0" * 10), every=1)


def test_a_model_that_only_guesses_the_commonest_class_says_so():
    result = scored((("0" * 24 + "1") * 12, "0" * 300))
    assert result.failings == [
        'The model is no better than always guessing "go": the model is right 96.0% of the time, '
        "and that guess 96.0%.",
        'The model never finds "stop": 0 of 12 bouts, and 0.0% of its time.',
    ]
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (data["kappa"], data["baseline_accuracy"]) == (0, 0.96)
    assert data["by_class"]["stop"]["precision"] is None


def test_a_gain_that_luck_would_give_is_not_called_better():
    truth = "00001111" * 4
    assert "not clearly better" in scored((truth, truth[:8] + "0" * 24)).failings[0]
    assert scored((truth, truth[:24] + "0" * 8)).failings == []


def test_labels_of_one_class_show_nothing_either_way():
    result = scored(("0000", "0000"))
    assert (result.failings, result.to_dict()["kappa"]) == ([], None)
    assert 'Every held-out label is "go"' in result.caveat


def test_the_background_has_no_bouts():
    result = scored(("0011001100", "0011000000"), background="go")
    assert (result.event_f1, result.bout_count_error) == (pytest.approx(2 / 3), 0.5)


@pytest.mark.parametrize(
    ("subjects", "across", "count"),
    [
        (["01", "1", "2"], "subjects", 2),
        (["a"] * 3, "recordings", 3),
        (["a"], "stretches of time", 8),
    ],
)
def test_intervals_are_across_the_largest_units(subjects, across, count):
    pairs = [("00110011" * 2, "00110011" + guess) for guess in ("00110000", "0" * 8, "00110011")]
    result = scored(*pairs[: len(subjects)], subjects=subjects)
    assert f"across {count} {across}" in result.methods
    low, high = result.intervals["accuracy"]
    assert low < result.accuracy < high


@pytest.mark.parametrize(
    ("scores", "advice"),
    [([0.4, 0.6, 0.7, 0.75], "would probably help. "), ([0.4, 0.72, 0.69, 0.723], "help little. ")],
)
def test_a_dip_in_the_curve_is_no_reason_to_label_more(scores, advice):
    curve = pd.DataFrame({"macro_f1": scores}, [0.125, 0.25, 0.5, 1])
    assert advice in replace(scored(("01", "01")), learning_curve=curve).advice
