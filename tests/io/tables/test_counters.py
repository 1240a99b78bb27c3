import numpy as np
import pytest
from small_files import noise, read_table

from doae import DoaeError

FRAMES = np.r_[0:150, 300:450]


@pytest.mark.parametrize(
    ("name", "numbers", "start"),
    [
        ("frame_idx", FRAMES, 0),
        ("Frame", FRAMES + 1, 0),
        ("frame", FRAMES + 60, 2),
        ("PacketCounter", (FRAMES + 65_500) % 2**16, 0),
        ("Bild", FRAMES + 9, 0),
    ],
)
def test_a_jump_in_a_counter_is_a_gap(name, numbers, start, tmp_path):
    recording = read_table(tmp_path, {name: numbers, "x": noise(300)}, rate=30)
    assert (recording.channels, recording.boundaries) == (("x",), (150,))
    np.testing.assert_allclose(recording.times, start + FRAMES / 30)


def test_without_a_rate_time_is_the_frame_number(tmp_path):
    columns = {"frame": FRAMES, "x": noise(300)}
    recording = read_table(tmp_path, columns)
    assert (recording.rate, recording.times.tolist()) == (None, FRAMES.tolist())
    with pytest.raises(DoaeError, match=r'"frame" counts frames. Give their --rate'):
        read_table(tmp_path, columns, time_column="frame")


@pytest.mark.parametrize(("step", "rate"), [(1, 256), (1, 500), (100, 100), (640, 51.2)])
def test_a_time_column_of_ticks_takes_the_given_rate(step, rate, tmp_path, caplog):
    recording = read_table(tmp_path, {"timestamp": step * FRAMES, "x": noise(300)}, rate=rate)
    assert (recording.rate, len(recording), recording.boundaries) == (rate, 300, (150,))
    assert not caplog.text


def test_a_rate_that_the_times_do_not_have_is_resampled_to(tmp_path, caplog):
    time = np.arange(400) / 100
    recording = read_table(tmp_path, {"time": time, "x": np.sin(time), "label": "a"}, rate=25)
    assert (recording.rate, len(recording), set(recording.labels)) == (25, 100, {"a"})
    np.testing.assert_allclose(recording.values[:, 0], np.sin(time[::4]), atol=1e-3)
    assert "its times show 100 Hz, so it is resampled to the --rate of 25" in caplog.text
