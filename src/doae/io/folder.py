"""What a file or folder means: its recordings, with labels and subjects attached."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from operator import call
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.annotations.attach import LabelFile, attach_labels
from doae.io.channels import choose_channels, unused_renames
from doae.io.joining import join_files
from doae.io.options import Options
from doae.io.period import within_period
from doae.io.readers import READERS, left_in_file, read_files
from doae.parallel import on_workers
from doae.recordings.details import Assumption
from doae.recordings.recording import Recording

LABELS = "labels.csv"
SKELETON = ".asf"
# How the names of hidden files, Office's locks and macOS's archive folders begin.
HIDDEN = (".", "~$", "__MACOSX")

log = logging.getLogger("doae")


class Reading(NamedTuple):
    recordings: list[Recording]
    remarks: list[str]
    """What the user should know: files passed over, assumptions, labels that did not fit."""


def read(path: str | PathLike[str], **options: Any) -> list[Recording]:
    """Read a file, or every recording in a folder and its subfolders.

    The options are the command line's, and docs/data.md describes them.

    Parameters
    ----------
    rate : float
        Frames a second, for files that have no times or several rates.
    time_column, time_unit, label_column, subject_column, split_column : str
    day_first, join, labels_from_folders : bool
    subject_pattern, join_pattern : str
        Regular expressions that find a subject or a recording's name in a file's path.
    channels, ignore_labels : sequence of str
    rename, merge_labels : dict
        From old names of channels, or old labels, to new ones.
    labels : path
        A file or folder of annotations.
    start, end : float, str or datetime
        The command line's --from and --to.
    label_offset, epoch, max_gap : float or str
        Seconds, or text such as "30s".
    """
    recordings, remarks = read_all(Path(path), Options(**options))
    for remark in remarks:
        log.warning("%s", remark)
    return recordings


def read_all(path: Path, options: Options) -> Reading:
    root = path if path.is_dir() else path.parent
    files = _files(path)
    given = _files(Path(options.labels)) if options.labels else []
    # Annotations in the recordings' own folder are the files there that turn out to be so.
    is_mixed = options.labels and Path(options.labels).resolve() == root.resolve()
    excluded = set() if is_mixed else {file.resolve() for file in given}
    found = [x for x in _beside(path) if _is_labels_csv(x) and x.resolve() not in excluded]
    files = [x for x in files if not _is_labels_csv(x) and x.resolve() not in excluded]

    recordings, refusals = _read_files(files, root, options)
    if not recordings:
        raise next(iter(refusals.values()), None) or DoaeError(
            f"{path} holds no recording. Give files that end in {', '.join(READERS)}, or their "
            "folder; an ASF skeleton or a labels.csv only describes the recordings beside it."
        )
    if is_mixed:
        given = [file for file, refusal in refusals.items() if isinstance(refusal, OnlyLabels)]
    remarks = [f"{refusal} It is skipped." for x, refusal in refusals.items() if x not in given]
    if options.join or options.join_pattern:
        recordings = _joined(recordings, root, options)

    label_files = [LabelFile(x, scope=x.absolute().parent, complete=path.is_dir()) for x in found]
    label_files += [LabelFile(file) for file in given]
    recordings, label_remarks = attach_labels(recordings, root, label_files, options)
    remarks += label_remarks
    _check_columns(path, recordings, options)

    remarks += unused_renames(recordings, options)
    recordings = within_period(choose_channels(recordings, options), options)
    assumptions = (note for r in recordings for note in r.notes if isinstance(note, Assumption))
    remarks += [f"{path}: {note}." for note in dict.fromkeys(assumptions)]
    return Reading(recordings, remarks)


def input_files(path: Path, labels: Path | None) -> list[Path]:
    """Every file that reading may open."""
    extras = [x for x in _beside(path) if x.suffix.lower() == SKELETON or _is_labels_csv(x)]
    return _files(path) + extras + (_files(labels) if labels else [])


def _is_labels_csv(file: Path) -> bool:
    return file.name.lower() == LABELS


def _beside(path: Path) -> list[Path]:
    """The visible files below a folder, or next to a file."""
    root = path if path.is_dir() else path.parent
    found = root.rglob("*") if path.is_dir() else root.glob("*")
    return sorted(
        file
        for file in found
        if not any(name.startswith(HIDDEN) for name in file.relative_to(root).parts)
        and file.is_file()
    )


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise DoaeError(f"{path} does not exist. Give a file or a folder.")
    if path.is_dir():
        return [file for file in _beside(path) if file.suffix.lower() in READERS]
    return [] if path.suffix.lower() == SKELETON else [path]


def _read_files(
    files: Sequence[Path], root: Path, options: Options
) -> tuple[list[Recording], dict[Path, NotARecording]]:
    """The recordings, named by their paths below `root`; and why the other files hold none."""
    recordings = []
    refusals = {}
    for file, found in zip(files, read_files(files, options), strict=True):
        if isinstance(found, NotARecording):
            refusals[file] = found
            continue
        for recording in found:
            recording.source = recording.source._replace(file=file.relative_to(root).as_posix())
            recording.name = str(recording.source)
            if options.subject_pattern:
                recording.subject = _found_in_name(recording, options.subject_pattern)
            if options.labels_from_folders:
                recording.labels = file.absolute().parent.name.strip()
            recordings.append(recording)
    return recordings, refusals


def _joined(sensors: Sequence[Recording], root: Path, options: Options) -> list[Recording]:
    """One recording for each folder, or for each name that the pattern finds."""
    groups = defaultdict(list)
    for sensor in sensors:
        if options.join_pattern:
            name = _found_in_name(sensor, options.join_pattern)
        else:
            name = PurePosixPath(sensor.source.file).parent.as_posix()
        groups[root.resolve().name if name == "." else name].append(sensor)
    joins = [partial(_join, group, name, options.rate) for name, group in groups.items()]
    run = call if sensors[0].in_memory else left_in_file
    return [recording for [recording] in on_workers(run, joins, "Joining")]


def _join(sensors: Sequence[Recording], name: str, rate: float | None) -> list[Recording]:
    return [join_files([sensor.loaded() for sensor in sensors], name, rate)]


def _found_in_name(recording: Recording, pattern: str) -> str:
    try:
        match = re.search(pattern, str(recording.name))
    except re.error as cause:
        raise DoaeError(f'The pattern "{pattern}" is not valid: {cause}.') from cause
    if not match:
        raise recording.error(f'the pattern "{pattern}" finds nothing in this name.')
    return match[match.lastindex or 0]


def _check_columns(path: Path, recordings: Sequence[Recording], options: Options) -> None:
    """A column that an option names must be in some file."""
    absent = None
    if options.label_column and not any(recording.has_labels for recording in recordings):
        absent = options.label_column
    elif options.subject_column and not any(recording.subject for recording in recordings):
        absent = options.subject_column
    if absent:
        raise DoaeError(f'{path}: no file has a column "{absent}". Check its spelling.')
