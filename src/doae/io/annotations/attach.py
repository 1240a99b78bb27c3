"""All that a set of recordings gets from annotations, and the tidying of its labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.annotations.applying import apply_entries, unused_remarks
from doae.io.annotations.entry import Entry, Key, TimeBase, extent
from doae.io.annotations.matching import Matcher
from doae.io.annotations.reading import event_entries, read_entries
from doae.io.options import Options
from doae.io.text.time_units import duration
from doae.recordings.labels import NO_LABEL, check_classes, relabelled, subject_key
from doae.recordings.marks import as_answer
from doae.recordings.names import tidy_name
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
    heeded: set[str]
    """The options for annotations that found something."""


class Relabel:
    """Merges, picks and ignores labels as the options ask, and notices those that never come."""

    def __init__(self, options: Options) -> None:
        self.changes = {tidy_name(old).casefold(): new for old, new in options.merge_labels.items()}
        self.changes |= {tidy_name(label).casefold(): "" for label in options.ignore_labels}
        self.picked = {tidy_name(label).casefold() for label in options.behaviours}
        self._seen: set[str] = set()

    def __call__(self, label: str) -> str:
        if as_answer(label):
            return label
        new = self.changes.get(label.casefold(), label)
        self._seen |= {label.casefold(), new.casefold()}
        is_picked = not self.picked or not self.picked.isdisjoint(
            {label.casefold(), new.casefold()}
        )
        return new if is_picked and new.casefold() not in NO_LABEL else ""

    def require_picked(self) -> None:
        if absent := sorted(self.picked - self._seen):
            present = ", ".join(sorted(self._seen - {""})) or "none"
            raise DoaeError(f'No behaviour is called "{absent[0]}". The labels are: {present}.')

    def entries(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry._replace(label=self(entry.label)) for entry in entries]

    def remarks(self) -> list[str]:
        unseen = [label for label in self.changes if label not in self._seen]
        return [f'No label is called "{label}", to merge or ignore.' for label in unseen]


def attach_labels(
    recordings: Sequence[Recording], root: Path, files: Sequence[LabelFile], options: Options
) -> tuple[list[Recording], list[str]]:
    """The labelled recordings, and remarks on overlaps and on rows that were of no use."""
    relabel = Relabel(options)
    result = [_mapped(recording, relabel) for recording in recordings]
    matched, expected, remarks, heeded = _match(result, root, files, options, relabel)
    _require_heed(options, heeded, recordings, remarks)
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
    return _one_spelling(result), remarks + relabel.remarks()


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
    heeded = set()
    n_files = Counter(file.rank for file in files)
    subjects = {subject_key(recording.subject) for recording in recordings if recording.subject}
    scopes = {file.scope for file in files}
    matchers = {scope: _matcher(recordings, root.absolute(), scope) for scope in scopes}
    for path, scope, complete, rank in files:
        entries, notes, own_heeded = read_entries(path, options)
        heeded |= own_heeded
        entries = [entry._replace(rank=rank) for entry in relabel.entries(entries)]
        if (
            options.label_subject
            and subjects
            and subject_key(options.label_subject) not in subjects
        ):
            # It is then a part that someone plays in each recording, such as "resident".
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
    return Matches(matched, expected, remarks, heeded)


def _matcher(recordings: Sequence[Recording], root: Path, scope: Path | None) -> Matcher:
    among = [
        at
        for at, recording in enumerate(recordings)
        if scope is None or (root / recording.source.file).is_relative_to(scope)
    ]
    return Matcher(recordings, root, among)


def _require_heed(
    options: Options, heeded: set[str], recordings: Sequence[Recording], remarks: Sequence[str]
) -> None:
    """The remarks list what could have been chosen."""
    if options.label_subject and "label_subject" not in heeded:
        problem = f'No annotation is of the subject "{options.label_subject}".'
        raise DoaeError(" ".join([problem, *remarks[:1], "Check --label-subject."]))
    has_column = "label_column" in heeded or any(r.has_labels for r in recordings)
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
    return labelled.replace(notes=[*recording.notes, note]), remarks


def _mapped(recording: Recording, change: Callable[[str], str]) -> Recording:
    labels = set(recording.runs.values) - {None}
    changes = {label: change(label) for label in labels if isinstance(label, str)}
    if all(old == new for old, new in changes.items()):
        return recording
    return relabelled(recording, lambda label: changes.get(label, label))


def _one_spelling(recordings: list[Recording]) -> list[Recording]:
    """Make one label of `Walk` and `walk`, and one subject of `01` and `1`."""
    found = (x for r in recordings for x in set(r.runs.values) if x)
    labels = _commonest_spellings(found, str.casefold)
    check_classes(len(set(labels.values())))
    subjects = _commonest_spellings((r.subject for r in recordings if r.subject), subject_key)
    for recording in recordings:
        recording.subject = subjects[recording.subject] if recording.subject else None
    return [_mapped(recording, labels.__getitem__) for recording in recordings]


def _commonest_spellings(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    counts = Counter(names)
    # In rising order, so that the commonest spelling is written last.
    best = {key(name): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return {name: best[key(name)] for name in counts}
