import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from synthetic import QUICK, activity, write_folder

import doae
from doae.workflows.demo import check_folder


def table(printed):
    return pd.read_csv(io.StringIO(printed.out))


def test_demo(run, tmp_path):
    result = json.loads(run("demo --json -o out").out)
    assert result["accuracy"] > 0.9
    assert len(result["signals"]) == 61
    assert len(table(run("predict out/model.doae out/recordings/16_02.amc"))) > 400
    assert len(doae.read(tmp_path / "out/recordings")) == 55
    check_folder(tmp_path / "out")  # It may be run there again.


def test_fit_then_predict(run, tmp_path, unseen):
    fitted = json.loads(run("fit data -o m.doae --json").out)
    assert fitted["split"] == "subject"
    assert fitted["accuracy"] > 0.9
    write_folder(tmp_path / "new", [unseen.replace(times=unseen.times + 7)], labelled=False)
    frames = table(run("predict m.doae new"))
    assert frames.columns.tolist() == ["file", "time", "label", "confidence"]
    np.testing.assert_allclose(frames.time, unseen.times + 7)
    assert np.mean(frames.label == unseen.labels) > 0.9

    run("predict m.doae new --segments -o new/labels.csv")
    read_back = [label or "unknown" for label in doae.read(tmp_path / "new")[0].labels]
    assert read_back == frames.label.tolist()
    assert set(table(run("predict m.doae new --min-confidence 1")).label) >= {"unknown"}


def test_labelling_from_nothing(run, tmp_path, train):
    write_folder(tmp_path / "data", train, labelled=False)
    assert "an encoder" in run("fit data -o m.doae --set n_components=3").out
    assert table(run("embed m.doae data")).columns.tolist() == ["file", "time", "z0", "z1", "z2"]
    assert "m.doae was fitted without labels" in run("predict m.doae data", status=2).err
    rows = table(run("suggest m.doae data --count 9 --seconds 1.5"))
    truth = {r.name: r.labels for r in train}
    rows["label"] = [truth[x.file][round(25 * (x.start + x.end))] for x in rows.itertuples()]
    rows.to_csv(tmp_path / "data/labels.csv", index=False)
    run("fit data -o m.doae --no-hold-out --no-report")
    assert doae.load("m.doae").score(train) > 0.85


def test_inspect_evaluate_and_signals(run):
    description = json.loads(run("inspect data --json").out)
    assert description["labels"] == {"01A": 1600, "running": 1600, "walking": 1600}
    assert "Channels: x, y, z" in run("inspect data").out
    printed = run(f"evaluate data --folds 2 {QUICK}").out
    assert re.search(r"Held out by subject, in 2 folds: accuracy (9\d|100)\.", printed)
    run(f"fit data -o m.doae --no-hold-out --no-report {QUICK}")
    assert "useful" in run("signals m.doae").out
    kept = run("signals m.doae --keep 2").out.strip()
    run(f"fit data -o m.doae --no-hold-out --no-report --channels {kept} {QUICK}")
    assert set(doae.load("m.doae").signals_.index) == set(kept.split(","))


def test_searched_settings_serve_fit_and_evaluate(run):
    found = json.loads(run("search data --method ppca --trials 2 -o s.json --json").out)
    assert (
        "on a fold that no trial saw" in run("search data --method ppca --trials 2 -o s.json").out
    )
    result = json.loads(run("evaluate data --settings s.json --json").out)
    assert (len(result["fold_accuracies"]), result["macro_f1"]) == (1, found["held_out_macro_f1"])
    run("fit data -o m.doae --settings s.json --no-hold-out --no-report")
    assert doae.load("m.doae").get_params().items() >= found["settings"].items()


def test_sparse_events_get_a_hint_and_formulas_stay_text(run, tmp_path):
    day = activity(0, (["01A"] * 9 + ["running"]) * 4, run=80)
    write_folder(
        tmp_path / "day", [day.replace(labels=np.where(day.labels == "running", "=1+1", None))]
    )
    assert "add --background NAME" in run("fit day -o m.doae", status=2).err
    run(f"fit day -o m.doae --background none --no-hold-out --no-report {QUICK}")
    assert {"'=1+1", "none"} <= set(table(run("predict m.doae day")).label)


@pytest.mark.parametrize("name", ["model.doae", "predicted.csv", "recordings/mine.csv"])
def test_the_demo_replaces_nothing_of_the_users(name, run, tmp_path):
    (tmp_path / "recordings").mkdir()
    (tmp_path / name).write_text("mine")
    assert "is not the demo's own" in run("demo -o .", status=2).err
    assert (tmp_path / name).read_text() == "mine"


def test_inspect_puts_odd_files_first_and_gives_totals_and_ranges(run, tmp_path, train):
    write_folder(tmp_path / "data", [train[2].replace(values=1000 * train[2].values)])
    lines = run("inspect data").out.splitlines()
    assert lines[0].startswith('Warning: r2.csv: the size of "x", "y", "z" is')
    assert lines[3].startswith("r2.csv")
    description = json.loads(run("inspect data --json").out)
    assert description["totals"]["seconds"] == pytest.approx(96)
    assert description["ranges"]["x"]["max"] == pytest.approx(1000 * train[2].values[:, 0].max())


def test_an_excluded_channel_need_not_be_excluded_again(run):
    run(f"fit data -o m.doae --exclude y --no-hold-out --no-report {QUICK}")
    assert doae.load("m.doae").signals_.index.tolist() == ["x", "z"]
    assert run("predict m.doae data").out == run("predict m.doae data --exclude y").out
