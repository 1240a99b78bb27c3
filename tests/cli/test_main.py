import subprocess
import sys

import pytest
from typer.main import get_command

from doae.cli.main import app
from doae.methods.table import METHODS

COMMANDS = list(get_command(app).commands)


def test_help_is_light():
    command = [sys.executable, "-X", "importtime", "-c", "from doae.cli.main import main; main()"]
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    assert "predict" in result.stdout
    assert not any(heavy in result.stderr for heavy in ("jax", "numpy", "sklearn"))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(run, command):
    assert f"Example: doae {command}" in run(f"{command} --help").out


def test_help_names_every_method(run):
    text = run("fit --help").out
    assert [method for method in METHODS if method not in text] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit data -o data/r0.csv", "data/r0.csv is an input of this command"),
        ("fit data -o nowhere/m.doae", "the folder nowhere does not exist"),
        ("fit missing -o m.doae", "missing does not exist"),
        ("fit data -o m.doae --set hiden=3", 'no setting "hiden"'),
        ("fit data -o m.doae --label-column kind", 'no file has a column "kind"'),
        ("predict data/r0.csv data", "data/r0.csv is damaged, or is not a doae model"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_nothing(run, line, message, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    out, err = run(line, status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
