import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from pumps import changed, pump_encoder
from synthetic import pump, write_folder


@pytest.fixture
def plant(run, tmp_path):
    pump_encoder().save(tmp_path / "m.doae")
    write_folder(tmp_path / "plant", [changed(pump(1, 800), np.s_[400:480], 1, 5)], labelled=False)
    return tmp_path / "plant/pump1.csv"


def test_a_stream_is_scored_as_its_file_is(run, plant, monkeypatch):
    scored = run("score m.doae plant --false-alarms 0.01")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(plant.read_bytes())))
    streamed = run("stream m.doae --score --false-alarms 0.01")
    table, live = (pd.read_csv(io.StringIO(printed.out)) for printed in (scored, streamed))
    pd.testing.assert_frame_equal(live, table.drop(columns="file"), atol=0.005)
    share = f"In alarm: {table.alarm.mean():.1%} of the time."
    assert share in scored.err
    assert share in streamed.err


def test_options_for_labels_and_for_alarms_do_not_mix(run, plant):
    assert "add --score to find faults" in run("stream m.doae", 2).err
    assert "Leave them out with --score" in run("stream m.doae --score --min-bout 2s", 2).err
    assert "Add --score" in run("stream m.doae --false-alarms 0.01", 2).err


def test_alarms_are_checked_against_a_list_of_faults(run, plant, tmp_path):
    known = "file,start,end,label\npump1.csv,380,480,clog\npump1.csv,600,650,leak\n"
    (tmp_path / "known.csv").write_text(known)
    line = "score m.doae plant --labels known.csv --false-alarms 1e-5"
    printed = run(f"{line} -o alarms.csv --no-report").out
    assert "Known faults: 2. Found: 1. Missed: 1. False episodes: 0." in printed
    summary = json.loads(run(f"{line} --json").out)
    assert [fault["found"] for fault in summary["faults"]] == [True, False]
    assert 14 <= summary["median_delay"] <= 20
