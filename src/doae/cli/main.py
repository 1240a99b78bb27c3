"""The entry point: progress, warnings, and one message for a user's mistake."""

import logging
import os
import sys
from collections.abc import Sequence

from platformdirs import user_cache_path

from doae.cli import learn, apply  # noqa: F401  # isort: skip
from doae.cli.app import app
from doae.cli.terminal import plain
from doae.errors import DoaeError


class WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(plain(f"Warning: {record.getMessage()}"), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    logging.getLogger("doae").handlers = [WarningPrinter()]
    _cache_compiled_code()
    try:
        app(arguments, prog_name="doae")
    except DoaeError as error:
        print(plain(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)


def _cache_compiled_code() -> None:
    """Spare later runs JAX's compilation. The cache holds code, so it is the user's alone."""
    folder = user_cache_path("doae")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
