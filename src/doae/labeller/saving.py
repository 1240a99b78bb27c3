"""The files that the page writes as one works, safe from crashes and from other writers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from doae.errors import DoaeError
from doae.files import replacing
from doae.io.text.writer import writing
from doae.labeller.sources import read_if_there

# Beside labels.csv. It is hidden, so that no command takes what it holds for data.
OWN_FOLDER = ".doae"
# Another page holds the lock only while it saves one edit.
LOCK_SECONDS = 10


class NotSaved(DoaeError):
    """An edit that did not reach the disk. Nothing has changed, and it may be tried again."""


class Preferences(BaseModel):
    classes: list[str] = []
    """In the order of their keys and colours. Some may have no label yet."""
    video_offsets: dict[str, float] = {}
    """By the recording's name."""
    video_rates: dict[str, float] = {}
    """Likewise: the frames a second, for recordings that only count frames."""


class LabelsFile:
    """A labels.csv, and what is kept beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder = path.parent / OWN_FOLDER
        self._preferences = self._folder / "page.json"

    def stamp(self) -> tuple[int, ...]:
        """What changes whenever the file is written."""
        with suppress(OSError):
            status = self.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return ()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other pages from writing. The system lets go of the lock if the program dies."""
        try:
            self._folder.mkdir(exist_ok=True)
            with FileLock(self._folder / "lock", timeout=LOCK_SECONDS):
                yield
        except Timeout as cause:
            raise NotSaved(f"Not saved: another page is holding {self.path}.") from cause
        except OSError as cause:
            raise _not_saved(self.path, cause) from cause

    def write(self, text: str, expected: bytes) -> None:
        """Replace the file in one step, unless it no longer holds what was `expected`."""
        with _saving(self.path), writing(self.path) as write:
            write(text)
            # An editor heeds no lock, so this is checked as late as can be.
            if read_if_there(self.path) != expected:
                raise NotSaved(f"Not saved: {self.path} has just been changed. Try again.")
        _sync_folder(self.path.parent)

    def keep_copy(self, content: bytes) -> Path:
        copy = self._folder / f"labels {datetime.now():%Y-%m-%d %H%M%S}.csv"
        with _saving(copy), replacing(copy) as scratch:
            scratch.write_bytes(content)
        return copy

    def preferences(self) -> Preferences:
        """They are only a convenience, so unreadable ones are no reason to stop."""
        with suppress(OSError, ValidationError):
            return Preferences.model_validate_json(self._preferences.read_bytes())
        return Preferences()

    @contextmanager
    def changing_preferences(self) -> Iterator[Preferences]:
        """The lock must be held."""
        preferences = self.preferences()
        yield preferences
        with _saving(self._preferences), writing(self._preferences) as write:
            write(preferences.model_dump_json(indent=2))


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except NotSaved:
        raise
    except DoaeError as error:
        if isinstance(error.__cause__, OSError):
            raise _not_saved(path, error.__cause__) from error
        raise NotSaved(f"Not saved: {error}") from error


def _not_saved(path: Path, cause: OSError) -> NotSaved:
    remedy = "Make room, or allow writing to it, and try again."
    if isinstance(cause, PermissionError):  # On Windows, Excel locks what it has open.
        remedy = "Close any program that has it open, or allow writing to it, and try again."
    return NotSaved(f"Not saved: {path} could not be written: {cause.strerror or cause}. {remedy}")


def _sync_folder(folder: Path) -> None:
    """Make a file's new name outlast a power cut. Windows has no such call, nor have some disks."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
