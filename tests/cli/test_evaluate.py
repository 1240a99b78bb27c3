import io
import json
from dataclasses import replace
from html import unescape
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from onnxruntime import InferenceSession
from sklearn.metrics import cohen_kappa_score
from synthetic import QUICK, activity, write_folder

import doae
from doae.model.file import load_model, save_model


@pytest.fixture(scope="module")
def saved(tmp_path_factory, train):
    folder = tmp_path_factory.mktemp("saved")
    recordings = doae.read(write_folder(folder / "data", train))
    doae.FrameClassifier(quick=True, random_state=0).fit(recordings).save(folder / "m.doae")
    return folder / "m.doae"


@pytest.fixture
def new(run, tmp_path):
    """Short runs in much noise, so that there are mistakes to count."""
    styles = np.random.default_rng(0).choice(["01A", "walking", "running"], 30).tolist()
    days = [activity(seed, styles, run=30) for seed in (7, 8)]
    noise = np.random.default_rng(0).standard_normal((900, 3))
    write_folder(tmp_path / "new", [x.replace(values=x.values + 0.3 * noise) for x in days])


def table(printed):
    return pd.read_csv(io.StringIO(printed.out))


@pytest.mark.parametrize("options", ["", "--min-bout 1s", "--every 1s", "--favour walking=100"])
def test_a_saved_model_is_scored_on_what_predict_gives(run, saved, new, options):
    printed = run(f"evaluate new --model {saved} {options} --json --no-report --predictions p.csv")
    result, rows = json.loads(printed.out), pd.read_csv("p.csv")
    likeliest = table(run(f"predict {saved} new {options} --min-confidence 0"))
    assert rows.predicted.tolist() == likeliest.label.tolist()
    assert result["kappa"] == pytest.approx(cohen_kappa_score(rows.given, rows.predicted))
    assert result["baseline_accuracy"] == pytest.approx(rows.given.value_counts(True).max())
    labels = table(run(f"predict {saved} new {options}")).label
    assert result["unknown_share"] == pytest.approx(np.mean(labels == "unknown"))
    assert (result["trained_on"], "trained on" in printed.err) == ([], False)
    if "favour" in options:
        trade = pd.DataFrame(result["trade"]).set_index("weight")
        assert trade.recall.is_monotonic_increasing
        assert trade.recall[100] == result["by_class"]["walking"]["recall"] > trade.recall[1]
        assert trade.precision[100] < trade.precision[1]


def test_predict_stream_and_export_favour_alike(run, saved, new):
    favour = "--favour walking=100"
    labels = table(run(f"predict {saved} new/r7.csv {favour} --min-confidence 0")).label
    assert (labels != table(run(f"predict {saved} new/r7.csv --min-confidence 0")).label).any()
    with Path("new/r7.csv").open() as lines, patch("sys.stdin", lines):
        live = table(run(f"stream {saved} {favour} --min-confidence 0")).label
    assert live.tolist() == labels.tolist()
    run(f"export {saved} {favour} -o m.onnx")
    frames = doae.read("new/r7.csv")[0].values.astype(np.float32)
    [probabilities] = InferenceSession("m.onnx").run(None, {"frames": frames})
    assert doae.load(saved).classes_[np.argmax(probabilities, axis=1)].tolist() == labels.tolist()


def test_training_data_is_noticed_under_another_name(run, saved, new):
    Path("data/r1.csv").rename("new/fresh.csv")
    printed = run(f"evaluate new --model {saved}")
    page = unescape(Path("evaluation.html").read_text("utf-8"))
    assert all("was trained on fresh.csv, so" in text for text in (*printed, page))
    result = doae.evaluate(doae.load(saved), "new", refit=False)
    assert result.methods in page
    assert f"(checksum {result.provenance.checksum}) with doae 0." in result.methods
    assert "quick=True, seed 0" in result.methods

    save_model(replace(load_model(saved), fingerprint=None), Path("old.doae"))
    assert "too old to tell" in run("evaluate new --model old.doae --no-report").err


def test_a_class_that_the_model_lacks_counts_against_it(run, saved, tmp_path):
    write_folder(tmp_path / "new", [activity(7, ["walking", "jumping", "running"] * 4)])
    first_line = run(f"evaluate new --model {saved} --no-report").out.splitlines()[0]
    assert first_line == 'The model never finds "jumping": it was not trained on that class.'


def test_fit_says_first_that_a_model_fails_and_calls_no_signal_useful(run, tmp_path, train):
    # Nothing in the signals marks these frames.
    rare = [(np.arange(1200) + shift) % 400 < 10 for shift in (100, 270)]
    days = [
        x.replace(labels=np.where(at, "odd", x.labels)) for x, at in zip(train, rare, strict=False)
    ]
    write_folder(tmp_path / "odd", days)
    assert run(f"fit odd -o m.doae {QUICK}").out.startswith('The model never finds "odd"')
    assert set(doae.load("m.doae").signals_.verdict) == {"unproven"}
    page = unescape(Path("m.html").read_text("utf-8"))
    assert page.index("never finds") < page.index("Recordings: 2")
    assert "useful" not in page


def test_held_out_epochs_and_a_learning_curve(run):
    line = f"evaluate data/r0.csv {QUICK} --folds 2 --every 1s --no-report --predictions p.csv"
    assert "Each epoch of 1 s counts once" in run(line).out
    rows = pd.read_csv("p.csv")
    # The seconds from 4 to 12 are their class's only run, which is never held out.
    assert (rows.time.tolist(), set(rows.fold)) == ([*range(4), *range(12, 24)], {1, 2})

    printed = run(f"evaluate data {QUICK} --folds 2 --learning-curve --json --no-report")
    result = json.loads(printed.out)
    curve = pd.DataFrame(result["learning_curve"])
    np.testing.assert_allclose(curve.labelled_time, [6, 12, 24, 48])
    assert curve.accuracy.iloc[-1] == pytest.approx(result["accuracy"])
    assert result["advice"].startswith("More labels")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model {} --folds 3", "options for fitting"),
        (
            "--model {} --merge-labels 01A,walking,running=any",
            "None of the labels (any) is a class",
        ),
        ("--favour walking", '--favour is "walking". Give CLASS=WEIGHT'),
        ("--favour flying=3", 'no class "flying" to favour'),
        ("--every 0s", '--every is "0s". Give a positive length'),
        ("--predictions data/r0.csv", "r0.csv"),
    ],
)
def test_a_slip_gets_one_message(run, saved, options, message):
    assert message in run(f"evaluate data {options.format(saved)}", status=2).err
