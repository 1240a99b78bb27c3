import re

import numpy as np
import pandas as pd
import pytest
from browser import SOUND, in_chromium, needs_chromium
from pumps import changed, pump_encoder
from synthetic import pump, write_folder

import doae


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The page of a day with a biased sensor and one known fault."""
    day = changed(changed(pump(1), np.s_[:], 0, 30), np.s_[1000:1100], 2, 0.5)
    labels = np.isin(np.arange(3000), range(1000, 1100)).astype(int)
    faults = doae.find_faults(pump_encoder(), [day], [labels], false_alarms=1e-5)
    path = tmp_path_factory.mktemp("alarms") / "alarms.html"
    doae.write_alarm_report(faults, path)
    return path


def test_episodes_are_ranked_and_drawn(run, tmp_path):
    pump_encoder().save(tmp_path / "m.doae")
    day = changed(changed(pump(1, 1500), np.s_[400:450], 2, 1), np.s_[1000:1200], 1, 8)
    write_folder(tmp_path / "plant", [day], labelled=False)
    run("score m.doae plant --false-alarms 1e-5 --segments -o alarms.csv")
    episodes = pd.read_csv("alarms.csv")
    assert episodes.blame.tolist() == ["pressure", "current"]
    np.testing.assert_allclose(episodes[["start", "end"]], [[1000, 1200], [400, 450]], atol=10)
    text = (tmp_path / "alarms.html").read_text("utf-8")
    captions = re.findall(r"<figcaption>(\d+)\. pump1.csv, .*: (.*)<", text)
    assert captions == [("1", "pressure"), ("2", "current")]


def test_it_says_what_the_terminal_says(page):
    text = page.read_text("utf-8")
    assert "In alarm: 100.0% of the time. Episodes: 2." in text
    assert text.count("deviates nearly all the time") == 1
    assert "Found: 1. Missed: 0." in text
    assert "checksum of the data" in text


@needs_chromium
def test_a_browser_shows_every_picture(page):
    shown = in_chromium(page)
    assert shown.checks == SOUND
    assert "The worst episodes" in shown.text
