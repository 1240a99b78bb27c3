"""What a file or folder means: one recording a file, with labels and subjects attached."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from doae.errors import DoaeError
from doae.formats import label_file
from doae.formats.amc import read_amc
from doae.formats.columns import Columns, read_csv
from doae.progress import track
from doae.recordings.intake import select_channels
from doae.recordings.recording import Recording

SUFFIXES = (".csv", ".tsv", ".amc")

log = logging.getLogger("doae")


def read(
    path: str | PathLike[str],
    *,
    rate: float | None = None,
    time_column: str | None = None,
    label_column: str | None = None,
    subject_column: str | None = None,
    subject_pattern: str | None = None,
    labels_from_folders: bool = False,
    channels: Sequence[str] | None = None,
) -> list[Recording]:
    """Read a CSV or AMC file, or all of them in a folder and its subfolders.

    Parameters
    ----------
    path : str or path
    rate : float, optional
        Frames a second, for files that have no time column.
    time_column, label_column, subject_column : str, optional
        The names of those columns, if not `time`, `label` and `subject`.
    subject_pattern : str, optional
        A regular expression that finds the subject in a file's path below `path`.
    labels_from_folders : bool
        Label each file with the name of the folder that it is in.
    channels : sequence of str, optional
        Keep only these channels.
    """
    path = Path(path)
    if rate is not None and not rate > 0:
        raise DoaeError(f"The rate is {rate}. Give the frames a second as a positive number.")
    root = path if path.is_dir() else path.parent
    files = _recording_files(path)
    entries = _match_entries(path, files)
    columns = Columns(time_column, label_column, subject_column)
    recordings = []
    for file in track(files, "Reading"):
        is_motion = file.suffix.lower() == ".amc"
        recording = read_amc(file, rate) if is_motion else read_csv(file, columns, rate)
        recording.name = file.relative_to(root).as_posix()
        if labels_from_folders:
            recording = recording.replace(labels=file.absolute().parent.name)
        if entries[file]:
            recording = label_file.apply_entries(recording, entries[file])
        if subject_pattern:
            recording.subject = _subject_in_name(recording, subject_pattern)
        recordings.append(select_channels(recording, channels) if channels else recording)
    for column, field in ((label_column, "labels"), (subject_column, "subject")):
        if column and all(getattr(recording, field) is None for recording in recordings):
            raise DoaeError(f'{path}: no file has a column "{column}". Check its spelling.')
    _unify_spellings(recordings)
    assumed = Counter(note for r in recordings for note in r.notes if note.startswith("assumed"))
    for note in assumed:
        log.warning("%s: %s.", path, note)
    return recordings


def input_files(path: Path) -> list[Path]:
    """Every file that reading `path` may open."""
    found = path.rglob("*") if path.is_dir() else path.parent.glob("*")
    return sorted(
        file
        for file in found
        if file.is_file()
        and (
            file == path
            or file.suffix.lower() == ".asf"
            or file.name.lower() == label_file.NAME
            or (path.is_dir() and file.suffix.lower() in SUFFIXES)
        )
        and (
            file == path or not _is_hidden(file.relative_to(path if path.is_dir() else path.parent))
        )
    )


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _recording_files(path: Path) -> list[Path]:
    if not path.exists():
        raise DoaeError(f"{path} does not exist. Give a file or a folder of recordings.")
    files = [
        file
        for file in input_files(path)
        if file.suffix.lower() != ".asf" and file.name.lower() != label_file.NAME
    ]
    if not files:
        raise DoaeError(
            f"{path} holds no recording. Give {', '.join(SUFFIXES)} files or their folder; "
            "an ASF skeleton or a labels.csv only describes the recordings beside it."
        )
    return files


def _match_entries(path: Path, files: list[Path]) -> dict[Path, list[label_file.Entry]]:
    """The rows of every labels.csv, by the file that they name."""
    matched = defaultdict(list)
    for table in (file for file in input_files(path) if file.name.lower() == label_file.NAME):
        exact, loose = {}, defaultdict(set)
        for file in (file for file in files if file.is_relative_to(table.parent)):
            relative = file.relative_to(table.parent)
            exact[relative.as_posix()] = file
            for spelling in (relative, relative.with_suffix(""), Path(file.name), Path(file.stem)):
                loose[spelling.as_posix().casefold()].add(file)
        unmatched = []
        for entry in label_file.read_entries(table):
            found = {exact[entry.file]} if entry.file in exact else loose[entry.file.casefold()]
            if len(found) > 1:
                raise entry.error(f'{len(found)} files match "{entry.file}". Give its whole path.')
            for file in found:
                matched[file].append(entry)
            if not found and path.is_dir():
                unmatched.append(entry)
        if unmatched:
            problem = f'no file is named "{unmatched[0].file}"; {len(unmatched)} rows are unused.'
            log.warning("%s", unmatched[0].error(problem))
    return matched


def _subject_in_name(recording: Recording, pattern: str) -> str:
    try:
        match = re.search(pattern, str(recording.name))
    except re.error as cause:
        raise DoaeError(f'The subject pattern "{pattern}" is not valid: {cause}.') from cause
    if not match:
        raise recording.error(f'the subject pattern "{pattern}" finds nothing in this name.')
    return match[match.lastindex or 0]


def _unify_spellings(recordings: list[Recording]) -> None:
    """Make one label of `Walk` and `walk`, and likewise one subject."""
    used = [None if r.labels is None else set(pd.unique(r.labels)) - {None} for r in recordings]
    labels = _commonest_spellings(label for found in used for label in found or ())
    subjects = _commonest_spellings(r.subject for r in recordings if r.subject)
    for recording, found in zip(recordings, used, strict=True):
        recording.subject = subjects[recording.subject] if recording.subject else None
        for label in found or ():
            if recording.labels is not None and labels[label] != label:
                recording.labels[recording.labels == label] = labels[label]


def _commonest_spellings(names: Iterable[str]) -> dict[str, str]:
    counts = Counter(names)
    best = {name.casefold(): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return {name: best[name.casefold()] for name in counts}
