import io
import os
import re
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from typer.main import get_command

import doae
from doae.cli.main import app  # With its commands registered.
from doae.datasets.cmu import unpack_trials
from doae.methods.default.learner import DefaultLearner

ROOT = Path(__file__).parent.parent


def text_of(page):
    return (ROOT / page).read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "check"),
    [
        ("README.md", lambda x: x["model"].classes_.tolist() == ["jog", "jump", "run", "walk"]),
        (
            "docs/python.md",
            lambda x: x["result"].accuracy > 0.85 and Path("model.html").exists(),
        ),
        ("docs/results.md", lambda x: x["result"].kappa > 0.7 and len(x["result"].trade) == 8),
        ("docs/family.md", lambda x: x["stack"].score(x["X"][1000:], x["y"][1000:]) > 0.9),
    ],
)
def test_python_examples_run(page, check, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack_trials(tmp_path / "demo/recordings")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text_of(page), re.S):
        exec(example, names)
    assert check(names)


def follow(page, run, names):
    """Run a page's Python and its commands, in order, and save the labels that it shows."""
    blocks, printed = re.findall(r"```(\w+)\n(.*?)```", text_of(page), re.S), []
    for kind, text in blocks:
        if kind == "python":
            exec(text, names)
        if text.startswith("file,start,end,label"):
            Path("recordings/labels.csv").write_text(text)
        for line in text.splitlines() if kind == "sh" else ():
            command, _, source = line.partition("#")[0].removeprefix("doae").partition("< ")
            with open(source or os.devnull) as file, patch("sys.stdin", file):  # noqa: PTH123
                printed.append(run(command).out)
    return blocks, printed


def test_the_tutorial_and_what_follows_it(run):
    names = {}
    _, printed = follow("docs/tutorial.md", run, names)
    assert len(re.findall(r"(?m)^\d +3[234]\.\d%", printed[1])) == 3
    assert "held out by subject: accuracy 100.0%" in printed[3]
    assert re.search(r"hum .* noisy", printed[4])
    truth = np.array(["sit", "walk", "run"])[np.arange(9000) // 1000 % 3]
    assert np.mean(np.array(names["labels"]) == truth) > 0.98
    # This page makes many fits, and is not about the network. Threads see the patch.
    with patch.object(DefaultLearner, "_network", return_value=None), parallel_config("threading"):
        _, printed = follow("docs/deploy.md", run, names)
    assert len(printed[1].splitlines()) == 9001
    assert names["labels"] == names["model"].predict(names["recording"])[0].tolist()
    assert names["result"].accuracy > 0.95
    follow("docs/export.md", run, names)
    assert names["channels"] == ["x", "y", "z", "hum"]
    model = doae.load("model.doae")
    assert names["labels"] == model.classes_[names["probabilities"].argmax(1)].tolist()
    assert names["labels"] == model.predict(names["recording"])[0].tolist()


def test_the_pump_example_gives_what_it_shows(run):
    blocks, _ = follow("docs/faults.md", run, {})
    shown = pd.read_csv(io.StringIO(next(text for kind, text in blocks if kind == "csv")))
    found = pd.read_csv("alarms.csv")
    pd.testing.assert_frame_equal(found.head(len(shown)), shown, rtol=0.01)


def test_every_option_of_every_command_is_described():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    commands = get_command(app).commands.values()
    names = {name for c in commands for x in c.params for name in (*x.opts, *x.secondary_opts)}
    options = {name for name in names if name.startswith("--")}
    assert "--month-first" in options
    assert options - set(re.findall(r"--[\w-]+", manual)) == set()


def anchors_of(page):
    """As GitHub makes them from the headings."""
    text = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_and_anchor_resolves():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([^:)\s]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
