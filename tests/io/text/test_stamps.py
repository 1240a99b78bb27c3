import numpy as np
import pytest
from small_files import read_text, with_times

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
