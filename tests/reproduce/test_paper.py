import json
import re

from synthetic import SMALL_PAPER

from doae.reproduce import paper, paper_tables


def test_the_page_compares_methods_and_has_the_figures(run, tmp_path, monkeypatch):
    # One small auto-encoder stands for the whole search.
    monkeypatch.setattr(paper_tables, "PUBLISHED", {paper_tables.LOGISTIC: None, "paper": "90.2"})
    one_layer = SMALL_PAPER | {"hidden": (16,), "epochs": 2}
    monkeypatch.setattr(paper_tables, "candidates", lambda *_: [one_layer])
    printed = run("reproduce paper --splits 2 --trials 1 --json")
    (logistic, _), rounds = json.loads(printed.out)["tables"]
    assert float(logistic["here"].split()[0]) > 85
    assert re.fullmatch(r"(yes|no) \(p = \d\.\d\d\)", logistic["beyond noise"])
    assert [row["round"] for row in rounds] == [1, 2, 3]
    page = (tmp_path / "paper.html").read_text("utf-8")
    assert page.count("<img") == 4
    assert set(re.findall(r"Figure (\d)\.", page)) == {"2", "4", "5", "6"}


def test_focus_lowers_a_signals_error():
    signals = paper.sinusoid_sums()
    alone = paper.focus_errors(signals, (0, 0, 1))
    together = paper.focus_errors(signals, (1, 1, 1))
    assert alone[2] < 0.5 * together[2]
