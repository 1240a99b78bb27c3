"""The entry point: progress, warnings, and one message for a user's mistake."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from platformdirs import user_cache_path

# Importing a module adds its commands, and the help lists them in this order.
from doae.cli import label, states, learn, evaluate, predict, suggest, apply, faults, stream, export  # noqa: F401  # isort: skip
from doae.cli.app import app
from doae.errors import DoaeError
from doae.terminal import plain


class WarningPrinter(logging.Handler):
    """Says each thing once, although every fold and trial may meet it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._said:
            self._said.add(message)
            _say(f"Warning: {message}")


def main(arguments: Sequence[str] | None = None) -> None:
    logging.getLogger("doae").handlers = [WarningPrinter()]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Like stderr, it then spells out a character that the console lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    _cache_compiled_code()
    # JAX would otherwise claim most of a GPU for each process.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Arrow's allocator would claim 1 GB at once, which counts against a cap such as `ulimit -d`.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    # As an exception, being told to stop clears up half-written files.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments, prog_name="doae")
    except DoaeError as error:
        _say(f"Error: {error}")
        sys.exit(2)
    except (OSError, MemoryError) as error:
        _say(f"Error: {str(error) or 'The memory is full'}. Files written earlier are unchanged.")
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, before)


def _say(text: str) -> None:
    print(plain(text), file=sys.stderr)


def _cache_compiled_code() -> None:
    """Spare later runs JAX's compilation. The cache holds code, so it is the user's alone."""
    folder = user_cache_path("doae")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
