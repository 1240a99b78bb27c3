import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from doae.recordings.runs import find_runs
from doae.recordings.time_blocks import LabelledRuns, count_runs, time_folds

RUNS = st.lists(st.tuples(st.integers(-1, 2), st.integers(1, 300)), min_size=1, max_size=30)


def covered(spans, labels):
    masks = [np.zeros(len(own), dtype=bool) for own in labels]
    for number, frames in spans:
        masks[number][frames] = True
    return masks


def folds_of(labels, n_folds):
    runs = [LabelledRuns.of(find_runs(own), find_runs(own)) for own in labels]
    n_runs = count_runs(runs, 3)
    assume(n_runs.max() > 1)
    return runs, n_runs, time_folds(runs, 3, n_folds)


@given(st.lists(RUNS, min_size=1, max_size=3), st.integers(2, 5))
def test_each_run_is_tested_once_and_whole_unless_it_is_its_class_s_only_one(recordings, n_folds):
    labels = [np.repeat(*zip(*own, strict=True)) for own in recordings]
    runs, n_runs, folds = folds_of(labels, n_folds)
    sides = [[covered(spans, labels) for spans in fold] for fold in folds]
    for number, own in enumerate(runs):
        for start, stop, label in zip(own.starts, own.stops, own.classes, strict=True):
            uses = [[side[number][start:stop] for side in fold] for fold in sides]
            assert not any(train.any() and test.any() for train, test in uses)
            assert sum(test.all() for _, test in uses) == (n_runs[label] > 1)
            assert n_runs[label] > 1 or all(train.any() for train, _ in uses)


def test_a_short_event_is_learned_beside_a_long_block_and_its_margin():
    labels = np.repeat([0, 1, 0, 1, 0], [5000, 3, 5000, 3, 5000])
    runs = [LabelledRuns.of(find_runs(labels), find_runs(labels))]
    for fold in time_folds(runs, 2, 5):
        [train] = covered(fold.train, [labels])
        assert set(labels[train]) == {0, 1}
