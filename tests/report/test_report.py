"""The pages, as a browser shows them."""

import re

import numpy as np
from browser import in_chromium
from matplotlib.figure import Figure
from synthetic import SMALL_PAPER, activity, write_folder

import doae
from doae.reproduce import paper, paper_tables
from doae.workflows.demo import read_trials

HOSTILE = '<img src=x onerror="document.title=1">$\\frac'
QUESTIONS = ["How good", "What happened", "Which signals", "What should I label", "Features"]


def test_names_stay_text_and_every_picture_shows(run, tmp_path, train):
    named = [
        r.replace(
            labels=np.where(r.labels == "01A", HOSTILE, r.labels), channels=["x", "_y", "$z^"]
        )
        for r in train
    ]
    write_folder(tmp_path / "data", named)
    assert "The report is m.html" in run("fit data -o m.doae").out
    *checks, text = in_chromium(tmp_path / "m.html")
    assert checks == ["0 broken", "0 fetched", "fits", "doae report: m"]
    assert HOSTILE.replace("<", "&lt;").replace(">", "&gt;") in text
    assert re.search(".*".join(QUESTIONS), text, re.S)
    assert "too few to tell how good it is" in text


def test_evaluate_finds_a_wrong_label(run, tmp_path):
    days = [activity(seed, ["01A", "walking", "running"] * 2) for seed in range(4)]
    days[2].labels[:200] = "running"
    write_folder(tmp_path / "data", days)
    run("evaluate data")
    page = (tmp_path / "evaluation.html").read_text("utf-8")
    assert "<th>r2.csv</th><td>0.00</td><td>4.00</td><td>running</td><td>01A</td>" in page
    assert "(1 in all)" in page
    assert (page.count("· held out"), page.count("too few")) == (4, 0)


def test_without_labels_and_for_inspect(run, tmp_path, train):
    run("inspect data -o check.html")
    assert (tmp_path / "check.html").read_text("utf-8").count('class="strip"') == 4
    write_folder(tmp_path / "data", train, labelled=False)
    run("fit data -o m.doae")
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


def test_plots_draw_on_the_axes_that_they_are_given(train):
    model = doae.FrameClassifier(**SMALL_PAPER, random_state=0).fit(train)
    result = doae.evaluate(doae.FrameClassifier(random_state=0), train, folds=2)
    axes = iter(Figure().subplots(6))
    shares = doae.plot_confusion(result, ax=next(axes)).images[0].get_array()
    np.testing.assert_allclose(shares.sum(axis=1), 100)
    alpha = doae.plot_alpha(model, train, ax=next(axes)).images[0].get_array()
    assert alpha.count() == model.signals_.memory.sum()
    assert len(doae.plot_costs(model.history_[0], ax=next(axes)).lines) == 5
    for ax in (
        doae.plot_timeline(model, train[0], ax=next(axes)),
        doae.plot_labels(train[0], ax=next(axes)),
        doae.plot_features(model, train, ax=next(axes)),
    ):
        assert [text.get_text() for text in ax.get_legend().get_texts()] == model.classes_.tolist()


def test_reproduce_slides(run, tmp_path):
    run("reproduce slides")
    assert (tmp_path / "slides.html").read_text("utf-8").count("<img") == 5


def test_the_papers_tables_compare_methods_on_the_same_splits(monkeypatch):
    monkeypatch.setattr(paper_tables, "PUBLISHED", {paper_tables.LOGISTIC: None, "paper": "90.2"})
    monkeypatch.setattr(paper_tables, "candidates", lambda *_: [SMALL_PAPER | {"epochs": 2}])
    methods, rounds = paper_tables.accuracy_tables(read_trials(), n_splits=2, budget=1)
    assert float(methods.here[paper_tables.LOGISTIC].split()[0]) > 85
    assert re.fullmatch(r"(yes|no) \(p = \d\.\d\d\)", methods["beyond noise"].iloc[0])
    assert rounds.index.tolist() == [1, 2, 3]


def test_focus_lowers_a_signals_error():
    signals = paper.sinusoid_sums()
    assert (
        paper.focus_errors(signals, (0, 0, 1))[2] < 0.5 * paper.focus_errors(signals, (1, 1, 1))[2]
    )
