import re
from dataclasses import fields

import pytest
from small_files import CLEAN, TABLE, read_text

import doae
from doae import DoaeError
from doae.io.options import Options
from doae.io.readers import READERS
from doae.recordings.details import Assumption, Source


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(DoaeError, match="holds no recording"):
        doae.read(tmp_path)


def test_labels_file(tmp_path):
    rows = "My labels\nFile;Label;Start (s);End (s);Subject\nA;sit;;;7\na.csv;'=run;0,5;1,5;\n"
    (tmp_path / "Labels.csv").write_text(rows)
    recording = read_text(tmp_path, CLEAN)
    assert recording.labels.tolist() == ["sit", "=run", "=run", "sit"]
    assert recording.subject == "7"


def test_other_files_in_the_folder_are_skipped_and_named(tmp_path, caplog):
    others = {
        "empty.csv": "",
        "readme.txt": "Recorded with 2 phones.\nAsk Ann about it.\nThanks\n",
        "device.csv": "version,name,app\n3,phone,1.47.1\n",
        "properties.csv": "key;value\nbuild;11\nos;linux\nmodel;x2\nv;1.2.3\nn;4\n",
        "notes.csv": "start,end,label\n0,1,sit\n1,2,run\n",
        "out.csv": "file,time,label,confidence\na.csv,0,sit,0.9\na.csv,1,sit,0.8\n",
    }
    for name, text in (others | {"a.csv": CLEAN}).items():
        (tmp_path / name).write_text(text, "utf-8")
    assert [recording.name for recording in doae.read(tmp_path)] == ["a.csv"]
    assert all(f"{name} is no recording" in caplog.text for name in others)


def test_labels_and_subjects_from_paths(tmp_path):
    for name in ("a/Walk/s1_a.csv", "b/walk/S1_b.csv", "c/walk/s2_a.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(CLEAN)
    found = doae.read(tmp_path, labels_from_folders=True, subject_pattern=r"/(\w\d)_")
    assert [r.labels[0] for r in found] == ["walk"] * 3
    assert [r.subject for r in found] == ["s1", "s1", "s2"]


def test_a_hash_in_a_name_parts_nothing(tmp_path):
    (tmp_path / "run#1.csv").write_text("x,trial\n1.5,a#b\n2,a#b\n3,c\n4,c\n")
    (tmp_path / "run#2.csv").write_text("x,trial\n1.5,d\n2,d\n")
    (tmp_path / "labels.csv").write_text("file,label\nrun#1,walk\nrun#2,sit\n")
    found = doae.read(tmp_path, split_column="trial")
    assert [r.source for r in found[:2]] == [("run#1.csv", ("a#b",)), ("run#1.csv", ("c",))]
    assert [r.labels[0] for r in found] == ["walk", "walk", "sit"]


def test_a_note_is_a_warning_by_its_type_and_not_its_words(tmp_path, monkeypatch, caplog):
    def read_notes(path, options):
        notes = ["assumed nothing", Assumption("the rate is a guess")]
        return [doae.Recording([1.5, 2], source=Source(str(path)), notes=notes)]

    monkeypatch.setitem(READERS, ".new", read_notes)
    (tmp_path / "a.new").touch()
    assert doae.read(tmp_path)[0].name == "a.new"
    assert caplog.messages == [f"{tmp_path}: the rate is a guess."]


def test_the_docstring_names_every_option():
    assert all(re.search(rf"\b{field.name}\b", doae.read.__doc__) for field in fields(Options))


def test_partitions_give_subject_and_label(tmp_path):
    rows = TABLE.drop(columns="label").assign(subject="ann lee", label=["sit", "sit", "run", "run"])
    rows.to_parquet(tmp_path, partition_cols=["subject", "label"])
    found = [(r.subject, r.labels[0]) for r in doae.read(tmp_path)]
    assert found == [("ann lee", "run"), ("ann lee", "sit")]


def test_a_sleap_project_is_refused_with_the_way_to_its_tracks(tmp_path):
    with pytest.raises(DoaeError, match="holds no recording") as refusal:
        doae.read(tmp_path)
    assert ".eaf" not in str(refusal.value)
    (tmp_path / "mice.slp").write_bytes(b"\x89HDF\r\n\x1a\n\0")
    for path in (tmp_path, tmp_path / "mice.slp"):
        with pytest.raises(DoaeError, match=r"SLEAP's Export Analysis HDF5"):
            doae.read(path)
