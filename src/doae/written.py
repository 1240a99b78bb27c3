"""Telling the files that are still as doae wrote them from those that someone has changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from doae.errors import DoaeError

# In a folder of outputs, it lists the checksums of the files that a later run may replace.
RECORD = ".doae-written"


def record_written(files: Iterable[Path], record: Path) -> None:
    with record.open("a", encoding="ascii") as lines:
        lines.writelines(f"{_checksum(file)}\n" for file in files)


def changed_files(files: Iterable[Path], record: Path) -> list[Path]:
    """Those that exist, and are not as `record` has them."""
    own = set(record.read_bytes().split()) if record.is_file() else set()
    return [file for file in files if file.is_file() and _checksum(file).encode() not in own]


def check_unchanged(files: Iterable[Path], folder: Path) -> None:
    """Refuse to replace a file in `folder` that may hold someone's corrections."""
    if changed := changed_files(files, folder / RECORD):
        others = f" (nor are {len(changed) - 1:,} more)" if len(changed) > 1 else ""
        raise DoaeError(
            f"{changed[0]} is not as doae wrote it{others}, as far as {RECORD} shows, so it may "
            "hold corrections. Nothing was written. Move or delete it, or give -o another place."
        )


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
