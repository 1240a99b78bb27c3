import pytest
from small_files import first_and_last, noise, read_table

from doae import DoaeError


def two_numbers(first, count, cycle=10**6, name="time"):
    numbers = [(first + k) % cycle for k in range(count)]
    return {name: [f"{k // 60:02}:{k % 60:02}" for k in numbers], "x": noise(count)}


def test_hours_or_minutes_are_asked_for(tmp_path):
    with pytest.raises(DoaeError, match=r'line 2: "08:00" .* --time-unit min .* --time-unit s'):
        read_table(tmp_path, two_numbers(480, 600))


@pytest.mark.parametrize(
    ("columns", "options", "ends"),
    [
        (two_numbers(480, 600), {"time_unit": "min"}, ["08:00:00", "17:59:00"]),
        (two_numbers(480, 600), {"rate": 1 / 60}, ["08:00:00", "17:59:00"]),
        (two_numbers(480, 600, name="Time (hh:mm)"), {}, ["08:00:00", "17:59:00"]),
        (two_numbers(1400, 100, cycle=1440), {}, ["23:20:00", "00:59:00"]),
        (two_numbers(480, 600), {"time_unit": "s"}, ["00:08:00", "00:17:59"]),
        (two_numbers(480, 600), {"rate": 1}, ["00:08:00", "00:17:59"]),
        (two_numbers(1400, 100), {}, ["00:23:20", "00:24:59"]),
        (two_numbers(3590, 20, cycle=3600), {}, ["00:59:50", "01:00:09"]),
    ],
)
def test_what_settles_them(columns, options, ends, tmp_path, caplog):
    recording = read_table(tmp_path, columns, **options)
    assert (first_and_last(recording), recording.boundaries, caplog.text) == (ends, (), "")


def test_a_pause_of_over_twelve_hours_is_a_gap(tmp_path):
    times = ["07:00:00", "07:00:01", "07:00:02", "20:00:00", "20:00:01"]
    assert read_table(tmp_path, {"time": times, "x": noise(5)}).boundaries == (3,)
