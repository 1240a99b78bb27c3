import re

import numpy as np
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

import doae
from doae.report.alarm_report import _strips
from doae.report.palette import PALE
from doae.report.timelines import COLUMNS


def labels(*faults):
    marks = np.zeros(900, dtype=int)
    for fault in faults:
        marks[fault] = 1
    return marks


@pytest.fixture(scope="module")
def biased():
    """Three days of a biased sensor, in each of which is a fault that nothing shows."""
    days = [changed(pump(seed, 900), np.s_[:], 0, 30) for seed in (1, 2, 3)]
    known = [labels(np.s_[300:400])] * 3
    return doae.find_faults(pump_encoder(), days, known, false_alarms=1e-6)


def test_false_episodes_are_counted_among_those_listed(biased):
    assert len(biased.episodes) == biased.check.false == 1


def test_faults_that_are_missed_while_in_alarm_are_explained(biased):
    check = biased.check
    assert (check.found, check.missed, check.masked, check.recall) == (0, 3, 3, 1)
    assert "In 3 of the missed faults, the only alarm was a chronic channel's." in str(biased)


def test_the_page_draws_known_faults_and_false_episodes(tmp_path):
    day = changed(changed(pump(1, 900), np.s_[100:200], 2, 2), np.s_[700:750], 1, 8)
    known = labels(np.s_[100:200], np.s_[400:401])
    faults = doae.find_faults(pump_encoder(), [day], [known], false_alarms=1e-6)
    assert faults.check.masked == 0
    assert len(day) == COLUMNS  # So a column of pixels is about a frame.
    _, strip = _strips(faults)
    marked = {name: np.flatnonzero(band[0, :, 0] != PALE) for name, band in strip.rows[1:]}
    np.testing.assert_allclose(marked["fault, found"], range(100, 200), atol=1)
    np.testing.assert_allclose(marked["fault, missed"], [400], atol=1)
    np.testing.assert_allclose(marked["false episode"][[0, -1]], [700, 750], atol=10)
    doae.write_alarm_report(faults, tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert re.findall(r"(\w+) \(false\)</figcaption>", text) == ["pressure"]
