import numpy as np
import pandas as pd
import pytest
from small_files import first_and_last, noise, read_table

from doae import DoaeError


def night(start, step, zone="Europe/Berlin"):
    instants = pd.date_range(start, pd.Timestamp(start) + pd.Timedelta("6h"), freq=step, tz="UTC")
    local = instants.tz_convert(zone).tz_localize(None)
    return pd.DataFrame({"time": local, "a": noise(len(local)), "b": noise(len(local), 1)})


LAYOUTS = {
    "wide": lambda table: table,
    "long, by tag": lambda table: table.melt("time", var_name="tag"),
    "long, by time": lambda table: table.melt(
        "time", var_name="tag", ignore_index=False
    ).sort_index(kind="stable"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("step", ["1min", "30min", "1h"])
@pytest.mark.parametrize(
    ("zone", "offsets"), [(None, ("", "")), ("Europe/Berlin", ("+02:00", "+01:00"))]
)
def test_the_repeated_hour_loses_nothing(layout, step, zone, offsets, tmp_path, caplog):
    table = night("2024-10-26 22:00", step)
    recording = read_table(tmp_path, LAYOUTS[layout](table), timezone=zone)
    np.testing.assert_allclose(recording.values, table[["a", "b"]], atol=1e-3)
    np.testing.assert_allclose(np.diff(recording.times), pd.Timedelta(step).seconds, rtol=1e-4)
    first, last = first_and_last(recording)
    assert (first, last) == ("2024-10-27T00:00:00" + offsets[0], "2024-10-27T05:00:00" + offsets[1])
    assert ("assumed that summer time ends" in caplog.text) == (zone is None)


def test_the_skipped_hour_is_no_gap_in_its_zone(tmp_path):
    table = night("2024-03-10 04:00", "1min", "America/Chicago")
    assert not read_table(tmp_path, table, timezone="America/Chicago").boundaries
    with pytest.raises(DoaeError, match=r"line 122: clocks in America/Chicago skipped .* 02:00"):
        read_table(tmp_path, night("2024-03-10", "1min", "UTC"), timezone="America/Chicago")


def test_an_hour_back_on_another_night_asks_for_the_zone(tmp_path):
    table = night("2024-10-31 18:00", "1min", "Africa/Cairo")
    with pytest.raises(DoaeError, match="if summer time ends, give --timezone"):
        read_table(tmp_path, table)
    assert read_table(tmp_path, table, timezone="Africa/Cairo").duration == pytest.approx(21_660)


def test_unix_times_are_shown_in_the_zone(tmp_path):
    columns = {"time": 1_720_000_000 + np.arange(3), "x": noise(3)}
    recording = read_table(tmp_path, columns, timezone="Asia/Tokyo")
    assert first_and_last(recording)[0] == "2024-07-03T18:46:40+09:00"
    with pytest.raises(DoaeError, match='The time zone is "Tokyo"'):
        read_table(tmp_path, columns, timezone="Tokyo")
