import json
from pathlib import Path

import pytest
from typer.main import get_command

from doae.cli.main import app
from doae.io.options import LISTS

TABLE = "time,a,b,c,d\n0,1.5,7,-1,2\n1,0.5,3,4,-2\n2,2.5,5,1,6\n"


@pytest.mark.parametrize(
    ("options", "kept"),
    [("--exclude a --exclude b,c", ["d"]), ("--channels a,b --channels d", ["a", "b", "d"])],
)
def test_a_repeated_list_adds_up(run, options, kept):
    Path("t.csv").write_text(TABLE)
    assert list(json.loads(run(f"inspect t.csv --json {options}").out)["channels"]) == kept


def test_every_list_of_every_command_may_be_repeated():
    commands = get_command(app).commands.values()
    lists = [x for command in commands for x in command.params if x.name in LISTS]
    assert {option.name for option in lists} == set(LISTS)
    assert all(option.multiple for option in lists)
