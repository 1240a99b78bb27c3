from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from doae.workflows.tallies import Pairs, Totals, count_confusion, jackknife_intervals, tally

CLASSES = [0, 1, 2]
RUNS = st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 2), st.integers(1, 6)), max_size=12)


def sequences(runs):
    truth, guess, lengths = np.transpose([(0, 1, 1), (1, 1, 2), *runs])
    return np.repeat(truth, lengths), np.repeat(guess, lengths)


def bouts(numbers, boundary):
    """Each one's class and set of frames."""
    keys = groupby(range(len(numbers)), lambda frame: (numbers[frame], frame >= boundary))
    return [(number, set(frames)) for (number, _), frames in keys if number >= 0]


@given(RUNS)
def test_scores_by_frame_are_scikit_learns(runs):
    truth, guess = sequences(runs)
    totals = tally(Pairs.of(truth, guess), 3, edges=[2]).pooled()
    confusion = count_confusion(Pairs.of(truth, guess), 3)
    truth, guess = truth[truth >= 0], guess[truth >= 0]
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(truth, guess, labels=CLASSES))
    *by_class, _ = metrics.precision_recall_fscore_support(
        truth, guess, labels=CLASSES, zero_division=np.nan
    )
    np.testing.assert_allclose([totals.precision, totals.recall, totals.f1], by_class)
    assert totals.accuracy == pytest.approx(np.mean(truth == guess))
    assert totals.macro_f1 == pytest.approx(metrics.f1_score(truth, guess, average="macro"))
    assert totals.kappa == pytest.approx(metrics.cohen_kappa_score(truth, guess))
    assert totals.baseline_accuracy == pytest.approx(max(np.mean(truth == k) for k in CLASSES))
    too_much = sum(max(np.mean(guess == k) - np.mean(truth == k), 0) for k in CLASSES)
    assert totals.time_budget_error == pytest.approx(too_much)


@given(RUNS, st.integers(1, 2))
def test_scores_by_bout_match_a_comparison_of_every_pair(runs, boundary):
    truth, guess = sequences(runs)
    totals = tally(Pairs.of(truth, guess, [boundary]), 3, [boundary], edges=[2]).pooled()
    true_bouts, guessed = bouts(truth, boundary), bouts(np.where(truth < 0, -1, guess), boundary)
    matches = [
        number
        for number, frames in true_bouts
        for other, theirs in guessed
        if number == other and len(frames & theirs) / len(frames | theirs) >= 0.5
    ]
    assert totals.matched_bouts.tolist() == [matches.count(k) for k in CLASSES]
    assert totals.event_f1 == pytest.approx(2 * len(matches) / (len(true_bouts) + len(guessed)))
    errors = [sum(n == k for n, _ in guessed) - sum(n == k for n, _ in true_bouts) for k in CLASSES]
    assert totals.bout_count_error == pytest.approx(np.abs(errors).sum() / len(true_bouts))


def test_intervals_are_those_of_leaving_out_each_group():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=(6, 50))
    guess = np.where(rng.random((6, 50)) < 0.6, truth, 0)
    groups = tally(Pairs.of(truth.ravel(), guess.ravel()), 3, edges=range(50, 300, 50))
    intervals = jackknife_intervals(groups)

    # For a mean over equal groups, the jackknife is the ordinary t interval.
    ordinary = stats.ttest_1samp(np.mean(truth == guess, axis=1), 0).confidence_interval()
    np.testing.assert_allclose(intervals["accuracy"], ordinary)

    def kappa(kept):
        return metrics.cohen_kappa_score(truth[kept].ravel(), guess[kept].ravel())

    whole = kappa(slice(None))
    pseudo_values = [6 * whole - 5 * kappa(np.arange(6) != at) for at in range(6)]
    expected = stats.t.interval(0.95, 5, whole, stats.sem(pseudo_values))
    np.testing.assert_allclose(intervals["kappa"], expected)


def test_one_group_has_no_interval():
    assert jackknife_intervals(Totals(*np.ones((6, 1, 2)))) == {}
