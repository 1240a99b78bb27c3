import numpy as np
import pandas as pd
import pytest
from small_files import first_and_last, noise, read_table, read_text

import doae

N = 600
K = np.arange(N)
X = noise(N)
DATES = pd.date_range("2024-03-14 23:58", periods=N, freq="s")

CLOCKS = {
    "epoch (ms)": 1_740_000_000_000 + 20 * K,
    "empfangen": 1_740_000_000 + K // 50,
    "arrival": 1.74e9 + K / 50 + noise(N, 1) / 200,
    "hw": (65_000 + 655 * K) % 2**16,
    "rtc": np.round(32_768 * K / 50),
    "uptime": 5000 + 20 * K + K % 3,
    "dauer": K / 50 / 60,
    "start time": np.full(N, 1_740_000_000),
    "Bild": K + 7,
    "nibble": K % 16,
    "device_id": np.full(N, 3),
}
SIGNALS = {
    "odometer": 1000 + K / 50,
    "total": np.cumsum(1 + noise(N, 2) / 3) / 50,
    "meter": 1_700_000_000 + np.cumsum(K // 100 + 3),
    "encoder angle": 4 * K % 2**16,
    "theta": K % 360,
    "shaft": 37 * K % 4096,
    "T": 20 + np.sqrt(K),
    "runtime (h)": np.cumsum(K // 100 % 2) / 180_000,
    "step counter": np.cumsum(1 + K % 2),
    "Id": noise(N, 3),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_a_second_clock_is_no_signal_unless_it_is_chosen(name, tmp_path):
    columns = {"time": K / 50, "x": X, name: CLOCKS[name]}
    recording = read_table(tmp_path, columns)
    assert (recording.channels, recording.rate) == (("x",), 50)
    assert any(note.startswith(f'"{name}" is') for note in recording.notes)
    assert read_table(tmp_path, columns, channels=["x", name]).channels == ("x", name)
    assert read_table(tmp_path, columns, keep_columns=[name]).channels == ("x", name)


def test_choosing_a_temperature_leaves_the_time(tmp_path):
    recording = read_table(tmp_path, {"t": K / 50, "T": X}, channels=["T"])
    assert (recording.channels, recording.rate) == (("T",), 50)


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_that_rises_is_kept(name, tmp_path):
    recording = read_table(tmp_path, {"time": K / 50, "x": X, name: SIGNALS[name], "y": -X})
    assert (recording.channels, len(recording)) == (("x", name, "y"), N)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("Zeit", K / 50),
        ("X[s]", K / 50),
        ("kiedy", 1_740_000_000_000 + 20 * K),
        ("kiedy", 1_740_000_000 + (K + 17) // 50),
        ("χρόνος", K / 50),
        ("millis", (60_000 + 20 * K) % 2**16),
        ("SampleTime (us)", (2**32 - 10**6 + 20_000 * K) % 2**32),
    ],
)
def test_the_only_clock_is_told_by_its_values(name, times, tmp_path):
    recording = read_table(tmp_path, {name: times, "x": X})
    assert (recording.channels, recording.rate, recording.boundaries) == (("x",), 50, ())


@pytest.mark.parametrize(
    "columns",
    [
        {"Datum": DATES.strftime("%d.%m.%Y"), "Uhrzeit": DATES.strftime("%H:%M:%S")},
        {"time": DATES.strftime("%H:%M:%S"), "day": DATES.strftime("%Y-%m-%d 00:00:00")},
        {"date": DATES.strftime("%Y%m%d"), "time": DATES.strftime("%H:%M:%S")},
        {x: getattr(DATES, x) for x in ("year", "month", "day", "hour", "minute", "second")},
        {"date": DATES.date, **{x: getattr(DATES, x) for x in ("hour", "minute", "second")}},
        {"time": 1000 * K + 31, "wall": DATES},
    ],
)
def test_a_date_and_its_time_in_several_columns(columns, tmp_path, caplog):
    recording = read_table(tmp_path, columns | {"x": X})
    assert (recording.channels, recording.rate, caplog.text) == (("x",), 1, "")
    assert first_and_last(recording) == ["2024-03-14T23:58:00", "2024-03-15T00:07:59"]


def test_a_constant_temperature_in_two_rows_is_no_time(tmp_path):
    assert read_text(tmp_path, "T,x\n21.5,1\n21.5,2\n").channels == ("T", "x")


@pytest.mark.parametrize("clocks", [("X[s]", "X[s]"), ("emg time", "acc time")])
@pytest.mark.parametrize("n_slow", [100, 400])
def test_each_sensor_may_have_its_own_clock(clocks, n_slow, tmp_path):
    fast, slow = np.arange(400) / 200, np.arange(n_slow) / 50
    columns = map(pd.Series, [fast, noise(400), slow, np.sin(slow)])
    table = pd.concat(columns, axis=1, keys=[clocks[0], "emg", clocks[1], "acc"])
    table.to_csv(tmp_path / "a.csv", index=False)
    [recording] = doae.read(tmp_path)
    assert (recording.channels, recording.rate) == (("emg", "acc"), 200)
    np.testing.assert_allclose(recording.values[:400, 0], noise(400), atol=1e-6)
    np.testing.assert_allclose(recording.values[:390, 1], np.sin(fast[:390]), atol=1e-3)
