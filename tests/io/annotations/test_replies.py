"""Replies to suggestions, as people type them."""

import numpy as np
import pandas as pd
import pytest

import doae


@pytest.fixture
def read(tmp_path):
    signal = pd.DataFrame({"time": np.arange(10), "x": np.sin(np.arange(10))})
    signal.to_csv(tmp_path / "a.csv", index=False)

    def read(*rows):
        lines = ["file,start,end,label,origin", *(f"a.csv,{row}" for row in rows)]
        (tmp_path / "labels.csv").write_text("\n".join(lines))
        [recording] = doae.read(tmp_path)
        return recording

    return read


@pytest.mark.parametrize("spelling", ["none of my classes", "(None of my classes)"])
def test_none_of_my_classes_is_an_answer(read, spelling, caplog):
    recording = read(f"0,2,{spelling},suggested", "2,10,walk,suggested")
    assert recording.answers.expanded().tolist() == ["(none)"] * 2 + [None] * 8
    assert recording.labels.tolist() == [None] * 2 + ["walk"] * 8
    assert not caplog.messages


@pytest.mark.parametrize("word", ["skip", "None"])
def test_a_bare_answer_is_a_class_with_a_warning(read, word, caplog):
    rows = ["0,2,walk,suggested", f"2,4,{word},suggested", f"6,8,{word},suggested"]
    assert read(*rows).labels[2] == word
    [message] = caplog.messages
    assert "line 3" in message
    assert f"write ({word.lower()}), with the brackets" in message
    caplog.clear()
    read(*rows, f"8,10,{word},drawn")
    read(f"2,4,{word},")
    assert not caplog.messages


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["2,6,w,suggested", "2,6,(unlabelled),"], ".........."),
        (["2,6,(skip),suggested", "2,6,(unlabelled),"], ".........."),
        (["2,6,w,", "2,6,(unlabelled),", "2,6,r,suggested"], "..rrrr...."),
        (["2,6,w,", "2,6,r,", "2,6,(unlabelled),"], ".........."),
        (["2,6,w,", "4,8,(unlabelled),"], "..ww......"),
        (["4,8,(unlabelled),", "2,6,w,"], "..wwww...."),
        (["0,10,w,", "1,8,(unlabelled),"], "w.......ww"),
        (["2,6,w,", "0,10,(unlabelled),"], "..wwww...."),
    ],
)
def test_an_erasure_is_no_overlap(read, rows, expected, caplog):
    recording = read(*rows)
    assert "".join(label or "." for label in recording.runs.expanded()) == expected
    assert not any(recording.answers.values)
    assert not caplog.messages
