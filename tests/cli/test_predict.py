"""The floor on bouts, epochs and summaries, from the command line and from Python."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from synthetic import STYLES, activity, write_folder

import doae
from doae.io import readers
from doae.stages import windows


@pytest.fixture(scope="module")
def restless():
    """47.3 s of runs from 0.5 s to a few seconds, and a gap of 100 s after the first 20."""
    rng = np.random.default_rng(0)
    styles = np.repeat(rng.choice(list(STYLES), 50), rng.integers(1, 5, 50))
    recording = activity(7, styles.tolist(), run=25).cut(0, 2365)
    times = (recording.times + 100 * (recording.times >= 20)).round(2)
    return recording.replace(times=times, boundaries=[1000])


@pytest.fixture
def predict(run, quick_model, restless, tmp_path):
    quick_model.save(tmp_path / "m.doae")
    write_folder(tmp_path / "new", [restless], labelled=False)
    return lambda options: pd.read_csv(io.StringIO(run(f"predict m.doae {options}").out))


def bout_lengths(table):
    is_new = (table.label != table.label.shift()) | (table.start != table.end.shift())
    return (table.end - table.start).groupby(is_new.cumsum()).sum().round(6)


def test_no_output_has_a_shorter_bout(predict):
    assert bout_lengths(predict("new --segments")).min() < 1
    segments = predict("new --segments --min-bout 2s")
    assert (segments.end - segments.start).round(6).min() >= 2
    assert len(segments) > 6

    frames = predict("new --min-bout 2s")
    of_frame = np.searchsorted(segments.start, frames.time, "right") - 1
    assert frames.label.tolist() == segments.label[of_frame].tolist()
    means = frames.confidence.groupby(of_frame).mean()
    np.testing.assert_allclose(means, segments.confidence, atol=1e-4)
    assert frames.confidence.min() < 0.1  # That of the label given, and not of the likeliest.

    assert bout_lengths(predict("new --every 0.5s")).min() < 2
    assert bout_lengths(predict("new --every 0.5s --min-bout 2s")).min() >= 2
    summary = predict("new --summary all --min-bout 2s").set_index("label").drop("(missing)")
    assert summary.bouts[summary.bouts > 0].to_dict() == segments.label.value_counts().to_dict()


@pytest.mark.parametrize("table", ["", "--segments", "--every 0.5s", "--summary 10s"])
def test_the_floor_holds_across_windows(predict, monkeypatch, table):
    whole = predict(f"new --min-bout 2s {table}")
    monkeypatch.setattr(readers, "LARGE", 20_000)
    monkeypatch.setattr(windows, "WINDOW_FRAMES", 170)
    pd.testing.assert_frame_equal(predict(f"new --min-bout 2s {table}"), whole, atol=2e-4)


def test_the_command_stream_has_the_same_floor(predict, run, tmp_path, monkeypatch):
    with (tmp_path / "new/r7.csv").open() as lines:
        monkeypatch.setattr("sys.stdin", lines)
        live = pd.read_csv(io.StringIO(run("stream m.doae --min-bout 2s").out))
    frames = predict("new --min-bout 2s").drop(columns="file")
    pd.testing.assert_frame_equal(live, frames, atol=2e-4)


@pytest.mark.parametrize("has_times", [True, False])
def test_a_stream_in_python_has_the_same_floor(quick_model, restless, has_times):
    recording = restless if has_times else doae.Recording(restless.values, restless.channels)
    stream = doae.label_stream(quick_model, min_bout="2s")
    parts = [
        stream.feed(recording.values[at : at + 37], recording.times[at : at + 37])
        if has_times
        else stream.feed(recording.values[at : at + 37])
        for at in range(0, len(recording), 37)
    ]
    live = pd.concat(map(pd.DataFrame, [*parts, stream.finish()]))
    frames = doae.label_frames(quick_model, recording, min_bout=2)
    assert live.label.tolist() == frames.label.tolist()
    np.testing.assert_allclose(live.time, frames.time)
    assert frames.label.ne(frames.label.shift()).cumsum().value_counts().min() >= 100
    assert stream.delay == pytest.approx(quick_model.delay_ + 4)


def test_a_summary_of_epochs_adds_up_the_epochs(predict):
    epochs = predict("new --every 4s")
    assert epochs.end.iloc[-1] == pytest.approx(147.3)
    summary = predict("new --every 4s --summary all").set_index("label")
    seconds = (epochs.end - epochs.start).groupby(epochs.label).sum()
    assert summary.seconds[seconds.index].tolist() == pytest.approx(seconds.tolist())
    assert summary.seconds["(missing)"] == 100
    changes = predict("new --every 4s --transitions")
    assert changes["count"].sum() == len(bout_lengths(epochs)) - 2


def test_python_gives_the_commands_tables(predict, quick_model):
    options = {"by": "recording", "every": "1s", "min_bout": "2s", "min_confidence": 0}
    line = "data --summary 10s --by recording --every 1s --min-bout 2s --min-confidence 0"
    for function, flag in [(doae.summarise, ""), (doae.count_transitions, "--transitions")]:
        table = function(quick_model, "data", "10s", **options)
        pd.testing.assert_frame_equal(table, predict(f"{line} {flag}"), check_dtype=False)
        assert table.file.nunique() == 4


def test_states_go_through_the_same_tables(quick_model, restless):
    finder = doae.StateFinder()
    finder.model_ = replace(quick_model.fitted(), class_labels=(0, 1, 2), finds_states=True)
    summary = doae.summarise(finder, restless, min_bout=1, min_confidence=0)
    assert summary.label.tolist() == [0, 1, 2, "(missing)"]
    assert summary.share.sum() == pytest.approx(1, abs=1e-5)
    assert len(doae.count_transitions(finder, restless, min_confidence=0)) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-bout=-2s", '--min-bout is "-2s". Give a length of 0 or more'),
        ("--summary daily", 'For one period that covers everything, give "all"'),
        ("--summary all --by day", '--by is "day". Give subject or recording'),
        ("--by recording", "--by is for --summary and --transitions"),
        ("--summary all -o a.eaf", "a.eaf would hold bouts, not their summary"),
        ("--format praat -o a", 'no format "praat". Give one of: boris, elan, audacity, edf'),
        ("--format elan", "needs an output that ends in .eaf, or a folder"),
        ("--format elan -o a.csv", "needs an output that ends in .eaf, or a folder"),
        ("-o a.eaf", "a.eaf can hold one recording, and there are 4"),
    ],
)
def test_mistakes(predict, run, options, message):
    assert message in run(f"predict m.doae data {options}", status=2).err


def test_annotations_replace_no_input(predict, run, tmp_path):
    text = (tmp_path / "new/r7.csv").rename(tmp_path / "r7.txt").read_text()
    printed = run("predict m.doae r7.txt --format audacity -o r7.txt", status=2)
    assert "r7.txt is an input of this command" in printed.err
    assert (tmp_path / "r7.txt").read_text() == text
