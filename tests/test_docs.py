import re
from pathlib import Path

import pytest

from doae.formats.options import Options
from doae.learning.methods import METHODS
from doae.workflows.demo import unpack_trials

ROOT = Path(__file__).parent.parent


def text_of(page):
    return (ROOT / page).read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "check"),
    [
        ("README.md", lambda x: x["model"].classes_.tolist() == ["jog", "jump", "run", "walk"]),
        (
            "docs/reference.md",
            lambda x: x["result"].accuracy > 0.85 and Path("model.html").exists(),
        ),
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


def test_the_pump_example_gives_what_it_shows(run):
    blocks = re.findall(r"```(\w+)\n(.*?)```", text_of("docs/faults.md"), re.S)
    names = {}
    for kind, text in blocks:
        if kind == "python":
            exec(text, names)
        for line in text.splitlines() if kind == "sh" else ():
            run(line.partition("#")[0].removeprefix("doae"))
    shown = next(text for kind, text in blocks if kind == "csv").splitlines()
    found = Path("alarms.csv").read_text().splitlines()
    for ours, theirs in zip(shown, found, strict=False):
        assert (ours[:23], ours.split(",")[-1]) == (theirs[:23], theirs.split(",")[-1])


def test_every_option_and_setting_is_described():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    options = {f"--{name.replace('_', '-')}" for name in Options.__annotations__}
    settings = {f"`{name}`" for method in METHODS.values() for name in method.settings}
    assert {name for name in options | settings if name not in manual} == {"--start", "--end"}
