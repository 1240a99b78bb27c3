import re
from pathlib import Path

import doae

LAYERS = ["cli", "reproduce", "report"]
LAYERS += ["workflows", "estimators", "export", "methods", "model", "faults", "stages"]
LAYERS += ["io", "recordings", "datasets"]


def test_imports_point_down_the_layout():
    root = Path(doae.__file__).parent
    assert {path.parent.name for path in root.glob("*/__init__.py")} == set(LAYERS)
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        package = path.relative_to(root).parts[0]
        above = LAYERS[: LAYERS.index(package)] if package in LAYERS else LAYERS
        imported = re.findall(r"(?m)^\s*(?:from|import) doae(?:\.| import )(\w+)", path.read_text())
        assert not set(imported) & set(above), path
