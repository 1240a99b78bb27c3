import numpy as np
import pytest

import doae
from doae.recordings.clock import Clock
from doae.report.ticks import ticks


@pytest.mark.parametrize(
    ("clock", "seconds", "texts"),
    [
        (None, 100, ["0 s", "20 s"]),
        (Clock(3590, dated=False), 100, ["01:00:00", "01:00:15"]),
        (Clock(3590), 3600, ["01:00", "01:10"]),
        (Clock(3590), 200_000, ["1970-01-01 12:00", "1970-01-02 00:00"]),
    ],
)
def test_ticks_are_round_and_say_no_more_than_is_needed(clock, seconds, texts):
    recording = doae.Recording(np.zeros(seconds), rate=1, clock=clock)
    assert [tick.text for tick in ticks(recording)[:2]] == texts
