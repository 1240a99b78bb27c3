"""All that a set of recordings gets from annotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.annotations.applying import apply_entries, unused_remarks
from doae.io.annotations.entry import Entry, Key, TimeBase, extent
from doae.io.annotations.matching import Matcher
from doae.io.annotations.reading import event_entries, read_entries
from doae.io.annotations.relabelling import (
    Relabel,
    in_one_spelling,
    with_changed_labels,
)
from doae.io.options import Options
from doae.io.text.time_units import duration
from doae.recordings.labels import subject_key
from doae.recordings.recording import Recording


class LabelFile(NamedTuple):
    path: Path
    scope: Path | None = None
    """For a labels.csv that was found, not named: the folder that it speaks for."""
    complete: bool = True
    """Whether all that it may speak of has been read."""
    rank: int = 0
    """Files of a higher rank correct those of a lower."""


class Matches(NamedTuple):
    entries: dict[int, list[Entry]]
    """By the position of their recording."""
    expected: list[Entry]
    """All those that should find a frame."""
    remarks: list[str]
    used_options: set[str]
    """The options for annotations that found something."""


def attach_labels(
    recordings: Sequence[Recording], root: Path, files: Sequence[LabelFile], options: Options
) -> tuple[list[Recording], list[str]]:
    """The labelled recordings, and remarks on overlaps and on rows that were of no use."""
    relabel = Relabel(options)
    result = [with_changed_labels(recording, relabel) for recording in recordings]
    matched, expected, remarks, used_options = _match(result, root, files, options, relabel)
    _check_options_were_used(options, used_options, recordings, remarks)
    offset = duration(options.label_offset, "The label offset")

    # A table takes the place of a recording's own annotations, but edits only correct them.
    in_tables = {at for at, entries in matched.items() if not all(x.is_edit for x in entries)}
    unlabelled = [at for at, x in enumerate(result) if at not in in_tables and not x.has_labels]
    # Instants are mostly comments, so they are labels only where there is nothing better.
    has_intervals = any(event.start != event.end for x in result for event in x.events)
    use_instants = len(unlabelled) == len(result) and not has_intervals
    for at in unlabelled:
        if result[at].events:
            result[at], own_remarks = _with_own_events(result[at], relabel, use_instants)
            remarks += own_remarks

    used: set[Key] = set()
    for at, entries in matched.items():
        applied = apply_entries(result[at], entries, offset, bool(options.timezone))
        result[at] = applied.recording
        used |= applied.used
        remarks += applied.remarks
    unused = [entry for entry in expected if entry.label and entry.key not in used]
    remarks += unused_remarks(unused, "matched no recording's name or time")
    relabel.require_picked()
    for path in options.label_paths:
        # A labels.csv may be yet to be filled in.
        if path.name.lower() != "labels.csv" or any(x.source.file == str(path) for x in unused):
            _require_use(path, used, result[0])
    return in_one_spelling(result), remarks + relabel.remarks()


def _match(
    recordings: Sequence[Recording],
    root: Path,
    files: Sequence[LabelFile],
    options: Options,
    relabel: Relabel,
) -> Matches:
    matched = defaultdict(list)
    expected = []
    remarks = []
    used_options = set()
    n_files = Counter(file.rank for file in files)
    is_role = _is_role(options.label_subject, recordings)
    scopes = {file.scope for file in files}
    matchers = {scope: _matcher(recordings, root.absolute(), scope) for scope in scopes}
    for path, scope, complete, rank in files:
        entries, notes, own_options = read_entries(path, options)
        used_options |= own_options
        entries = [entry._replace(rank=rank) for entry in relabel.entries(entries)]
        if is_role:
            entries = [entry._replace(subject="") for entry in entries]
        remarks += [f"{path}: {note}." for note in notes]
        if not relabel.picked and not all(entry.is_instant for entry in entries):
            instants = [entry for entry in entries if entry.is_instant and entry.label]
            remarks += unused_remarks(
                instants, "of no length left out (--behaviours can pick them)"
            )
            entries = [entry for entry in entries if not entry.is_instant]
        observations = {entry.hints[:1] for entry in entries}
        is_lone = complete and n_files[rank] == 1 and len(observations) == 1
        for entry in entries:
            found = matchers[scope].find(entry, is_lone)
            for at in found:
                matched[at].append(entry)
            if found or complete or not entry.file:
                expected.append(entry)
    return Matches(matched, expected, remarks, used_options)


def _is_role(subject: str | None, recordings: Sequence[Recording]) -> bool:
    """Whether it is none of their subjects, but a part played in each, such as "resident"."""
    subjects = {subject_key(recording.subject) for recording in recordings if recording.subject}
    return bool(subject and subjects and subject_key(subject) not in subjects)


def _matcher(recordings: Sequence[Recording], root: Path, scope: Path | None) -> Matcher:
    among = [
        at
        for at, recording in enumerate(recordings)
        if scope is None or (root / recording.source.file).is_relative_to(scope)
    ]
    return Matcher(recordings, root, among)


def _check_options_were_used(
    options: Options,
    used_options: set[str],
    recordings: Sequence[Recording],
    remarks: Sequence[str],
) -> None:
    """The remarks list what could have been chosen."""
    if options.label_subject and "label_subject" not in used_options:
        problem = f'No annotation is of the subject "{options.label_subject}".'
        raise DoaeError(" ".join([problem, *remarks[:1], "Check --label-subject."]))
    has_column = "label_column" in used_options or any(r.has_labels for r in recordings)
    if options.label_column and options.labels and not has_column:
        problem = f'No file has a column or tier "{options.label_column}".'
        raise DoaeError(" ".join([problem, *remarks[:1], "Check --label-column."]))


def _require_use(path: Path, used: set[Key], first: Recording) -> None:
    """Some row of what --labels names must have labelled something."""
    files = {source.file for source, _ in used}
    if not any(Path(file).absolute().is_relative_to(path.absolute()) for file in files):
        start, end = first.stamps(np.array(extent(first)))
        raise DoaeError(
            f"{path}: no row labels any frame. The first recording is {first.name}, "
            f"from {start} to {end}. Check the names, the times and --label-offset."
        )


def _with_own_events(
    recording: Recording, relabel: Relabel, use_instants: bool
) -> tuple[Recording, list[str]]:
    entries = event_entries(recording.source, recording.events)
    entries = relabel.entries(entry for entry in entries if use_instants or not entry.is_instant)
    labelled, used, remarks = apply_entries(recording, entries, offset=0)
    unused = [entry for entry in entries if entry.label and entry.key not in used]
    if unused:
        start, _ = unused[0].spans[TimeBase.RECORDING]
        remarks.append(
            f"{recording.name}: {len(unused)} annotations lie past its frames and are left out, "
            f'starting with "{unused[0].label}" at {start:g} s.'
        )
    note = f"{len(used)} of {len(recording.events)} annotations are labels"
    return labelled.with_notes([note]), remarks
