"""The optional libraries behind some readers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from doae import extras
from doae.errors import DoaeError

# A library's own message is cut to about a line.
DETAIL_CHARACTERS = 120


def require(module: str, extra: str, path: Path) -> Any:
    return extras.require(module, extra, f"{path}: reading it")


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Libraries fail on a damaged file in any way at all; the user needs one message."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except DoaeError:
        raise
    except Exception as cause:
        detail = " ".join(str(cause).split())[:DETAIL_CHARACTERS] or type(cause).__name__
        raise DoaeError(
            f"{path} is damaged, or is not {kind} ({detail}). Copy or export it again."
        ) from cause
