"""Optional libraries."""

from importlib import import_module
from typing import Any

from doae.errors import DoaeError


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as cause:
        raise DoaeError(
            f"{purpose} needs the library {module}. In doae's folder, run "
            f"`pip install '.[{extra}]'`, or give uv the option `--extra {extra}`."
        ) from cause
