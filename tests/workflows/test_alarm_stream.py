from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pumps import changed, pump_encoder, rounded
from synthetic import pump

import doae

FIXTURES = Path(__file__).parents[1] / "saved_models"


def assert_streams_as_it_scores(model, recording, size):
    stream = doae.alarm_stream(model, rate=recording.rate)
    values, times = recording.values, recording.times
    starts = range(0, len(values), size)
    parts = [stream.feed(values[at : at + size], times[at : at + size]) for at in starts]
    live = pd.concat(map(pd.DataFrame, [*parts, stream.finish()]), ignore_index=True)
    [table] = model.alarms(recording)
    np.testing.assert_allclose(live.score, table.score, atol=0.005, rtol=1e-3)
    assert live.blame.tolist() == table.blame.tolist()
    np.testing.assert_array_equal(live[["time", "alarm"]], table[["time", "alarm"]])
    assert stream.share_in_alarm == table.alarm.mean()


@pytest.mark.parametrize("size", [1, 17])
def test_it_gives_the_rows_of_alarms_with_faults_gaps_and_rounding(size):
    recording = rounded(changed(pump(1, 400), np.s_[100:130], 1, 5), 2, 1)
    recording.values[:150, 2] += 0.001
    recording.values[200:240, 0] = np.nan
    times = np.arange(400.0) + 100 * (np.arange(400) >= 300)
    recording = doae.Recording(
        recording.values, recording.channels, 1, times=times, boundaries=[300]
    )
    assert_streams_as_it_scores(pump_encoder(), recording, size)


def test_so_does_an_old_file():
    values = np.load(FIXTURES / "expected.npz")["values"]
    values[20:40, 0] = np.nan
    recording = doae.Recording(values, channels="xyz", rate=50)
    assert_streams_as_it_scores(doae.load(FIXTURES / "across.doae"), recording, 3)


def test_a_row_comes_after_the_stated_delay():
    stream = doae.alarm_stream(pump_encoder())
    assert len(stream.feed(pump(1, 50).values)["time"]) == 50 - stream.delay == 44
