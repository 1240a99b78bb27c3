import re
from pathlib import Path

import doae

LAYERS = ["cli", "reproduce", "report"]
LAYERS += ["workflows", "estimators", "learning", "network", "formats", "recordings"]


def test_imports_point_down_the_layout():
    for depth, package in enumerate(LAYERS):
        for path in (Path(doae.__file__).parent / package).glob("*.py"):
            imported = set(re.findall(r"(?m)^\s*from doae\.(\w+)", path.read_text()))
            assert not imported & set(LAYERS[:depth]), path
