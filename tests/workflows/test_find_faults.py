import numpy as np
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

import doae


def find(*data, **options):
    return doae.find_faults(pump_encoder(), *data, false_alarms=1e-5, **options)


def labels_at(*spans, normal=None):
    labels = np.full(3000, normal, dtype=object)
    for span in spans:
        labels[span] = "clog"
    return labels


def test_faults_are_found_missed_or_false_and_late():
    recording = changed(changed(pump(1), np.s_[1040:1100], 1, 5), np.s_[2500:2550], 0, 9)
    labels = labels_at(np.s_[1000:1100], np.s_[2000:2100], normal="OK")
    faults = find([recording], [labels])
    check = faults.check
    assert (check.found, check.missed, check.false) == (1, 1, 1)
    assert check.faults.blame.tolist() == ["pressure", ""]
    alarm = pump_encoder().alarms(recording, 1e-5)[0].alarm.to_numpy() > 0
    is_fault = labels == "clog"
    assert check.median_delay == alarm.argmax() - 1000
    assert check.recall == alarm[is_fault].mean()
    assert check.false_alarm_rate == alarm[~is_fault].mean()
    assert check.f1 == 2 * np.sum(alarm & is_fault) / (alarm.sum() + is_fault.sum())
    assert faults.share_in_alarm == alarm.mean()


def test_time_in_alarm_is_in_seconds_where_rates_differ():
    slow = changed(pump(1), np.s_[:], 0, 30)
    fast = doae.Recording(pump(2).values.repeat(3, axis=0), slow.channels, rate=3)
    assert find([slow, fast]).share_in_alarm == pytest.approx(0.5, abs=0.02)


def test_a_channel_that_is_chronic_everywhere_is_reported_once():
    days = [changed(pump(seed, 600), np.s_[:], 0, 30) for seed in range(1, 5)]
    days[2] = changed(days[2], np.s_[300:350], 2, 0.4)
    faults = find(days)
    assert faults.episodes.blame.tolist() == ["flow", "current"]
    assert faults.chronic == {"flow": [day.name for day in days]}
    assert str(faults).count('"flow" deviates nearly all the time in 4 of the 4') == 1
    among_sound = find([*days[:2], pump(7, 600), pump(8, 600)])
    assert sorted(among_sound.episodes.file) == ["pump1.csv", "pump2.csv"]


def test_a_chronic_channel_finds_only_a_fault_that_lasts_as_long():
    biased = changed(pump(1), np.s_[:], 0, 30)
    passing = find([biased], [labels_at(np.s_[1000:1100])]).check
    assert (passing.found, passing.missed, passing.false) == (0, 1, 1)
    lasting = find([biased], [labels_at(np.s_[100:])]).check
    assert (lasting.found, lasting.false) == (1, 0)


def test_sound_data_has_nothing_to_list():
    faults = find([pump(1)], [np.zeros(3000)])
    assert faults.episodes.empty
    assert faults.as_dict()["found"] == faults.as_dict()["false"] == 0
    assert str(faults).startswith("In alarm: 0.0% of the time. Episodes: 0.\nKnown faults: 0.")


def test_normal_names_the_labels_that_are_no_fault():
    labels = labels_at(np.s_[1000:1100], normal="running")
    assert find([pump(1)], [labels], normal="running").check.missed == 1
    with pytest.raises(doae.DoaeError, match='no label "idle" to count as normal'):
        find([pump(1)], [labels], normal="idle")
    with pytest.raises(doae.DoaeError, match="No frame has a label to check"):
        find(pump(1), check_labels=True)
