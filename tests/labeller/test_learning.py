"""The whole loop on one small folder: label, watch the predictions, ask what is next, finish."""

import numpy as np
import pandas as pd
import pytest
from labelling import Client
from synthetic import activity, write_folder

import doae
from doae.labeller import learning
from doae.labeller.plan import Plan
from doae.labeller.server import serving
from doae.labeller.session import Session

STYLES = ["walking", "running", "01A"] * 2
RUN = 4  # Seconds.
WHOLE = {"start": 0, "end": RUN * len(STYLES), "width": 240}


def classifier():
    return doae.FrameClassifier(quick=True, random_state=0)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The first three of four recordings are labelled in the middle of each run, once wrongly."""
    folder = tmp_path_factory.mktemp("learning") / "data"
    write_folder(folder, [activity(seed, STYLES) for seed in range(4)], labelled=False)
    rows = [
        f"r{number}.csv,{RUN * at + 1},{RUN * at + 3},{style},{'random' if number else ''}"
        for number in range(3)
        for at, style in enumerate(STYLES)
    ]
    rows[1] = rows[1].replace("running", "01A")
    (folder / "labels.csv").write_text("\n".join(["file,start,end,label,origin", *rows]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learning, "SCORE_DELAY", 0)
        session = Session(folder, plan=Plan(classifier))
        with serving(session) as address:
            session.wait()
            session.space.learning.scoring.stop()
            yield Client(address, session)


def rows_of(page, recording):
    page.get("rows", recording=recording, **WHOLE)
    page.session.wait()
    return page.get("rows", recording=recording, **WHOLE)


def label_at(bouts, time):
    return next(bout for bout in bouts if bout["start"] <= time < bout["end"])


def test_the_rest_fills_in_and_never_becomes_a_label_by_itself(page):
    rows = rows_of(page, 3)
    found = [label_at(rows["predictions"], RUN * at + 2)["label"] for at in range(len(STYLES))]
    assert found == STYLES
    assert not rows["pending"] and rows["labels"] == [] and rows["states"]
    assert len(rows["confidence"]) == 240 and 0.5 < np.mean(rows["confidence"]) <= 1
    assert "r3.csv" not in page.session.labels_path.read_text()
    assert page.get("state")["model"]["status"] == "fresh"


def test_the_score_is_held_out_and_has_a_fair_part(page):
    score = page.get("score")
    assert score["basis"] == "Held out by recording, on 18 labels."
    assert 0.8 < score["accuracy"] < 0.95  # One label in 18 is wrong.
    assert {x["name"]: x["labels"] for x in score["classes"]} == {
        "01A": 7,
        "running": 5,
        "walking": 6,
    }
    assert score["fair"]["labels"] == 12
    assert score["curve"][-1]["labels"] == 18
    assert any("More labels" in note for note in score["notes"])


def test_a_wrong_label_is_visited(page):
    doubt = page.post("next", kind="doubtful")
    assert doubt["stretch"] == {"recording": 0, "start": 5, "end": 7}
    assert doubt["label"] == "running" and 'Labelled "01A"' in doubt["reason"]


@pytest.mark.parametrize("kind", ["suggested", "random"])
def test_next_moves_on_to_stretches_with_no_label(page, kind):
    picks = [page.post("next", kind=kind) for _ in range(2)]
    assert picks[0]["stretch"] != picks[1]["stretch"]
    for pick in picks:
        number, start, end = pick["stretch"].values()
        assert not [x for x in page.labels(number) if x[0] < end and start < x[1]]
        assert pick["origin"] == kind and pick["reason"]
        assert (pick["label"] is None) == (kind == "random")


def test_naming_a_state_labels_its_typical_stretches_in_one_step(page):
    before = page.session.labels_path.read_text().splitlines()
    states = page.get("states")["states"]
    assert sum(state["share"] for state in states) == pytest.approx(1)
    page.post("name-state", state=0, label="walking")
    added = pd.read_csv(page.session.labels_path).query("origin == 'state'")
    typical = states[0]["typical"]
    unlabelled = sorted(x["start"] for x in typical if x["recording"] == 3)
    assert unlabelled
    assert sorted(added.query("file == 'r3.csv'")["start"]) == pytest.approx(unlabelled)
    assert "labels already" in page.post("name-state", 400, state=0, label="walking")["error"]
    page.post("undo")
    assert page.session.labels_path.read_text().splitlines() == before


def test_predictions_follow_an_edit(page):
    version = page.get("state")["versions"]["predictions"]
    page.post("rename", old="01A", new="resting")
    assert label_at(rows_of(page, 3)["predictions"], 10)["label"] == "resting"
    assert page.get("state")["versions"]["predictions"] > version


def test_finish_writes_the_model_that_fit_gives(page):
    assert page.post("finish")["state"]["finish"]["status"] == "running"
    page.session.wait()
    finish = page.get("state")["finish"]
    assert finish["status"] == "done", finish["message"]
    model, report, predictions = finish["files"]
    recordings = doae.read(page.session.data)
    assert len(recordings) == 4
    fitted = classifier().fit(recordings)
    assert np.array_equal(
        doae.load(model).predict_proba(recordings), fitted.predict_proba(recordings)
    )
    assert report.endswith("model.html") and "accuracy" in finish["message"]
    assert set(pd.read_csv(predictions)["file"]) == {x.name for x in recordings}
