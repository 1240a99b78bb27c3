"""Optional libraries."""

from importlib import import_module
from typing import Any

from doae.errors import DoaeError


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as cause:
        raise DoaeError(
            f"{purpose} needs the library {module}. Install doae again with the extra {extra}: "
            f"`pip install '.[{extra}]'` in a clone, `pip install 'doae[{extra}] @ git+URL'` "
            f"without one, or `--extra {extra}` for uv."
        ) from cause
