"""Historians' logs, text states and periods."""

import numpy as np
import pandas as pd
import pytest
from synthetic import pump

import doae
from doae import DoaeError

REPORTS = [
    ("08:00:00", "Mode", "Auto"),
    ("08:00:00", "flow", "1.5"),
    ("08:00:01", "motor", "OFF"),
    ("08:00:19", "flow", "3.5"),
    ("08:00:30", "motor", "on"),
    ("08:00:31", "Mode", "manual"),
    ("08:01:00", "flow", "2"),
]
LONG = pd.DataFrame(REPORTS, columns=["Timestamp", "TagName", "Value"])
LONG["Timestamp"] = "2024-05-13 " + LONG.Timestamp
LAYOUTS = {
    "long": LONG.assign(Quality=192),
    "long, by tag": LONG.sort_values("TagName"),
    "wide": LONG.pivot(index="Timestamp", columns="TagName", values="Value").reset_index(),
    "wide, in turn": LONG.pivot(columns="TagName", values="Value")
    .set_axis(LONG.Timestamp)
    .reset_index(),
}


def read(folder, table, **options):
    table.to_csv(folder / "log.csv", index=False)
    [recording] = doae.read(folder, **options)
    return recording, pd.DataFrame(recording.values, columns=recording.channels)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_values_are_held_until_they_change(layout, tmp_path):
    recording, table = read(tmp_path, LAYOUTS[layout], rate=0.1)
    assert (recording.rate, recording.boundaries) == (0.1, ())
    assert recording.stamps(recording.times)[-1] == "2024-05-13T08:01:00"
    assert table.fillna(-1).to_dict("list") == {
        "flow": [1.5, 1.5, 3.5, 3.5, 3.5, 3.5, 2],
        "Mode = auto": [1, 1, 1, 1, 0, 0, 0],
        "Mode = manual": [0, 0, 0, 0, 1, 1, 1],
        "motor": [-1, 0, 0, 1, 1, 1, 1],
    }


def test_a_value_holds_for_the_longest_gap(tmp_path):
    recording, table = read(tmp_path, LONG, rate=0.1, max_gap="15s")
    assert (recording.times.tolist(), recording.boundaries) == ([0, 10, 20, 30, 40, 60], (5,))
    assert table.flow.fillna(-1).tolist() == [1.5, 1.5, 3.5, 3.5, -1, 2]


def test_a_log_asks_for_its_rate_and_refuses_a_huge_one(tmp_path):
    with pytest.raises(DoaeError, match=r"irregular times, .* with --rate"):
        read(tmp_path, LONG)
    with pytest.raises(DoaeError, match="past the limit of"):
        read(tmp_path, LONG, rate=1e8)


def test_a_bad_reading_is_missing_and_named(tmp_path, caplog):
    _, table = read(tmp_path, LONG.replace("3.5", "I/O Timeout"), rate=0.1)
    assert table.flow.isna().tolist() == [False] * 2 + [True] * 4 + [False]
    assert 'such as "I/O Timeout" on line 5' in caplog.text


def test_columns_at_their_own_steady_rates(tmp_path):
    time = np.arange(200) / 100
    slow = np.where(np.arange(200) % 10, np.nan, time)
    fast = np.sin(2 * np.pi * 41 * time)
    _, table = read(tmp_path, pd.DataFrame({"time": time, "fast": fast, "slow": slow}))
    np.testing.assert_allclose(table.slow[:190], time[:190])
    _, table = read(tmp_path, pd.DataFrame({"time": time, "fast": fast, "slow": slow}), rate=10)
    assert abs(table.fast[3:-3]).max() < 0.01


def test_states_are_never_blended(tmp_path):
    modes = np.resize(["off"] * 7 + ["auto"] * 4, 300)
    table = pd.DataFrame(
        {"time": np.arange(300), "mode": modes, "remark": "fine", "x": pump(0, 300).values[:, 0]}
    )
    recording, table = read(tmp_path, table)
    assert recording.channels == ("mode = auto", "mode = off", "x")
    intake = (
        doae.SignalEncoder(random_state=0)
        .fit(recording.replace(rate=0.3, times=None))
        .model_.intake
    )
    assert set(intake.segments(recording)[0].values[:, :2].ravel()) == {0, 1}


@pytest.mark.parametrize(
    ("start", "end"),
    [("2024-05-13 08:00:20", "13.05.2024 08:00:50"), ("08:00:20", "8:00:50"), (20, "50s")],
)
def test_a_period_keeps_what_was_held_before_it(start, end, tmp_path):
    recording, table = read(tmp_path, LONG, rate=0.1, start=start, end=end)
    assert (recording.times.tolist(), table.flow.tolist()) == ([20, 30, 40], [3.5] * 3)
    with pytest.raises(DoaeError, match=r"No frame lies between .* runs from 2024-05-13T08:00:00"):
        read(tmp_path, LONG, rate=0.1, start="2025-01-01")


def test_one_export_serves_to_fit_and_to_score(run, tmp_path):
    day = pump(0, 4000)
    table = pd.DataFrame(day.values.round(2), columns=day.channels).astype(str)
    table["mode"] = np.where(np.arange(4000) // 100 == 35, "Bypass", "Auto")
    table = table.where(table != table.shift())
    table.index = pd.date_range("2024-05-13 23:10", periods=4000, freq="s", name="time")
    table.stack().dropna().rename_axis(["time", "tag"]).rename("value").to_csv(tmp_path / "log.csv")
    run("fit log.csv --rate 1 --to 2024-05-14 -o m.doae --no-report")
    out, err = run("score m.doae log.csv --from 2024-05-14 --segments")
    assert (
        'the state "mode = bypass", first at 2024-05-14T00:08:20, was not seen in training' in err
    )
    worst = out.splitlines()[1].split(",")
    assert (worst[1][:18], worst[-1]) == ("2024-05-14T00:08:1", "mode")
