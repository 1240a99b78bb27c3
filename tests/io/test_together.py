"""Short files are parsed together, and each must read as it does alone."""

import numpy as np
import pytest

import doae
from doae import DoaeError
from doae.io.text import parsing

HEADER = "time,x,mode,label\n"
PLAIN = "0,1.5,auto,sit\n0.5,2.5,hand,walk\n1,3.5,auto,\n"
ODD = {
    "other words": "0,7.5,idle,walk\n0.5,NA,auto,lie\n1,8.5,,sit\n",
    "no last newline": PLAIN.rstrip(),
    "empty lines": PLAIN.replace("walk\n", "walk\n\n,,,\n") + "\n",
    "a short row": PLAIN.replace(",hand,walk", ""),
    "a cell on two lines": PLAIN.replace("walk", '"slow\nwalk"'),
    "an unusual number": PLAIN.replace("3.5", "−3.5"),
    "a title": PLAIN,
}


def write(folder, **bodies):
    for name, body in bodies.items():
        (folder / f"{name}.csv").write_text(body, encoding="utf-8")


@pytest.mark.parametrize("oddity", ODD)
def test_a_file_reads_the_same_alone_and_among_others(tmp_path, oddity):
    title = "Trial\n\n" if oddity == "a title" else ""
    write(tmp_path, a=HEADER + PLAIN, b=title + HEADER + ODD[oddity], c=HEADER + PLAIN)
    together = doae.read(tmp_path)
    assert [x.name for x in together] == ["a.csv", "b.csv", "c.csv"]
    for found in together:
        [alone] = doae.read(tmp_path / str(found.name))
        assert (found.channels, found.notes) == (alone.channels, alone.notes)
        for name in ("values", "times", "lines", "labels"):
            np.testing.assert_array_equal(getattr(found, name), getattr(alone, name))
    np.testing.assert_array_equal(together[2].lines, [2, 3, 4])
    np.testing.assert_array_equal(together[2].values[:, 0], [1.5, 2.5, 3.5])


def test_files_of_one_shape_are_parsed_once_and_keep_their_own_names(tmp_path, monkeypatch):
    calls = []
    parse = parsing._parse_regular
    monkeypatch.setattr(parsing, "_parse_regular", lambda *x: calls.append(x) or parse(*x))
    write(tmp_path, a="time,x\n0,1.5\n0.5,2.5\n", b="y,time\n7.5,0\n8.5,0.25\n")
    a, b = doae.read(tmp_path)
    assert len(calls) == 1
    assert (a.channels, a.rate, a.values.tolist()) == (("x",), 2, [[1.5], [2.5]])
    assert (b.channels, b.rate, b.values.tolist()) == (("y",), 4, [[7.5], [8.5]])


def test_the_first_faulty_file_is_named_with_its_own_line(tmp_path):
    stray = HEADER + PLAIN + "1.5,oops,auto,sit\n"
    write(tmp_path, a=HEADER + PLAIN, b=stray, c="x;rpm\n1;999\n2;1.002\n")
    with pytest.raises(DoaeError, match=r'b.csv, line 5: "oops" in the column "x"'):
        doae.read(tmp_path)


@pytest.mark.filterwarnings("error")
def test_infinity_among_whole_numbers_is_missing_without_a_warning(tmp_path):
    write(tmp_path, a="x,y\n1,0.5\ninf,0.25\n2,0.75\n")
    [found] = doae.read(tmp_path)
    np.testing.assert_array_equal(found.values[:, 0], [1, np.nan, 2])


def test_a_long_file_is_parsed_in_pieces_that_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "PIECE_BYTES", 50)
    monkeypatch.delattr(parsing, "_parse_any")
    rows = [f"{at / 2},{at % 7}.5,{'sit' if at < 60 else ''}" for at in range(100)]
    write(tmp_path, a="\n".join(["time,x,label", *rows]))
    [found] = doae.read(tmp_path)
    np.testing.assert_array_equal(found.values[:, 0], np.arange(100) % 7 + 0.5)
    np.testing.assert_array_equal(found.labels, ["sit"] * 60 + [None] * 40)
