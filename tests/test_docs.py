import re
from pathlib import Path

import pytest

from doae.workflows.demo import unpack_trials

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack_trials(tmp_path / "demo/recordings")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S):
        exec(example, names)
    assert names["model"].classes_.tolist() == ["jog", "jump", "run", "walk"]
