import numpy as np
import pytest
from small_files import CLEAN, read_text, with_times

from doae import DoaeError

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
    assert recording.labels.tolist() == ["café", "café", None, "None"]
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


def test_a_logger_without_a_header(tmp_path):
    rows = [
        f"{n % 128}, {n % 7}.5, 0, {1_600_000_000_000 + 8 * (n // 2)}, 12:00:00" for n in range(401)
    ]
    recording = read_text(tmp_path, "%Logger\n0,0,0,0,0\n" + "\n".join(rows))
    assert (recording.channels, recording.silent, len(recording)) == (("1",), ("2",), 401)
    assert (recording.rate, recording.boundaries) == (pytest.approx(250, 1e-4), ())
