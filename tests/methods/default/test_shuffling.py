import numpy as np

from doae.methods.default.shuffling import without_script
from doae.recordings.pieces import Piece
from doae.recordings.runs import find_runs


def piece(events, rest):
    labels = np.concatenate([[-1] * rest + [event] * 8 for event in events] + [[-1] * rest])
    return Piece(np.arange(len(labels))[:, None], labels, None, 0)


def shuffled(pieces):
    return without_script(pieces, block=1, rng=np.random.default_rng(0))


def test_a_script_is_broken_up_and_every_frame_keeps_its_label():
    original = piece(range(5), rest=30)
    pieces = shuffled([original] * 10)
    orders = [[x for x in find_runs(own.labels).values if x >= 0] for own in pieces]
    assert 4 <= orders.count([0, 1, 2, 3, 4]) <= 5
    for own, order in zip(pieces, orders, strict=True):
        assert sorted(order) == [0, 1, 2, 3, 4]
        np.testing.assert_array_equal(original.labels[own.values[:, 0]], own.labels)


def test_events_in_no_fixed_order_or_in_quick_succession_are_left_alone():
    rng = np.random.default_rng(0)
    free = [piece(rng.permutation(5), rest=30) for _ in range(10)]
    for pieces in (free, [piece(range(5), rest=4)] * 10):
        assert all(after is before for after, before in zip(shuffled(pieces), pieces, strict=True))
