"""What a file or folder means: its recordings, with labels and subjects attached."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from itertools import chain
from operator import call
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.annotations.attach import LabelFile, attach_labels
from doae.io.channels import choose_channels, rename_channels, unused_exclusions, unused_renames
from doae.io.formats.compression import GZIP, kind_of
from doae.io.formats.tracks import repeated_tracks
from doae.io.joining import join_files
from doae.io.listing import ADVICE, files_beside, list_files, unknown_kinds
from doae.io.options import Options
from doae.io.partitions import adopt_partitions
from doae.io.period import within_period
from doae.io.readers import LABEL_SUFFIXES, READERS, left_in_file, read_files
from doae.io.reconcile import reconciled
from doae.io.unused import unused_options
from doae.parallel import on_workers
from doae.recordings.details import Assumption
from doae.recordings.recording import Recording
from doae.recordings.zones import in_zone

LABELS = "labels.csv"
SKELETON = ".asf"

Attach = Callable[
    [Sequence[Recording], Path, Sequence[LabelFile], Options], tuple[list[Recording], list[str]]
]

log = logging.getLogger("doae")


class Reading(NamedTuple):
    recordings: list[Recording]
    remarks: list[str]
    """What the user should know: files passed over, assumptions, labels that did not fit."""


def read(path: str | PathLike[str], **options: Any) -> list[Recording]:
    """Read a file, or every recording in a folder and its subfolders.

    The `options` are the command line's, and docs/data.md has the rules for each.

    Parameters
    ----------
    path : path
        The file or folder.
    rate : float
        Frames a second, for files that have no times or several rates.
    time_column, label_column, subject_column : str
        Those columns, where their names do not tell. `label_column` may be a tier of ELAN's.
    time_unit : {"ns", "us", "ms", "s", "min", "h", "days"}
        The unit of times that are numbers.
    day_first : bool
        Whether 01/02/2024 is in February.
    timezone : str
        Where local times were taken, as in "Europe/Paris".
    start, end : float, str or datetime
        The period to keep: the command line's --from and --to.
    header_line : int
        The line that names the columns; 0 if none does.
    missing_values : sequence of str or float
        What else stands for a missing value.
    channels, exclude : sequence of str
        The only channels to keep, or those to leave out.
    keep_columns : sequence of str
        Signals that could pass for clocks, counters or ids.
    rename, merge_labels : dict
        From old names of channels, or old labels, to new ones.
    split_column : str
        Make a recording of each value in this column.
    join : bool
        Make one recording of each folder's files, matched on time.
    subject_pattern, join_pattern : str
        Regular expressions that find a subject or a recording's name in a file's path.
    key_columns, value_columns : sequence of str
        In a long table, the columns that name a signal, and those of readings.
    max_gap : float or str
        In a log on change, the longest that a value is held: seconds, or text such as "10min".
    min_likelihood : float
        Below this, a point from DeepLabCut or SLEAP is missing.
    labels : path or sequence of paths
        Files or folders of annotations. Later ones correct earlier ones.
    labels_from_folders : bool
        Label each file by its folder's name.
    label_subject : str
        Whose labels to take, if annotations cover several animals.
    behaviours, ignore_labels : sequence of str
        The only labels to keep, or those to treat as unlabelled.
    label_offset, epoch : float or str
        What to add to the labels' times, and how long each label in a list lasts.
    """
    known = [field.name for field in fields(Options)]
    for name in options:
        if name not in known:
            raise TypeError(f'read() has no option "{name}". It takes: {", ".join(known)}.')
    recordings, remarks = read_all(Path(path), Options(**options))
    for remark in remarks:
        log.warning("%s", remark)
    return recordings


def read_all(path: Path, options: Options, attach: Attach = attach_labels) -> Reading:
    """The labelling page gives its own `attach`, which keeps what it needs to attach again."""
    root = path if path.is_dir() else path.parent
    listed, remarks = list_files(path)
    # Annotations in the recordings' own folder are the files there that turn out to be so.
    is_mixed = [given.resolve() == root.resolve() for given in options.label_paths]
    given = [_label_files(given) for given in options.label_paths]
    apart = chain.from_iterable(x for x, mixed in zip(given, is_mixed, strict=True) if not mixed)
    excluded = {file.resolve() for file in apart}
    nearby = listed if path.is_dir() else files_beside(path)
    found = _without([x for x in nearby if _is_labels_csv(x)], excluded)
    files = _without([x for x in listed if not _is_companion(x)], excluded)
    if path.is_dir():
        remarks += unknown_kinds(path, [file for file in files if kind_of(file) not in READERS])
        files = [file for file in files if kind_of(file) in READERS]
        repeats = repeated_tracks(files)
        remarks += [f"{x} is skipped, since {y.name} has its tracks." for x, y in repeats.items()]
        files = [file for file in files if file not in repeats]
    elif kind_of(path) in ADVICE:
        raise DoaeError(f"{path}: doae reads no files of that kind. {ADVICE[kind_of(path)]}")

    recordings, refusals = _read_files(files, root, options)
    if not recordings:
        faults = [x for x in refusals.values() if not isinstance(x, NotARecording)]
        raise next(chain(faults, refusals.values()), None) or _no_recording(path, remarks)
    label_files = [LabelFile(x, scope=x.absolute().parent, complete=path.is_dir()) for x in found]
    for rank, (named, mixed) in enumerate(zip(given, is_mixed, strict=True), 1):
        if mixed:
            named = [file for file, refusal in refusals.items() if isinstance(refusal, OnlyLabels)]
        label_files += [LabelFile(file, rank=rank) for file in named]
    used = {file.path for file in label_files}
    remarks += [f"{refusal} It is skipped." for x, refusal in refusals.items() if x not in used]
    if options.join or options.join_pattern:
        recordings = _joined(recordings, root, options)

    recordings, label_remarks = attach(recordings, root, label_files, options)
    remarks += label_remarks
    _check_columns(path, recordings, options)

    remarks += unused_options(recordings, options)
    remarks += unused_renames(recordings, options)
    recordings, unit_remarks = reconciled(rename_channels(recordings, options))
    remarks += unit_remarks
    remarks += unused_exclusions(recordings, options.exclude)
    recordings = within_period(choose_channels(recordings, options), options)
    assumptions = (note for r in recordings for note in r.notes if isinstance(note, Assumption))
    remarks += [f"{path}: {note}." for note in dict.fromkeys(assumptions)]
    return Reading(recordings, remarks)


def input_files(path: Path, labels: Path | None) -> list[Path]:
    """Every file that reading may open."""
    if path.is_dir():
        files = [x for x in list_files(path).files if kind_of(x) in READERS or _is_companion(x)]
    else:
        files = list_files(path).files + [x for x in files_beside(path) if _is_companion(x)]
    return files + (_label_files(labels) if labels else [])


def _without(files: list[Path], excluded: set[Path]) -> list[Path]:
    return [file for file in files if file.resolve() not in excluded] if excluded else files


def _is_labels_csv(file: Path) -> bool:
    return file.name.lower() == LABELS


def _is_companion(file: Path) -> bool:
    """Whether it only describes the recordings beside it."""
    return _is_labels_csv(file) or kind_of(file) == SKELETON


def _label_files(path: Path) -> list[Path]:
    return [file for file in list_files(path).files if file == path or kind_of(file) in READERS]


def _no_recording(path: Path, remarks: Sequence[str]) -> DoaeError:
    suffixes = ", ".join(x for x in READERS if x not in LABEL_SUFFIXES and not x.endswith(GZIP))
    problem = (
        f"{path} holds no recording. Give files that end in {suffixes}, or their folder; "
        "an ASF skeleton or a labels.csv only describes the recordings beside it."
    )
    return DoaeError("\n".join([problem, *remarks]))


def _read_files(
    files: Sequence[Path], root: Path, options: Options
) -> tuple[list[Recording], dict[Path, DoaeError]]:
    """The recordings, named by their paths below `root`; and why the other files hold none."""
    recordings = []
    refusals = {}
    kinds_read = set()
    for file, found in zip(files, read_files(files, options), strict=True):
        if isinstance(found, DoaeError):
            refusals[file] = found
            continue
        kinds_read.add(kind_of(file))
        for recording in found:
            recording.source = recording.source._replace(file=file.relative_to(root).as_posix())
            recording.name = str(recording.source)
            adopt_partitions(recording, file, options)
            if options.subject_pattern:
                recording.subject = _found_in_name(recording, options.subject_pattern)
            if options.labels_from_folders:
                recording.labels = file.absolute().parent.name.strip()
            recordings.append(in_zone(recording, options.timezone))
    # A faulty file among recordings of its own kind is one of them, and no stray.
    for file, refusal in refusals.items():
        if kind_of(file) in kinds_read and not isinstance(refusal, NotARecording):
            raise refusal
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
