from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doae.recordings.bout_floor import LiveFloor, floored
from doae.recordings.runs import find_runs


def floor_text(text, floor, boundaries=()):
    """Each letter is a frame of one second."""
    numbers = np.array(list(text.encode()))
    starts = np.arange(len(text))
    return bytes(floored(numbers, np.stack([starts, starts + 1]), floor, boundaries).tolist())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aaaabaaaa", b"aaaaaaaaa"),
        ("aaaabcccc", b"aaaaacccc"),
        ("baaaab", b"aaaaaa"),
        ("aaaabbcbbaaaa", b"aaaabbbbbaaaa"),
        ("aaaabbcbbbb", b"aaaabbbbbbb"),
        ("aaaabbbcbbbcaaaa", b"aaaabbbbbbbbaaaa"),
        ("abb", b"bbb"),
    ],
)
def test_short_runs_are_pooled_or_joined(text, expected):
    assert floor_text(text, 4) == expected


def test_nothing_joins_across_a_gap():
    assert floor_text("aaaabbbccccbb", 4, [6, 11]) == b"aaaaaacccccbb"


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(-1, 2), st.integers(1, 12)), min_size=1, max_size=25),
    st.integers(1, 10),
    st.sets(st.integers(1, 100), max_size=3),
    st.integers(1, 30),
)
def test_the_floor_holds_and_is_the_same_live(runs, floor, gaps, step):
    numbers = np.repeat(*np.array(runs).T)
    frames = np.arange(len(numbers))
    boundaries = sorted(at for at in gaps if at < len(numbers))
    times = 1.7e9 + frames / 30 + 5 * np.searchsorted(boundaries, frames, "right")
    result = floored(numbers, np.stack([times, times + 1 / 30]), floor / 30, boundaries)

    for start, stop in pairwise([0, *boundaries, len(numbers)]):
        assert find_runs(result[start:stop]).lengths.min() >= min(floor, stop - start)
    before = find_runs(numbers, boundaries)
    was_long = np.repeat(before.lengths >= floor, before.lengths)
    np.testing.assert_array_equal(result[was_long], numbers[was_long])

    live = LiveFloor(floor / 30)
    settled = []
    for start in range(0, len(numbers), step):
        part = slice(start, start + step)
        own = [at - start for at in boundaries if start <= at < part.stop]
        is_over = part.stop >= len(numbers)
        settled += live.add(times[part], numbers[part], 1 / 30, own, is_over).tolist()
        assert len(settled) >= min(part.stop, len(numbers)) - 2 * floor
    assert settled == result.tolist()
