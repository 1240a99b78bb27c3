"""What large data sets go through, with the limits lowered until small ones do."""

import errno
import io
import os
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import CHANNELS, QUICK, activity, write_folder

import doae
from doae import DoaeError
from doae.io import readers
from doae.recordings import excerpts
from doae.recordings.stored import Stored
from doae.stages import windows


@pytest.fixture
def shrink(monkeypatch):
    def shrink():
        monkeypatch.setattr(readers, "LARGE", 40_000)
        monkeypatch.setattr(windows, "WINDOW_FRAMES", 500)
        monkeypatch.setattr("doae.recordings.recording.PART_FRAMES", 500)

    return shrink


def long_table():
    recording = activity(5, 2 * ["walking", "01A", "running"], run=700)
    times = (recording.times + 100 * (recording.times > 31)).round(2)
    table = pd.DataFrame(recording.values.round(5), columns=CHANNELS)
    return table.assign(time=times, label=recording.labels)


def dated(table, layout, zone=None):
    dates = pd.Timestamp("2024-03-30 23:59:00") + pd.to_timedelta(table.time, "s").dt.round("ms")
    if zone:
        dates = (dates + pd.Timedelta("1h")).dt.tz_localize("UTC").dt.tz_convert(zone)
    return table.assign(time=dates.dt.strftime(layout))


TABLES = {
    "plain": lambda x: x,
    "no times": lambda x: x.drop(columns="time"),
    "dates": lambda x: dated(x, "%Y-%m-%d %H:%M:%S.%f"),
    "summer time": lambda x: dated(x, "%Y-%m-%dT%H:%M:%S.%f%z", "Europe/Berlin"),
    "midnight": lambda x: dated(x, "%H:%M:%S.%f"),
    "subjects": lambda x: x.assign(subject=np.where(x.index < 1900, "Ann", "Bo")),
    "states": lambda x: x.assign(mode=np.where(x.index < 3000, "manual", "auto")),
    "a late comment": lambda x: x.assign(comment=np.where(x.index == 4000, "look", "")),
}


def assert_same_recordings(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        for name in ("name", "subject", "channels", "rate", "boundaries", "has_labels"):
            assert getattr(ours, name) == getattr(theirs, name)
        np.testing.assert_array_equal(ours.values, theirs.values)
        np.testing.assert_array_equal(ours.labels, theirs.labels)
        np.testing.assert_array_equal(ours.stamps(ours.times), theirs.stamps(theirs.times))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_in_slabs_is_the_whole_file(kind, suffix, shrink, tmp_path):
    table, path = TABLES[kind](long_table()), tmp_path / f"long.{suffix}"
    if suffix == "csv":
        path.write_text("A title\n\n" + table.to_csv(index=False, sep=";", decimal=","))
    else:
        table.to_parquet(path, row_group_size=300)
    whole = doae.read(path)
    shrink()
    found = doae.read(path)
    assert len(found[0].frames.slabs) > 3
    assert_same_recordings(found, whole)
    assert_same_recordings([found[0].cut(777, 1555)], [whole[0].cut(777, 1555)])


def test_arrays_annotations_periods_and_channels(shrink, tmp_path):
    np.save(tmp_path / "long.npy", np.pad(long_table()[CHANNELS].to_numpy("f4"), ((0, 0), (0, 1))))
    (tmp_path / "labels.csv").write_text("file,label,start,end\nlong,a,3,40\nlong,b,41.5,70")
    choices = [{}, {"start": 10, "end": 60.5, "channels": ["2", "a"], "rename": {"0": "a"}}]
    whole = [doae.read(tmp_path, rate=50, **options) for options in choices]
    shrink()
    for options, expected in zip(choices, whole, strict=True):
        found = doae.read(tmp_path, rate=50, **options)
        assert isinstance(found[0].frames, Stored)
        assert_same_recordings(found, expected)


def test_joined_files(shrink, tmp_path):
    for name in CHANNELS:
        long_table()[["time", name]][:1500].to_csv(tmp_path / f"{name}.csv", index=False)
    whole = doae.read(tmp_path, join=True)
    shrink()
    found = doae.read(tmp_path, join=True)
    assert isinstance(found[0].frames, Stored)
    assert_same_recordings(found, whole)


def test_a_file_whose_slabs_need_each_other_is_read_whole(shrink, tmp_path, caplog):
    table, path = long_table(), tmp_path / "long.csv"
    table.assign(subject=pd.Series({0: "Ann", 2000: "Bo"})).to_csv(path, index=False)
    whole = doae.read(path)
    shrink()
    assert_same_recordings(doae.read(path), whole)
    assert 'takes much memory, since the column "subject" has empty cells' in caplog.text


@pytest.mark.parametrize("cell", ["oops", "1,2,3,4"])
def test_a_bad_line_in_a_late_slab_is_named(cell, shrink, tmp_path):
    lines = long_table().to_csv(index=False).split("\n")
    lines[3499] = cell + lines[3499][lines[3499].index(",") :]
    (tmp_path / "long.csv").write_text("\n".join(lines))
    shrink()
    with pytest.raises(DoaeError, match=r"long.csv.* line 3500\b"):
        doae.read(tmp_path)


def test_a_file_that_changes_is_noticed(shrink, tmp_path, train):
    shrink()
    [first, *_] = doae.read(write_folder(tmp_path, train))
    write_folder(tmp_path, [train[0].replace(values=2 * train[0].values)])
    with pytest.raises(DoaeError, match=r"r0.csv has changed since it was first read"):
        first.loaded()


@pytest.mark.parametrize("rate", [20, 50, 120])
def test_windows_leave_no_seams(model, rate, shrink):
    values = np.tile(long_table()[CHANNELS], (2, 1))
    recording = doae.Recording(values, CHANNELS, rate, boundaries=[100, 250, 7001, 8000])
    [whole] = model.predict_proba(recording)
    shrink()
    np.testing.assert_allclose(model.predict_proba(recording)[0], whole, atol=1e-4)


def test_every_command_gives_the_same(run, default_model, shrink):
    Path("new").mkdir()
    long_table().to_csv("new/long.csv", index=False)
    default_model.save("m.doae")
    lines = [f"predict m.doae new {x}" for x in ("", "--segments", "--every 7s", "--summary 20s")]
    lines += [f"{x} m.doae new" for x in ("embed", "score", "impute")]
    evaluate = f"evaluate new --json --folds 2 --no-report {QUICK}"
    before = [run(line).out for line in lines], run(evaluate).out
    shrink()
    for line, text in zip(lines, before[0], strict=True):
        tables = (pd.read_csv(io.StringIO(x)) for x in (run(line).out, text))
        pd.testing.assert_frame_equal(*tables, atol=2e-3)
    assert run(evaluate).out == before[1]


def test_impute_parses_a_file_once_if_its_frames_can_wait_in_memory(run, quick_model, monkeypatch):
    Path("new").mkdir()
    table = long_table()
    table.loc[100, CHANNELS[0]] = np.nan
    for name in "abcd":
        table.to_csv(f"new/{name}.csv", index=False)
    quick_model.save("m.doae")
    monkeypatch.setattr(readers, "LARGE", 3 * Path("new/a.csv").stat().st_size)
    parsed = []
    read_csv = readers.READERS[".csv"]
    monkeypatch.setitem(
        readers.READERS, ".csv", lambda *x: parsed.append(x[0].stem) or read_csv(*x)
    )
    assert "Filled 4 values" in run("impute m.doae new -o filled").out
    assert parsed == list("abcd")


def test_memory_does_not_follow_the_data(run, monkeypatch):
    monkeypatch.setattr(readers, "LARGE", 2**20)
    monkeypatch.setattr(windows, "WINDOW_FRAMES", 2**12)
    monkeypatch.setattr("doae.recordings.recording.PART_FRAMES", 2**12)
    monkeypatch.setattr(excerpts, "MAX_FRAMES", 2**15)
    values, peaks = np.tile(long_table()[CHANNELS], (10, 16)), []
    values += np.random.default_rng(0).normal(0, 0.1, values.shape)
    Path("big").mkdir()
    Path("big/labels.csv").write_text("file,label,start,end\na,w,0,14\na,r,28,42\na,w,42,56")

    def fit_and_predict():
        run(f"fit big --rate 50 -o m.doae --no-hold-out --no-report {QUICK}")
        run("predict m.doae big --rate 50 -o out.csv")

    np.save("big/a.npy", values[:4200])
    fit_and_predict()  # Imports take memory too.
    for copies in (1, 6):
        np.save("big/a.npy", np.tile(values, (copies, 1)))
        tracemalloc.start()
        fit_and_predict()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < values.nbytes
    assert len(pd.read_csv("out.csv")) == 6 * len(values)


def test_excerpts_keep_rare_labels_and_their_times(monkeypatch, train):
    monkeypatch.setattr(excerpts, "MAX_FRAMES", 20_000)
    labels = np.where(np.arange(400_000) // 100 == 3333, "rare", None)
    recording = doae.Recording(np.arange(400_000), rate=10, labels=labels)
    [sample] = excerpts.excerpts([recording], 0).values()
    assert 15_000 < len(sample) <= 20_000
    np.testing.assert_array_equal(sample.times, sample.values[:, 0] / 10)
    assert sample.values[sample.labels == "rare", 0].tolist() == list(range(333_300, 333_400))
    assert sample.boundaries == tuple(np.flatnonzero(np.diff(sample.values[:, 0]) > 1) + 1)


def test_a_full_disk_leaves_the_old_output(run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(f"fit data -o m.doae --no-report --no-hold-out {QUICK}")
    before = Path("m.doae").read_bytes(), sorted(Path().iterdir())
    monkeypatch.setattr(os, "fsync", full)
    failed = run(f"fit data -o m.doae --no-report --no-hold-out --seed 1 {QUICK}", 2)
    assert "m.doae could not be written: No space left on device" in failed.err
    assert (Path("m.doae").read_bytes(), sorted(Path().iterdir())) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_mid_write_leaves_the_old_output(number, tmp_path, train):
    write_folder(tmp_path / "data", train)
    (tmp_path / "out.csv").write_text("old")
    script = (
        "import os, signal; from doae.cli.main import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.fsync = lambda _: signal.raise_signal({number}); main()"
    )
    model = Path(__file__).parent / "saved_models/default.doae"
    command = [sys.executable, "-c", script, "predict", model, "data", "-o", "out.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode in (128 + number, -number) and b"Traceback" not in done.stderr
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.glob(".*.part"))) == (number == signal.SIGKILL)
