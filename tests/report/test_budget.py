from types import SimpleNamespace

import numpy as np
import pytest

from doae import Recording
from doae.report.budget import budget_section

NUMBERS = [np.array([0, 0, 0, 1, 0, 0, 1, 1]), np.array([1, 1, 1, 1])]


def tables(rate, **options):
    intake = SimpleNamespace(rate=rate)
    model = SimpleNamespace(class_labels=(0, 1, 2), finds_states=False, intake=intake)
    recordings = [Recording(np.zeros(len(numbers)), rate=rate) for numbers in NUMBERS]
    _, *blocks = budget_section(model, recordings, NUMBERS, **options).blocks
    return [block.table for block in blocks]


@pytest.mark.parametrize(("rate", "unit"), [(1, "s"), (None, "frames")])
def test_the_tables_count_the_guesses(rate, unit):
    overall, shares, changes = tables(rate)
    assert overall[f"time, {unit}"].tolist() == ["5.0", "7.0", "0.0"]
    assert overall["bouts"].tolist() == [2, 3, 0]
    assert shares.loc["Recording 0"].tolist() == ["62.5% (0.0)", "37.5% (3.0)", "0.0%"]
    assert changes.to_numpy().tolist() == [[None, 2, 0], [1, None, 0], [0, 0, None]]


def test_a_floor_joins_short_bouts():
    overall, *_ = tables(1, min_bout=2)
    assert overall["bouts"].tolist() == [1, 2, 0]
