import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import write_folder

import doae
from doae import DoaeError
from doae.recordings.names import escape, unescape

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
    "decomposed accent": (CLEAN.replace("é", "e\u0301", 1),),
    "spreadsheet days": (with_times(45425.375 + np.arange(4) / 2 / 86_400),),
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
        ("x;y\n1,5;1 200,5\n2;-1.300,5\n", ("x", "y"), [[1.5, 1200.5], [2, -1300.5]]),
        ('x,y\n1.5,"1,200.5"\n2,7\n', ("x", "y"), [[1.5, 1200.5], [2, 7]]),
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
        ("", "a.csv is no recording: it holds no rows of numbers"),
        ("time,x\n", "a.csv is no recording: it holds no rows of numbers"),
        ("\0\1\2" * 9, "a.csv is not text"),
        (CLEAN.replace("2.25", "oops"), 'a.csv, line 3: "oops" in the column "x" is not a number'),
        (CLEAN.replace("1.5,-2", "oops,-2"), 'a.csv, line 2: "oops" in the column "x"'),
        (with_times([0, 1, 0.5, 2]), "a.csv, line 4: time goes back from 1.0 to 0.5"),
        (CLEAN.replace("4.5,", "4.5,a,b"), "a.csv, line 4: more cells than the header's 4"),
        ("x\ty\n1,250\t2\n3,500\t4\n", "may mark decimals or thousands"),
        ("x;y\n1,5;(200,5)\n2;(300,5)\n", r'line 2: "\(200,5\)" in the column "y" is not a number'),
        (",".join(["1.5"] * 3000), "3000 columns, past the limit of 1024 channels"),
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


def test_a_long_table_splits_by_subject_and_by_a_column(tmp_path):
    rows = "time,x,subject,trial\n0,1.5,Ann,a\n1,2,ann,a\n0,3,ann,b\n1,4,,b\n0,5,bob,a\n1,6,bob,a\n"
    (tmp_path / "all.csv").write_text(rows)
    with pytest.raises(DoaeError, match=r"line 4: time goes back .* --split-column"):
        doae.read(tmp_path)
    found = doae.read(tmp_path, split_column="Trial")
    assert [r.name for r in found] == ["all.csv#Ann#a", "all.csv#Ann#b", "all.csv#bob#a"]
    assert [(r.subject, r.values[1, 0]) for r in found] == [("ann", 2), ("ann", 4), ("bob", 6)]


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


def test_a_logger_without_a_header(tmp_path):
    rows = [
        f"{n % 128}, {n % 7}.5, 0, {1_600_000_000_000 + 8 * (n // 2)}, 12:00:00" for n in range(401)
    ]
    recording = read_text(tmp_path, "%Logger\n0,0,0,0,0\n" + "\n".join(rows))
    assert (recording.channels, recording.silent, len(recording)) == (("1",), ("2",), 401)
    assert (recording.rate, recording.boundaries) == (pytest.approx(250, 1e-4), ())


def test_a_device_clock_needs_its_unit_and_shows_lost_frames(tmp_path):
    counts = np.cumsum([1, 1, 2, 2, 2] * 20)
    text = "Packet,FineTime,x,Status\n" + "".join(
        f"{n},{2e9 + 16_667 * n},{n % 3},0\n" for n in counts
    )
    with pytest.raises(DoaeError, match=r"rises in steps of 33334, .* Give --time-unit"):
        read_text(tmp_path, text)
    for option in ({"time_unit": "us"}, {"rate": 60}):
        recording = read_text(tmp_path, text, **option)
        assert (recording.channels, recording.rate) == (("x",), pytest.approx(60, 1e-4))
        assert "60 lost frames" in recording.notes[-1]


def test_zero_columns_are_set_aside_but_still_serve_a_model(tmp_path, model, unseen):
    dead = unseen.replace(values=unseen.values * [1, 0, 1])
    [recording] = doae.read(write_folder(tmp_path / "new", [dead]))
    assert recording.channels == ("x", "z")
    np.testing.assert_allclose(*model.predict_proba([recording, dead]), atol=0.01)


def test_channels_are_renamed_then_chosen(tmp_path):
    recording = read_text(tmp_path, CLEAN, rename={"Y": "acc_y"}, channels=["Acc Y"])
    assert (recording.channels, recording.values[0].tolist()) == (("acc_y",), [-2])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
def test_a_long_file_is_judged_by_its_head_and_read_to_its_end(encoding, tmp_path):
    text = (
        "\ufeff" * (encoding == "utf-16-be") + "x,y,label\n" + "1.5,2.5,\n" * 40_000 + "7,8,café\n"
    )
    recording = read_text(tmp_path, text, encoding)
    assert (len(recording), recording.labels[-1]) == (40_001, "café")
    with pytest.raises(DoaeError, match='line 40002: "seven" in the column "x"'):
        read_text(tmp_path, text.replace("7", "seven"), encoding)


def test_dates_that_could_be_swapped_say_so(tmp_path, caplog):
    text = with_times([f"01/02/2024 10:00:0{second}" for second in range(4)])
    assert read_text(tmp_path, text, day_first=True).stamps(np.zeros(1)) == ["2024-02-01T10:00:00"]
    assert not caplog.text
    assert read_text(tmp_path, text).stamps(np.zeros(1)) == ["2024-01-02T10:00:00"]
    assert "--day-first" in caplog.text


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
