import numpy as np
import pytest
from pumps import changed, pump_encoder, rounded
from synthetic import pump

from doae.faults.fitting import fit_fault_model
from doae.faults.precision import rounded_to


def share_in_alarm(train, new):
    model = fit_fault_model([train], np.random.default_rng(0))
    return np.mean(model(new)[:, 0] > model.threshold(0.002))


def test_the_coarsest_step_is_found_once_the_values_show_it():
    values = np.random.default_rng(0).normal(20, 3, (400, 3)).round(2)
    values[200:, 0] = values[200:, 0].round()
    values[:, 1] = 0
    steps = rounded_to(values, np.tile([[0.1], [0.5], [1], [5]], 3))
    assert not steps[10:200].any()
    assert (steps[260:] == [1, 0, 0]).all()


@pytest.mark.parametrize(("channel", "step"), [(2, 1), (3, 0.5), (0, 10), (np.s_[:4], 0.5)])
def test_coarser_rounding_is_no_fault(channel, step):
    [table] = pump_encoder().alarms(rounded(pump(1), channel, step))
    assert table.alarm.mean() < 0.01


@pytest.mark.parametrize(("channel", "shift"), [(2, 3), (1, 5)])
def test_faults_are_still_found_in_a_rounded_channel_and_beside_it(channel, shift):
    faulty = rounded(changed(pump(1), np.s_[1000:1100], channel, shift), 2, 1)
    [table] = pump_encoder().alarms(faulty)
    assert (table.blame[1005:1095] == faulty.channels[channel]).all()


@pytest.mark.parametrize("value", [0, 40])
def test_a_sensor_that_sticks_at_a_round_number_raises_an_alarm(value):
    stuck = pump(1)
    stuck.values[1000:1400, 0] = value
    [table] = pump_encoder().alarms(stuck)
    assert table.alarm[1000:1040].mean() > 0.5
    if value == 0:
        assert table.alarm[1000:1400].all()


def test_a_steady_channel_is_not_held_to_less_than_its_last_digit():
    def beside(column):
        return np.column_stack([pump(0, 1500).values[:, :4], np.broadcast_to(column, 1500)])

    flicker = np.random.default_rng(0).random(1500) < 0.3
    assert share_in_alarm(beside(14.62), beside(14.6)) < 0.01
    assert share_in_alarm(beside(14.62), beside(14.62 + 0.01 * flicker)) < 0.01
    assert share_in_alarm(beside(14.62), beside(14.83)) == 1
    seldom = np.arange(1500) % 200 == 0
    assert share_in_alarm(beside(3.0 + seldom), beside(3.0 + flicker)) < 0.01


def test_twins_may_differ_by_their_last_digit():
    def twins(offset):
        flow = pump(0, 1500).values[:, 0] / 4
        return np.column_stack([flow.round(), (flow + offset).round()])

    assert share_in_alarm(twins(0), twins(0.3)) < 0.01
    assert share_in_alarm(twins(0), twins(4)) > 0.95
