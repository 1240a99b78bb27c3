import re
from html import unescape

import numpy as np
import pytest
from browser import SOUND, in_chromium, needs_chromium
from synthetic import activity, write_folder

import doae

MARKUP = '<img src=x onerror="document.title=1">$\\frac'
QUESTIONS = ["How good", "What happened", "Which signals", "What should I label", "Features"]


@pytest.fixture
def page(run, tmp_path, train):
    """The page of data whose names look like HTML and mathematics."""
    named = [
        r.replace(labels=np.where(r.labels == "01A", MARKUP, r.labels), channels=["x", "_y", "$z^"])
        for r in train
    ]
    write_folder(tmp_path / "data", named)
    assert "The report is m.html" in run("fit data -o m.doae --set quick=true").out
    return tmp_path / "m.html"


def test_the_page_answers_its_questions_and_names_stay_text(page):
    source = page.read_text("utf-8")
    assert "<img src=x" not in source
    assert MARKUP in unescape(source)
    assert re.search(".*".join(QUESTIONS), source, re.S)
    assert "too few to tell how good it is" in source
    assert re.search(r"Methods, to cite.*checksum [0-9a-f]{16}\) with doae .*seed 0", source, re.S)


@needs_chromium
def test_a_browser_shows_every_picture_and_runs_no_name(page):
    shown = in_chromium(page)
    assert shown.checks == SOUND
    assert shown.title == "doae report: m"
    assert MARKUP in unescape(shown.text)


def test_evaluate_finds_a_wrong_label(run, tmp_path):
    days = [activity(seed, ["01A", "walking", "running"] * 2) for seed in range(4)]
    days[2].labels[:200] = "running"
    write_folder(tmp_path / "data", days)
    run("evaluate data --set quick=true")
    page = (tmp_path / "evaluation.html").read_text("utf-8")
    assert "<th>r2.csv</th><td>0.00</td><td>4.00</td><td>running</td><td>01A</td>" in page
    assert "(1 in all)" in page
    assert re.search(r"<th>running</th><td [^>]*>1[01]</td><td [^>]*>8\d</td>", page)
    assert (page.count("· held out"), page.count("too few")) == (4, 0)


def test_without_labels_and_for_inspect(run, tmp_path, train):
    run("inspect data -o check.html")
    assert (tmp_path / "check.html").read_text("utf-8").count('class="strip"') == 4
    write_folder(tmp_path / "data", train, labelled=False)
    run("fit data -o m.doae --set quick=true")
    page = (tmp_path / "m.html").read_text("utf-8")
    assert all(text in page for text in ("there is no score yet", "Label these next", "3 useful"))


def test_only_a_page_of_doaes_own_is_replaced(run, tmp_path):
    (tmp_path / "m.html").write_text("mine")
    assert "would replace m.html, which doae did not write" in run("fit data -o m.doae", 2).err
    assert "both the result and its report" in run("fit data -o n.html", 2).err
    assert (tmp_path / "m.html").read_text() == "mine"


def test_the_page_does_not_grow_with_the_hours(model, tmp_path):
    day = activity(5)
    long = day.replace(values=np.tile(day.values, (150, 1)), labels=np.tile(day.labels, 150))
    doae.write_report(model, long, tmp_path / "hour.html")
    assert (tmp_path / "hour.html").stat().st_size < 600_000
