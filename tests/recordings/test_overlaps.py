import numpy as np
import pytest

from doae import Recording
from doae.recordings.clock import Clock
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, simultaneous


def noise(seed, frames=600):
    return np.random.default_rng(seed).normal(size=(frames, 2)).round(2)


def test_a_copy_is_found_in_another_precision_and_order_of_channels():
    copy = Recording(noise(0)[:, ::-1].astype(np.float32), ["Y", "X"])
    labelled = Recording(noise(0), ["x", "y"], labels="walk")
    other = Recording(noise(1), ["x", "y"])
    assert find_repeats([copy, other, labelled]) == [Repeat(0, 0, 600, original=2, offset=0)]


def test_a_slow_log_is_found_after_a_cell_was_corrected():
    values = noise(0).repeat(10, axis=0)
    corrected = values.copy()
    corrected[700] = 9
    assert find_repeats([Recording(values), Recording(corrected)]) == [Repeat(1, 0, 6000, 0, 0)]


def test_exports_that_overlap_repeat_only_what_they_share():
    values = noise(0)
    exports = [Recording(values[start : start + 300]) for start in (0, 100, 250)]
    repeats = find_repeats(exports)
    new = [new_frames(number, slice(0, 300), repeats) for number in range(3)]
    assert new == [[slice(0, 300)], [slice(200, 300)], [slice(150, 300)]]


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: np.zeros((600, 2)),
        lambda seed: np.arange(600) % 10,
        lambda seed: noise(seed) > 0,
        lambda seed: np.vstack([noise(9, 100), noise(seed)]),
        lambda seed: noise(seed, 5),
    ],
    ids=["still", "a cycle", "switches", "one opening pattern", "short"],
)
def test_recordings_that_are_merely_alike_are_no_copies(make):
    assert find_repeats([Recording(make(seed)) for seed in range(3)]) == []


def test_only_one_subjects_recordings_overlap_by_the_clock():
    starts = [("ann", 0), ("ben", 0), ("ann", 300), ("ann", 900), (None, 0), (None, 0)]
    recordings = [
        Recording(noise(0), rate=1, subject=subject, clock=Clock(1.7e9 + start))
        for subject, start in starts
    ]
    assert simultaneous(recordings) == [(0, 2)]
