import io
import re

import numpy as np
import pandas as pd
import pytest
from browser import SOUND, in_chromium, needs_chromium
from pumps import changed
from synthetic import pump, write_folder


@pytest.fixture
def page(run, tmp_path):
    """The page of a day with two faults, after training on the hours before them."""
    day = changed(changed(pump(0, 6000), np.s_[4000:4050], 2, 1), np.s_[5000:5200], 1, 8)
    write_folder(tmp_path / "plant", [day], labelled=False)
    run("fit plant --to 3000 -o m.doae --no-report")
    run("score m.doae plant --from 3000 --segments -o alarms.csv")
    return tmp_path / "alarms.html"


def test_episodes_are_ranked_and_drawn(page, run):
    frames = pd.read_csv(io.StringIO(run("score m.doae plant --from 50min").out))
    assert frames.columns.tolist() == ["file", "time", "score", "alarm", "blame"]
    assert len(frames) == 3000
    episodes = pd.read_csv("alarms.csv")
    assert episodes.blame[:2].tolist() == ["pressure", "current"]
    times = episodes[["start", "end"]][:2]
    np.testing.assert_allclose(times, [[5000, 5200], [4000, 4050]], atol=10)
    captions = re.findall(r"<figcaption>(\d+)\. pump0.csv, .*: (.*)<", page.read_text("utf-8"))
    assert captions[:2] == [("1", "pressure"), ("2", "current")]
    assert "Give a share from" in run("score m.doae plant --false-alarms 5", 2).err


@needs_chromium
def test_a_browser_shows_every_picture(page):
    shown = in_chromium(page)
    assert shown.checks == SOUND
    assert "The worst episodes" in shown.text
