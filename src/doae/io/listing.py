"""The files in a folder, and what must be said of those that cannot be read."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.formats.compression import kind_of

# How the names of hidden files, Office's locks and macOS's archive folders begin.
HIDDEN = (".", "~$", "__MACOSX")
# Of one kind, such as a video's stills, this many files are named and the rest counted.
NAMED_FILES = 20
# For kinds that no reader takes, the way to one that is read.
ADVICE = {".slp": "Use the file from SLEAP's Export Analysis HDF5, or Export Analysis CSV."}


class Listing(NamedTuple):
    files: list[Path]
    remarks: list[str]
    """On what could not be opened."""


def list_files(path: Path) -> Listing:
    """The visible files below a folder, also through links; or the file itself."""
    if not path.exists():
        raise DoaeError(f"{path} does not exist. Give a file or a folder.")
    if not path.is_dir():
        return Listing([path], [])
    files = []
    problems = []
    errors: list[OSError] = []
    visited = {}
    # Links wait until the end, so that a folder with two paths is read under its own.
    roots = [path]
    for root in roots:
        for name, folders, names in os.walk(root, onerror=errors.append):
            folder = Path(name)
            earlier = visited.setdefault(folder.resolve(), folder)
            if earlier != folder:
                problems.append(f"{folder} is the same folder as {earlier}")
                folders.clear()
                continue
            folders[:] = _visible(folders)
            roots += [folder / x for x in folders if (folder / x).is_symlink()]
            for file in (folder / x for x in _visible(names)):
                if file.is_file():
                    files.append(file)
                else:
                    problems.append(f"{file} is a broken link, or no ordinary file")
    problems += [f"{error.filename} cannot be opened: {error.strerror}" for error in errors]
    return Listing(sorted(files), [f"{problem}. It is skipped." for problem in problems])


def files_beside(file: Path) -> list[Path]:
    names = _visible([other.name for other in file.parent.glob("*") if other.is_file()])
    return [file.parent / name for name in names]


def unknown_kinds(root: Path, files: Collection[Path]) -> list[str]:
    """A remark for each kind among these files, which no reader takes."""
    by_kind = defaultdict(list)
    for file in files:
        by_kind[kind_of(file)].append(file.relative_to(root).as_posix())
    remarks = []
    for kind, names in by_kind.items():
        listed = ", ".join(names[:NAMED_FILES])
        if len(names) > NAMED_FILES:
            listed += f" and {len(names) - NAMED_FILES:,} more like them"
        remark = f"{root}: skipped {listed}, since doae reads no files of that kind."
        remarks.append(f"{remark} {ADVICE[kind]}" if kind in ADVICE else remark)
    return remarks


def _visible(names: Sequence[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(HIDDEN))
