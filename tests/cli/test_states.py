import io
import json
from pathlib import Path

import pandas as pd
from synthetic import activity, write_folder

import doae
from doae.recordings import excerpts


def test_from_no_labels_to_a_classifier(run, monkeypatch):
    recordings = [activity(seed, run=300) for seed in range(4)]
    write_folder(Path("plain"), recordings, labelled=False)
    found = json.loads(run("states plain -o states.doae --json").out)
    assert found["n_states"] == len(found["states"]) == 3
    page = Path("states.html").read_text("utf-8")
    for words in ["what sets it apart", "Typical stretches", "Transitions", "What happened when"]:
        assert words in page
    summary = pd.read_csv(io.StringIO(run("predict states.doae plain --summary all").out))
    assert summary.groupby("label").seconds.sum().round(-1).tolist() == [50, 50, 50]

    table = doae.describe_states(doae.load("states.doae"), recordings)
    names = table.matches.replace({"walking": "moving", "running": "moving", "01A": "rest"})
    pairs = " ".join(f"{state}={name}" for state, name in names.items())
    monkeypatch.setattr(excerpts, "MAX_FRAMES", 6000)  # Rows from a sample have true times too.
    monkeypatch.setattr(excerpts, "N_EXCERPTS", 16)
    run(f"name states.doae plain {pairs} -o plain/labels.csv")
    for named, truth in zip(doae.read("plain"), recordings, strict=True):
        given = pd.notna(named.labels)
        assert given.any()
        assert ((named.labels == "rest") == (truth.labels == "01A"))[given].mean() > 0.99
    assert "a classifier of moving, rest" in run("fit plain -o m.doae --set quick=true").out

    kept = Path("plain/labels.csv").read_bytes()
    mistakes = {
        "name states.doae plain 0=a -o plain/labels.csv": "labels.csv exists, and may hold labels",
        "name states.doae plain rest": "as in 0=rest",
        "name states.doae plain 0=a 0,1=b": "State 0 is given two names",
        "name states.doae plain 7=a": 'no state "7"',
        "name m.doae plain 0=a": "not a model of states",
    }
    for line, message in mistakes.items():
        assert message in run(line, status=2).err
    assert Path("plain/labels.csv").read_bytes() == kept


def test_states_that_do_not_recur_are_called_so(run):
    write_folder(Path("once"), [activity(0, ["01A", "walking", "running"], run=900)], False)
    assert "States 0, 1, 2 occur only once" in run("states once -o s.doae --no-report").out


def test_labels_are_set_beside_the_states(run):
    printed = run("states data -o states.doae --count 2").out
    assert "none: mixes" in printed
    assert "How do the states match the labels?" in Path("states.html").read_text("utf-8")
