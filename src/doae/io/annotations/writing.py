"""Which files predictions go to, when they are written for another program."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from doae.errors import DoaeError
from doae.files import check_output, replacing
from doae.io.annotations.audacity import audacity_file
from doae.io.annotations.boris_project import BORIS, project_file
from doae.io.annotations.edf_writer import check_no_signals, edf_file, require_edfio
from doae.io.annotations.elan import EAF
from doae.io.annotations.elan_writer import eaf_file
from doae.io.annotations.track import Track
from doae.recordings.recording import Recording
from doae.written import RECORD, check_unchanged, record_written

# In a folder, this ends each name, so that no file takes the place of a recording or its labels.
PREDICTED = "_predicted"
# What some system allows in no file's name.
FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f]')


class Format(NamedTuple):
    suffix: str
    content: Callable[..., bytes]
    """Takes a track for each recording in the file."""
    holds_several: bool = False


FORMATS = {
    "boris": Format(BORIS, lambda *tracks: project_file(tracks), holds_several=True),
    "elan": Format(EAF, eaf_file),
    "audacity": Format(".txt", audacity_file),
    "edf": Format(".edf", edf_file),
}


def choose_format(path: Path | None, name: str | None) -> Format | None:
    """The one that is named, or else that of the suffix. A name in .txt alone is a table's."""
    suffix = path.suffix.lower() if path else ""
    if name is None:
        name = next((x for x in FORMATS if FORMATS[x].suffix == suffix and x != "audacity"), None)
        if name is None:
            return None
    name = name.lower()
    if name not in FORMATS:
        raise DoaeError(f'There is no format "{name}". Give one of: {", ".join(FORMATS)}.')
    chosen = FORMATS[name]
    if path is None or (suffix not in ("", chosen.suffix) and not path.is_dir()):
        raise DoaeError(
            f"The format {name} needs an output that ends in {chosen.suffix}, or a folder."
        )
    if name == "edf":
        require_edfio()
    return chosen


def plan_files(
    chosen: Format, path: Path, recordings: Sequence[Recording], inputs: Sequence[Path] = ()
) -> list[Path]:
    """Each recording's file, checked before any work is done."""
    name, count = Counter(recording.name for recording in recordings).most_common(1)[0]
    if count > 1:
        raise DoaeError(f'{count} recordings are named "{name}". Give each its own name.')
    if _is_one_file(path):
        if len(recordings) > 1 and not chosen.holds_several:
            raise DoaeError(
                f"{path} can hold one recording, and there are {len(recordings)}. "
                "Give a folder as the output, and name the format."
            )
        check_output(path, inputs)
        check_no_signals(path)
        _check_corrections(chosen, path, [path])
        return [path] * len(recordings)

    if not path.is_dir():
        check_output(path)
        if path.exists():
            raise DoaeError(f"{path} is a file. Give a folder, or a name in {chosen.suffix}.")
    if chosen.holds_several:
        files = [path / f"predicted{chosen.suffix}"] * len(recordings)
    else:
        files = [path / f"{stem}{PREDICTED}{chosen.suffix}" for stem in _stems(recordings)]
    read = {file.resolve() for file in inputs}
    for file in set(files):
        if file.exists():
            check_output(file, read & {file.resolve()})
    _check_corrections(chosen, path, files)
    return files


def write_tracks(
    chosen: Format, path: Path, files: Sequence[Path], tracks: Iterable[Track]
) -> list[Path]:
    """Write each track to its file, as planned for `path`, and list the files."""
    by_file: dict[Path, list[Track]] = {}
    for file, track in zip(files, tracks, strict=True):
        by_file.setdefault(file, []).append(track)
    _check_corrections(chosen, path, files)  # Again, since predicting may have taken long.
    folder = _guarded_folder(chosen, path)
    for file, own in by_file.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            scratch.write_bytes(chosen.content(*own))
        if folder:
            record_written([file], folder / RECORD)
    return list(by_file)


def _is_one_file(path: Path) -> bool:
    return bool(path.suffix) and not path.is_dir()


def _guarded_folder(chosen: Format, path: Path) -> Path | None:
    """Where to keep track of what is written; None for one recording's file, named by the user."""
    if not _is_one_file(path):
        return path
    return path.parent if chosen.holds_several else None


def _check_corrections(chosen: Format, path: Path, files: Sequence[Path]) -> None:
    if folder := _guarded_folder(chosen, path):
        check_unchanged(dict.fromkeys(files), folder)


def _stems(recordings: Sequence[Recording]) -> list[str]:
    """Their paths, which keep their suffixes only where that tells two apart."""
    names = [_inside_folder(recording.name or "") for recording in recordings]
    stems = [
        name if recording.source.part else re.sub(r"(?<=[^/])\.[a-zA-Z]\w*(\.gz)?$", "", name)
        for name, recording in zip(names, recordings, strict=True)
    ]
    counts = Counter(map(str.casefold, stems))
    stems = [x if counts[x.casefold()] == 1 else name for x, name in zip(stems, names, strict=True)]
    stem, count = Counter(map(str.casefold, stems)).most_common(1)[0]
    if count > 1:
        raise DoaeError(f'{count} recordings would be written as "{stem}". Rename one of them.')
    return stems


def _inside_folder(name: str) -> str:
    """
    >>> _inside_folder("../day 1/a:b.csv")
    'day 1/a_b.csv'
    """
    parts = FORBIDDEN.sub("_", name).split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))
