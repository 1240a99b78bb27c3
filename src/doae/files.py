"""Writing outputs without endangering what is already on disk."""

import os
import re
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from doae.errors import DoaeError

# A page of doae's own has this within its first `PAGE_HEAD_BYTES`.
PAGE_MARK = b'<meta name="generator" content="doae">'
PAGE_HEAD_BYTES = 1000
# These lead to whatever the shell has redirected them to, which may be a file.
DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    if path.is_dir():
        raise DoaeError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise DoaeError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise DoaeError(f"{path} is an input of this command. Choose another name for the output.")
    if path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise DoaeError(f"{path} is read-only. Choose another name, or allow writing to it.")


def check_page(path: Path, inputs: Iterable[Path]) -> None:
    """For a page that the user did not name: only one of doae's own may be replaced."""
    check_output(path, inputs)
    if path.is_file():
        with path.open("rb") as file:
            if PAGE_MARK not in file.read(PAGE_HEAD_BYTES):
                raise DoaeError(
                    f"The report would replace {path}, which doae did not write. "
                    "Name another page with --report, or give --no-report."
                )


def is_device(path: Path) -> bool:
    """A device or pipe is written to, never replaced."""
    return bool(DESCRIPTOR.fullmatch(path.as_posix())) or (path.exists() and not path.is_file())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block completes."""
    check_output(path)
    if is_device(path):
        yield path
        return
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if target.exists():
            _create_like(target, scratch)
        yield scratch
        # Some disks only now say that they are full; and a crash must not leave an empty file.
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as cause:
        if not cause.strerror:  # Not the system's word on this file.
            raise
        raise DoaeError(
            f"{path} could not be written: {cause.strerror}. Choose another place."
        ) from cause
    finally:
        scratch.unlink(missing_ok=True)


def _create_like(original: Path, copy: Path) -> None:
    """An empty file with the original's permissions and, as far as is allowed, its owner."""
    status = original.stat()
    copy.touch(stat.S_IRUSR | stat.S_IWUSR)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(copy, -1, status.st_gid)
            os.chown(copy, status.st_uid, -1)
    with suppress(OSError):  # Some file systems have no permissions.
        copy.chmod(stat.S_IMODE(status.st_mode))
