import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import doae
from doae import DoaeError
from doae.formats.output import escape, unescape

CLEAN = "time,x,y,label\n0.0,1.5,-2,café\n0.5,2.25,,café\n1.0,3,4.5,\n1.5,4,5,NA\n"


def with_times(times, name="time"):
    rows = [line.split(",", 1)[1] for line in CLEAN.splitlines()]
    return "".join(f"{time},{row}\n" for time, row in zip([name, *times], rows, strict=True))


def read_text(folder, text, encoding="utf-8", **options):
    (folder / "a.csv").write_bytes(text.encode(encoding))
    return doae.read(folder, **options)[0]


SPELLINGS = {
    "clean": (CLEAN,),
    "bom": (CLEAN, "utf-8-sig"),
    "utf-16": (CLEAN.replace(",", "\t"), "utf-16"),
    "windows": (CLEAN.replace("\n", "\r\n"), "cp1252"),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","),),
    "title": ("Trial 3, left foot\nExported,2024\n\n" + CLEAN,),
    "empty rows": (CLEAN.replace("\n", "\n\n,,,\n"),),
    "spaces": (CLEAN.replace(",", " , ").replace("\n", " \n"),),
    "trailing separator": (CLEAN.replace("\n", ",\n"),),
    "header case": (CLEAN.replace("time", "Time").replace("label", "LABEL"),),
    "minus sign": (CLEAN.replace("-2", "−2"),),
    "dashes for units": (CLEAN.replace("label\n", "label\n-,-,-,\n"),),
    "missing word": (CLEAN.replace("2.25,,", "2.25,NaN,"),),
    "units row": (with_times([0, 500, 1000, 1500]).replace("label\n", "label\nms,g,g,\n"),),
    "milliseconds": (with_times([0, 500, 1000, 1500], "Time (ms)"),),
    "epoch": (with_times(1_700_000_000_000 + 500 * np.arange(4), "timestamp"),),
    "clock": (with_times(["23:59:59", "23:59:59.5", "00:00:00", "00:00:00.5"]),),
    "day first": (
        with_times(
            [
                f"0{d}/02/2024 {t}{f}"
                for d, t in ((1, "23:59:59"), (2, "00:00:00"))
                for f in ("", ".5")
            ]
        ),
    ),
    "daylight saving": (
        with_times(
            [
                f"2024-03-31T{t}.{f}+0{z}:00"
                for t, z in (("01:59:59", 1), ("03:00:00", 2))
                for f in "05"
            ]
        ),
    ),
    "counter": ("".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_reads_the_same_however_it_was_saved(spelling, tmp_path):
    recording = read_text(tmp_path, *SPELLINGS[spelling])
    assert recording.channels == ("x", "y")
    np.testing.assert_array_equal(recording.values, [[1.5, -2], [2.25, np.nan], [3, 4.5], [4, 5]])
    assert recording.labels.tolist() == ["café", "café", None, "NA"]
    assert (recording.rate, recording.boundaries, recording.name) == (2, (), "a.csv")


@pytest.mark.parametrize(
    ("text", "channels", "rows"),
    [
        ("1.5,2\n3,4\n", ("0", "1"), [[1.5, 2], [3, 4]]),
        ("0,1\n1.5,2\n3,4\n", ("0", "1"), [[1.5, 2], [3, 4]]),
        ("value\n1.5\n3\n", ("value",), [[1.5], [3]]),
        ("T,on,note\n9,true,a\n8,FALSE,b\n", ("T", "on"), [[9, 1], [8, 0]]),
    ],
)
def test_tables_without_time(text, channels, rows, tmp_path):
    recording = read_text(tmp_path, text, rate=10)
    assert (recording.channels, recording.values.tolist(), recording.rate) == (channels, rows, 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a.csv holds no rows of numbers"),
        ("time,x\n", "a.csv holds no rows of numbers"),
        ("\0\1\2" * 9, "a.csv is not text"),
        (CLEAN.replace("2.25", "oops"), 'a.csv, line 3: "oops" in the column "x" is not a number'),
        (CLEAN.replace("1.5,-2", "oops,-2"), 'a.csv, line 2: "oops" in the column "x"'),
        (with_times([0, 1, 0.5, 2]), "a.csv, line 4: time goes back from 1.0 to 0.5"),
        (CLEAN.replace("4.5,", "4.5,a,b"), "a.csv, line 4: more cells than the header's 4"),
        ("x\ty\n1,250\t2\n3,500\t4\n", "may mark decimals or thousands"),
        ("x;y\n1,5;1 200,5\n2;1 300,5\n", 'line 2: "1 200,5" in the column "y" is not a number'),
        ("x,subject\n1.5,a\n2.5,b\n", 'line 3: the subject changes from "a" to "b"'),
    ],
)
def test_faults_name_file_line_and_cause(text, message, tmp_path):
    with pytest.raises(DoaeError, match=message):
        read_text(tmp_path, text)


def test_a_gap_is_a_boundary(tmp_path):
    recording = read_text(tmp_path, with_times([0, 0.5, 60, 60.5]))
    assert (recording.rate, recording.boundaries) == (2, (2,))


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(DoaeError, match="holds no recording"):
        doae.read(tmp_path)


def test_labels_file(tmp_path):
    rows = "My labels\nFile;Label;Start (s);End (s);Subject\nA;sit;;;7\na.csv;'=run;0,5;1,5;\n"
    (tmp_path / "Labels.csv").write_text(rows)
    recording = read_text(tmp_path, CLEAN)
    assert recording.labels.tolist() == ["sit", "=run", "=run", "sit"]
    assert recording.subject == "7"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.csv,sit,0,1\na.csv,run,0.5,2", 'line 3: "run" overlaps "sit" in a.csv'),
        ("a.csv,sit,1,0", "line 2: it ends at 0 s, not after its start"),
        ("a.csv,sit,500,900", "line 2: 500 to 900 s is outside a.csv"),
        ("a.csv,sit,soon,1", 'line 2: "soon" is not a time'),
    ],
)
def test_labels_file_faults(rows, message, tmp_path):
    (tmp_path / "labels.csv").write_text(f"file,label,start,end\n{rows}\n")
    with pytest.raises(DoaeError, match=message):
        read_text(tmp_path, CLEAN)


def test_labels_and_subjects_from_paths(tmp_path):
    for name in ("a/Walk/s1_a.csv", "b/walk/S1_b.csv", "c/walk/s2_a.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(CLEAN)
    found = doae.read(tmp_path, labels_from_folders=True, subject_pattern=r"/(\w\d)_")
    assert [r.labels[0] for r in found] == ["walk"] * 3
    assert [r.subject for r in found] == ["s1", "s1", "s2"]


@given(st.text("'=+-@\t1a"))
def test_escaping_is_undone_by_reading(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(("=", "@", "\t"))
