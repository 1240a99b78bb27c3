import numpy as np

from doae import Recording
from doae.recordings.copies import copy_groups, find_overlaps, repeated_frames


def noise(seed, n_frames=500):
    return Recording(np.random.default_rng(seed).normal(size=(n_frames, 2)).round(3), ["x", "y"])


def test_a_copy_is_found_in_any_order_of_channels_and_precision():
    first = noise(0)
    first.values[7] = np.nan
    copy = Recording(first.values[:, ::-1].astype(np.float32), ["Y", "X"])
    assert copy_groups([first, noise(1), copy]) == [0, 1, 0]


def test_exports_that_overlap_form_a_chain():
    whole = noise(0)
    parts = [whole.cut(300, 500), whole.cut(0, 200), noise(1), whole.cut(150, 350)]
    assert copy_groups(parts) == [0, 0, 2, 0]
    assert repeated_frames(parts) == [[], [], [], [slice(150, 200), slice(0, 50)]]


def test_an_excerpt_is_found_after_a_long_rest():
    whole = noise(0, 9000)
    whole.values[:6000] = 0
    [overlap] = find_overlaps([whole.cut(100, 7000), whole])
    assert (overlap.in_first, overlap.in_second) == (slice(0, 6900), slice(100, 7000))


def test_shared_rest_and_switches_are_no_copies():
    ending, starting = noise(0), noise(1)
    ending.values[-200:] = 0
    starting.values[:200] = 0
    rng = np.random.default_rng(0)
    switches = [Recording(rng.integers(2, size=(40, 1))) for _ in range(200)]
    assert find_overlaps([ending, starting, *switches]) == []
