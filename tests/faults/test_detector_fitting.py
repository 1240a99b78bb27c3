import numpy as np
import pandas as pd
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

import doae
from doae.faults.detector_fitting import _alpha
from doae.faults.fitting import fit_fault_model


@pytest.fixture
def encoder():
    return pump_encoder()


def test_false_alarms_are_near_their_stated_rate(encoder):
    alarms = pd.concat(encoder.alarms([pump(seed) for seed in range(1, 5)], false_alarms=0.05))
    assert 0.025 < alarms.alarm.mean() < 0.1


def test_faults_in_training_do_not_blind_it():
    spoiled = changed(changed(pump(0), np.s_[700:730], 0, 60), np.s_[2000:2030], 0, 9999)
    model = doae.SignalEncoder(random_state=0).fit(spoiled)
    [table] = model.alarms(changed(pump(1), np.s_[1000:1100], 0, 10))
    assert np.mean(table.blame[1000:1100] == "flow") > 0.95


def test_an_unexplained_drift_may_go_on_but_an_explained_one_is_watched():
    def warming(seed, start, *channels):
        recording = pump(seed)
        for channel in channels:
            recording.values[:, channel] = start + np.arange(3000) / 100
            recording.values[:, channel] += 0.1 * np.random.default_rng(channel).normal(size=3000)
        return recording

    alone = doae.SignalEncoder(random_state=0).fit(warming(0, 0, 4))
    assert alone.alarms(warming(1, 100, 4))[0].alarm.mean() < 0.02
    together = doae.SignalEncoder(random_state=0).fit(warming(0, 0, 4, 5))
    [table] = together.alarms(changed(warming(1, 0, 4, 5), np.s_[1000:1100], 4, 10))
    assert table.alarm[1000:1100].all()


def test_a_signal_with_a_long_tail_is_brought_down_to_twice_the_usual():
    scores = np.tile([4.0, 3.0, 4.0, 7.0, 32.0], (100, 1))
    assert _alpha(scores).tolist() == [1, 1, 1, 1, 0.25]


def test_thresholds_go_on_rising_past_what_training_shows(encoder):
    detector = encoder.with_fault_model().fault_model.detector
    assert detector.threshold(1e-6) > detector.threshold(1e-5) + 0.3


def test_mild_faults_in_training_do_not_raise_the_threshold(encoder):
    spoiled = pump(0)
    for start in range(200, 3000, 450):
        spoiled = changed(spoiled, np.s_[start : start + 9], 4, 4)
    model = doae.SignalEncoder(random_state=0).fit(spoiled)
    clean, robust = (x.with_fault_model().fault_model.threshold(0.002) for x in (encoder, model))
    assert robust < 1.1 * clean


@pytest.mark.parametrize("frames", [150, 700])
def test_a_valve_that_switches_as_it_did_in_training_is_no_fault(frames):
    def with_valve(seed):
        return np.column_stack([pump(seed).values, np.arange(3000) // frames % 2])

    model = fit_fault_model([with_valve(0)], np.random.default_rng(0))
    assert np.mean(model(with_valve(1))[:, 0] > model.threshold(0.002)) < 0.01


def test_a_switch_that_disagrees_with_its_flow_is_a_fault():
    is_open = np.arange(3000) // 300 % 2
    values = np.column_stack([is_open, 40 * is_open + pump(0).values[:, 4]])
    model = fit_fault_model([values], np.random.default_rng(0))
    values[700:800, 0] = 1
    assert (model(values)[700:800, 0] > model.threshold(0.002)).all()
