import re
from types import SimpleNamespace

import numpy as np
import pytest

import doae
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


def test_a_reports_budget_is_of_its_model_and_not_of_the_folds(train, quick_model, tmp_path):
    result = doae.evaluate(doae.FrameClassifier(quick=True, random_state=0), train, folds=2)
    for guess in result.guesses.values():
        guess.numbers[:] = 0
    doae.write_report(quick_model, train, tmp_path / "m.html", result)
    _, section = (tmp_path / "m.html").read_text("utf-8").split("The time budget of all")
    labels = np.concatenate(quick_model.predict(train))
    shown = re.findall(r"[\d.]+%", section[section.index("<td") :])[: len(quick_model.classes_)]
    assert shown == [f"{np.mean(labels == label):.1%}" for label in quick_model.classes_]
