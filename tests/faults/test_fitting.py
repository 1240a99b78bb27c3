import numpy as np

import doae
from doae.faults.fitting import fit_fault_model
from doae.model.file import _flatten, _rebuild
from doae.model.migrations import FORMAT_VERSION
from doae.recordings.intake import Intake


def fitted(values):
    recording = doae.Recording(values)
    return fit_fault_model([values], np.random.default_rng(0)), Intake.of([recording])


def test_many_signals_are_modelled_in_groups_of_those_that_go_together(monkeypatch):
    monkeypatch.setattr("doae.faults.fitting.MAX_GROUP", 3)
    rng = np.random.default_rng(0)
    values = np.tile(rng.normal(size=(1500, 2)), 3) + 0.05 * rng.normal(size=(1500, 6))
    model, intake = fitted(values)
    arrays = {}
    model = _rebuild(_flatten(model, arrays, "model"), arrays, FORMAT_VERSION)
    assert sorted(own.tolist() for own in model.members) == [[0, 2, 4], [1, 3, 5]]

    faulty = values.copy()
    faulty[100:140, 3] += 2
    faulty[500:900, 4] = np.nan
    [scores] = model.scores(intake, [doae.Recording(faulty)])
    assert (scores.signal[110:130] == 3).all()
    assert scores.score[110:130].min() > model.threshold(0.002) > np.median(scores.score)
    assert np.std(model.impute(intake, doae.Recording(faulty))[:, 4] - values[:, 4]) < 0.1


def test_no_gap_is_filled_below_a_floor():
    rng = np.random.default_rng(0)
    sun = np.sin(np.arange(2000) / 15)
    values = np.column_stack([np.maximum(sun, 0), sun + 0.1 * rng.normal(size=2000)])
    model, intake = fitted(values)
    for lost in (np.arange(2000) % 200 < 40, np.ones(2000, bool)):
        holed = np.where(lost[:, None] & [True, False], np.nan, values)
        assert model.impute(intake, doae.Recording(holed))[:, 0].min() == 0
