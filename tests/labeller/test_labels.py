import numpy as np
import pandas as pd
import pytest
from labelling import assert_reads_as_shown, opened, write_wave

import doae


@pytest.fixture
def folder(tmp_path):
    write_wave(tmp_path / "data/b.csv")
    return write_wave(tmp_path / "data/a.csv")


def test_an_edit_is_in_labels_csv_when_it_is_answered(folder):
    with opened(folder) as page:
        assert not (folder / "labels.csv").exists()
        answer = page.label(1.003, 2.497, "walk")
        assert answer["stretch"] == {"recording": 0, "start": 1, "end": 2.5}
        text = (folder / "labels.csv").read_text()
        assert text == "file,start,end,label,origin\na.csv,1,2.5,walk,drawn\n"
        assert [x["name"] for x in answer["state"]["classes"]] == ["walk"]
        assert [x["labelled"] for x in page.get("recordings")["recordings"]] == [0.075, 0]


def test_painting_moving_erasing_and_undoing(folder):
    with opened(folder) as page:
        page.label(1, 9, "walk", origin="random")
        page.label(4, 5, "run")
        page.label(5, 12, "walk", replaces={"start": 5, "end": 9})
        page.post("erase", recording=0, start=0, end=2)
        steps = [
            [(2, 4, "walk"), (4, 5, "run"), (5, 12, "walk")],
            [(1, 4, "walk"), (4, 5, "run"), (5, 12, "walk")],
            [(1, 4, "walk"), (4, 5, "run"), (5, 9, "walk")],
            [(1, 9, "walk")],
        ]
        assert pd.read_csv(folder / "labels.csv")["origin"].tolist().count("random") == 2
        for labels in steps:
            assert page.labels() == labels
            page.post("undo")
        assert "nothing to undo" in page.post("undo", status=400)["error"]
        for labels in reversed(steps):
            page.post("redo")
            assert page.labels() == labels
        assert_reads_as_shown(page)


def test_classes_are_added_renamed_merged_and_remembered(folder):
    with opened(folder) as page:
        for name in ("walk", "sit", "jog"):
            page.post("class", name=name)
        page.label(1, 2, "JOG")
        page.label(2, 3, "walk")
        assert "has labels" in page.post("remove-class", 400, name="jog")["error"]
        page.post("rename", old="jog", new="run")
        assert page.labels() == [(1, 2, "run"), (2, 3, "walk")]
        page.post("rename", old="run", new="Walk")
        assert page.labels() == [(1, 3, "walk")]
        page.post("undo")
        for name in ("NA", "(skip)", " ", "a\x1b[2J"):
            page.post("class", 400, name=name)
    with opened(folder) as page:
        classes = [(x["name"], x["count"]) for x in page.get("state")["classes"]]
        assert classes == [("walk", 1), ("sit", 0), ("run", 1)]


SOURCES = {
    "none": ({}, {}),
    "hand-written": (
        {
            "labels.csv": "# Monday\nfile;label;start;end;subject;note\na.csv;walk;1;9,5;ann;ok\n"
            "a.csv;run;3;4;;event\na.csv;sit;8;12;;\nb;sit;;;bob;\ngone.csv;run;1;2;;\n"
        },
        {"label_offset": 0.5},
    ),
    "a column and another program": (
        {"../scored.csv": "recording,behavior,onset,offset\na.csv,run,2,6\nb.csv,jog,0,30\n"},
        {"labels": ["scored.csv"], "merge_labels": {"jog": "run"}},
    ),
    "frames": ({"labels.csv": "file,first frame,last frame,label\na.csv,50,299,walk\n"}, {}),
    "a period": (
        {"labels.csv": "file,start,end,label\na.csv,1,18,walk\n"},
        {"start": 5, "end": 15},
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_after_any_edits_the_page_shows_what_commands_read(name, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    files, options = SOURCES[name]
    for file, text in files.items():
        (folder / file).write_text(text)
    if "column" in name:
        write_wave(folder / "a.csv", label=["sit"] * 600 + [""] * 400)
    others = {x: x.read_bytes() for x in folder.parent.rglob("*.csv") if x.name != "labels.csv"}
    rng = np.random.default_rng(0)
    with opened(folder, **options) as page:
        for turn in range(18):
            start, end = np.sort(rng.choice(np.arange(5, 15, 0.5), 2, replace=False)).tolist()
            where = {"recording": int(rng.random() < 0.3), "start": start, "end": end}
            state = page.get("state")
            names = [x["name"] for x in state["classes"]]
            action = rng.choice(["label", "label", "erase", "accept", "undo", "rename"])
            if action == "erase":
                page.post("erase", **where)
            elif action == "accept" and names:
                page.post("accept", label=names[0], **where)
            elif action == "undo" and state["can_undo"]:
                page.post("undo")
            elif action == "rename" and names:
                page.post("rename", old=names[0], new=f"class {turn}")
            else:
                page.label(label=rng.choice(["walk", "run", "(skip)", "(none)"]), **where)
            if turn % 3 == 2:
                assert_reads_as_shown(page, **options)
    assert {path: path.read_bytes() for path in others} == others


def test_rows_and_columns_written_by_hand_outlast_edits(folder):
    (folder / "labels.csv").write_text(
        "# Scored on Monday\nfile,label,start,end,subject,note\n"
        'a.csv,walk,1,9,ann,"fast, then slow"\nb.csv,sit,0:02,4,bob,\ngone.csv,run,1,2,,lost file\n'
    )
    with opened(folder) as page:
        page.label(1, 9, "run")
        page.post("erase", recording=1, start=0, end=20)
    assert (folder / "labels.csv").read_text() == (
        "# Scored on Monday\nfile,label,start,end,subject,note,origin\n"
        'a.csv,run,1,9,ann,"fast, then slow",drawn\nb.csv,,,,bob,,\ngone.csv,run,1,2,,lost file,\n'
    )


def test_a_row_corrects_or_erases_the_labels_of_a_column(folder):
    write_wave(folder / "a.csv", label=["sit"] * 1000)
    with opened(folder) as page:
        page.label(2, 4, "run")
        page.post("erase", recording=0, start=10, end=20)
        assert page.labels() == [(0, 2, "sit"), (2, 4, "run"), (4, 10, "sit")]
    assert pd.read_csv(folder / "labels.csv")["label"].tolist() == ["run", "(unlabelled)"]
    assert set(doae.read(folder)[0].labels[500:]) == {None}


def test_a_table_in_another_layout_is_kept_before_it_is_rewritten(tmp_path):
    folder = write_wave(tmp_path / "a.csv", start=1_700_000_000)
    diary = "start,end,activity\n2023-11-14 22:13:22,2023-11-14 22:13:25,walk\n"
    (folder / "labels.csv").write_text(diary)
    with opened(folder) as page:
        assert (folder / "labels.csv").read_text() == diary
        state = page.label(1_700_000_010, 1_700_000_011.5, "run")["state"]
        assert_reads_as_shown(page)
    [copy] = folder.glob(".doae/labels*.csv")
    assert copy.read_text() == diary
    assert str(copy) in state["warnings"][0]
    rows = pd.read_csv(folder / "labels.csv")[["start", "end", "label"]].to_numpy().tolist()
    assert rows == [[2, 5, "walk"], [10, 11.5, "run"]]


def test_a_prediction_is_accepted_only_where_there_is_no_label(folder):
    with opened(folder) as page:
        page.label(2, 3, "run")
        page.post("class", name="walk")
        page.post("accept", recording=0, start=1, end=5, label="walk")
        page.post("accept", 400, recording=0, start=6, end=7, label="renamed since")
    table = pd.read_csv(folder / "labels.csv").sort_values("start")
    assert table["origin"].tolist() == ["accepted", "drawn", "accepted"]


@pytest.mark.parametrize("name", ["=1+1", "<img src=x>", 'a;b;"c",d|e', "-5", "走る"])
def test_a_label_stays_text(name, folder):
    with opened(folder) as page:
        page.label(1, 2, name)
        page.label(3, 4, name)
    assert ",=" not in (folder / "labels.csv").read_text("utf-8")
    with opened(folder) as page:
        page.label(5, 6, name)
        assert page.labels() == [(1, 2, name), (3, 4, name), (5, 6, name)]
        assert_reads_as_shown(page)
