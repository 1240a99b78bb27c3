import pkgutil
import re
from pathlib import Path

import pytest

import doae

ROOT = Path(doae.__file__).parent
# From the top down, as in docs/contributing.md.
LAYERS = [
    "cli",
    "labeller",
    "reproduce",
    "report",
    "workflows",
    "estimators",
    "onnx_export",
    "methods",
    "model",
    "faults",
    "stages",
    "io",
    "recordings",
    "datasets",
]
INNER_LAYERS = {
    "methods": ["states", "poses", "default", "dense", "signals", "training"],
    "io": ["annotations", "live", "formats", "tables", "text"],
}


def test_imports_point_down_the_layout():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(LAYERS)
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        package = path.relative_to(ROOT).parts[0]
        above = LAYERS[: LAYERS.index(package)] if package in LAYERS else LAYERS
        source = path.read_text("utf-8")
        imported = re.findall(r"(?m)^\s*(?:from|import) doae(?:\.| import )(\w+)", source)
        assert not set(imported) & set(above), path


@pytest.mark.parametrize("package", INNER_LAYERS)
def test_imports_point_down_within_a_folder(package):
    layers = INNER_LAYERS[package]
    assert {path.parent.name for path in ROOT.glob(f"{package}/*/__init__.py")} == set(layers)
    for at, layer in enumerate(layers):
        for path in (ROOT / package / layer).rglob("*.py"):
            source = path.read_text("utf-8")
            imported = re.findall(rf"(?:from|import) doae\.{package}\.(\w+)", source)
            assert not set(imported) & set(layers[:at]), path


def test_no_module_hides_a_public_name():
    """Importing `doae.x` would put the module in place of the function `doae.x`."""
    modules = {module.name for module in pkgutil.iter_modules(doae.__path__)}
    assert not modules & set(doae.__all__)
