"""Time budgets and transitions of bouts that are given, against sums done by hand."""

import numpy as np
import pandas as pd

from doae import Recording
from doae.recordings.clock import Clock
from doae.recordings.runs import find_runs
from doae.workflows.run_times import run_times
from doae.workflows.summary import time_budget, transitions
from doae.workflows.tables import Intervals
from doae.workflows.timelines import group_timelines

CLASSES = ("a", "b", "c")
NUMBERS = {"a": 0, "b": 1, "c": 2, "?": -1, ".": -2}


def bouts(text, name="one", **facts):
    """Each letter is a second. A question mark is unknown, and a dot has no values."""
    recording = Recording(np.zeros(len(text)), rate=1, name=name, **facts)
    starts, stops, numbers = find_runs(np.array([NUMBERS[letter] for letter in text]))
    return Intervals(recording, starts, run_times(recording, starts, stops), numbers, numbers)


def rows(table, columns):
    return table[columns.split()].astype(object).fillna("-").to_numpy().tolist()


def test_a_budget_has_shares_lengths_and_latency():
    groups = group_timelines([bouts("aabaaaaaa?..aabbbbba")], "subject")
    table = time_budget(groups, CLASSES, np.inf)
    assert rows(table, "label seconds bouts mean_bout median_bout longest_bout latency") == [
        ["a", 11, 4, 2.75, 2, 6, 0],
        ["b", 6, 2, 3, 3, 5, 2],
        ["c", 0, 0, "-", "-", "-", "-"],
        ["unknown", 1, 1, 1, 1, 1, 9],
        ["(missing)", 2, 1, 2, 2, 2, "-"],
    ]
    np.testing.assert_allclose(table.share, np.array([11, 6, 0, 1, np.nan]) / 18, atol=1e-6)
    assert rows(table, "start end")[0] == [0, 20]


def test_a_bout_counts_whole_in_the_period_where_it_starts():
    table = time_budget(group_timelines([bouts("abbbbbab")], "subject"), CLASSES[:2], 4)
    assert rows(table, "start label seconds bouts longest_bout latency") == [
        [0, "a", 1, 1, 1, 0],
        [0, "b", 3, 1, 5, 1],
        [4, "a", 1, 1, 1, 2],
        [4, "b", 3, 1, 1, 3],
    ]


def test_a_long_absence_is_one_row():
    table = time_budget(group_timelines([bouts("a" + 16 * "." + "a")], "subject"), ["a"], 4)
    assert rows(table, "start end label seconds") == [
        [0, 4, "a", 1],
        [0, 4, "(missing)", 3],
        [4, 16, "(missing)", 12],
        [16, 20, "a", 1],
        [16, 20, "(missing)", 1],
    ]


def test_transitions_cross_neither_gaps_nor_undated_recordings():
    found = [bouts("abab.cac?", subject="eve"), bouts("ba", "two", subject="eve")]
    table = transitions(group_timelines(found, "subject"), CLASSES, np.inf)
    assert rows(table, "from to count share") == [
        ["a", "b", 2, 0.666667],
        ["a", "c", 1, 0.333333],
        ["b", "a", 2, 1],
        ["b", "c", 0, 0],
        ["c", "a", 1, 0.5],
        ["c", "b", 0, 0],
        ["c", "unknown", 1, 0.5],
    ]


def test_dated_files_join_by_subject_and_stay_apart_by_recording():
    found = [
        bouts("aabb", subject="eve", clock=Clock(0)),
        bouts("bbcc", "two", subject="eve", clock=Clock(4)),
    ]
    joined = time_budget(group_timelines(found, "subject"), CLASSES, np.inf)
    assert rows(joined, "bouts latency") == [[1, 0], [1, 2], [1, 6]]
    assert joined.end[0] == "1970-01-01T00:00:08"
    apart = time_budget(group_timelines(found, "recording"), CLASSES, np.inf)
    assert rows(apart[apart.label == "b"], "file subject bouts latency") == [
        ["one", "eve", 1, 2],
        ["two", "eve", 1, 0],
    ]


def test_an_overlap_leaves_no_bout_below_the_floor():
    found = [
        bouts("aaaaa", subject="eve", clock=Clock(0)),
        bouts("bbbccc", "two", subject="eve", clock=Clock(3)),
    ]
    table = time_budget(group_timelines(found, "subject", min_bout=3), CLASSES, np.inf)
    assert table.seconds.tolist() == [6, 0, 3]


def test_states_are_numbers_beside_the_missing():
    groups = group_timelines([bouts("ab.?"), bouts("..", "empty")], "subject")
    assert time_budget(groups, (0, 1), 10).label.tolist() == [0, 1, "unknown", *2 * ["(missing)"]]
    assert rows(transitions(groups, (0, 1), 10), "from to count") == [[0, 1, 1], [1, 0, 0]]


def test_no_recorded_time_gives_no_transitions():
    table = transitions(group_timelines([bouts("..")], "subject"), CLASSES, np.inf)
    assert isinstance(table, pd.DataFrame)
    assert table.empty
