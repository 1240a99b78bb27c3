import numpy as np
import pandas as pd
import pytest
from small_files import first_and_last, noise, read_table, read_text, with_times

from doae import DoaeError


def test_a_device_clock_needs_its_unit_and_shows_lost_frames(tmp_path):
    counts = np.cumsum([1, 1, 2, 2, 2] * 20)
    text = "Packet,FineTime,x,Status\n" + "".join(
        f"{n},{2e9 + 16_667 * n},{n % 3},0\n" for n in counts
    )
    with pytest.raises(DoaeError, match=r"rises in steps of 33334, .* Give --time-unit"):
        read_text(tmp_path, text)
    for option in ({"time_unit": "us"}, {"rate": 60}):
        recording = read_text(tmp_path, text, **option)
        assert (recording.channels, recording.rate) == (("x",), pytest.approx(60, 1e-4))
        assert "60 lost frames" in recording.notes[-1]


def test_dates_that_could_be_swapped_say_so(tmp_path, caplog):
    text = with_times([f"01/02/2024 10:00:0{second}" for second in range(4)])
    assert read_text(tmp_path, text, day_first=True).stamps(np.zeros(1)) == ["2024-02-01T10:00:00"]
    assert not caplog.text
    assert read_text(tmp_path, text).stamps(np.zeros(1)) == ["2024-01-02T10:00:00"]
    assert "--day-first" in caplog.text


NIGHT = pd.date_range("2024-03-14 23:50", periods=5, freq="5min")


@pytest.mark.parametrize(
    ("times", "last"),
    [
        (NIGHT.strftime("%Y-%m-%d %H:%M:%S:250"), "2024-03-15T00:10:00.250"),
        (NIGHT.strftime("%Y-%m-%d %H:%M:%S+0100 [Europe/Paris]"), "2024-03-15T00:10:00+01:00"),
        (NIGHT.strftime("%Y-%m-%d %H:%M:%S CET"), "2024-03-15T00:10:00+01:00"),
        (NIGHT.strftime("%Y-%m-%d %H:%M:%S IST"), "2024-03-15T00:10:00"),
        (NIGHT.strftime("%m/%d/%Y %H:%M").str.removesuffix(" 00:00"), "2024-03-15T00:10:00"),
        (NIGHT.strftime("%Y%m%d%H%M%S"), "2024-03-15T00:10:00"),
        (NIGHT.strftime("%Y%m%d%H%M"), "2024-03-15T00:10:00"),
        ((NIGHT - pd.Timestamp("1899-12-30")) / pd.Timedelta("1D"), "2024-03-15T00:10:00"),
        (NIGHT - NIGHT[0], 1200),
    ],
)
def test_other_spellings_of_time(times, last, tmp_path):
    recording = read_table(tmp_path, {"time": times, "x": noise(5)})
    assert (recording.period, first_and_last(recording)[1]) == (pytest.approx(300, 1e-5), last)
