"""All that a set of recordings gets from annotations, and the tidying of its labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.annotations.applying import apply_entries, unused_remarks
from doae.io.annotations.entry import Entry, extent
from doae.io.annotations.matching import Matcher
from doae.io.annotations.reading import own_entries, read_entries
from doae.io.options import Options
from doae.io.text.stamps import duration
from doae.io.text.writer import tidy_name
from doae.recordings.labels import check_classes, relabelled
from doae.recordings.recording import Recording

Relabel = Callable[[str], str]


class LabelFile(NamedTuple):
    path: Path
    scope: Path | None = None
    """For a labels.csv that was found, not named: the folder that it speaks for."""
    complete: bool = True
    """Whether all that it may speak of has been read."""


def attach_labels(
    recordings: Sequence[Recording],
    root: Path,
    files: Sequence[LabelFile],
    options: Options,
    remarks: list[str],
) -> list[Recording]:
    """`remarks` gains overlaps, and rows that were of no use."""
    changes = {tidy_name(old).casefold(): new for old, new in options.merge_labels.items()}
    changes |= {tidy_name(label).casefold(): "" for label in options.ignore_labels}
    seen: set[str] = set()

    def relabel(label: str) -> str:
        seen.add(label.casefold())
        return changes.get(label.casefold(), label)

    result = [_mapped(x, relabel) if changes else x for x in recordings]
    matched, expected = _match(result, root, files, options, relabel, remarks)
    offset, used = duration(options.label_offset, "The label offset"), set()
    for at, entries in matched.items():
        result[at], useful = apply_entries(result[at], entries, offset, remarks)
        used |= useful
    unused = [entry for entry in expected if entry.label and entry[:2] not in used]
    remarks += unused_remarks(unused, "matched no recording's name or time")
    named = {str(file.path) for file in files if file.scope is None}
    if options.labels and not any(source.partition("#")[0] in named for source, _ in used):
        ends = result[0].stamps(np.array(extent(result[0])))
        raise DoaeError(
            f"{options.labels}: no row labels any frame. The first recording is {result[0].name}, "
            f"from {ends[0]} to {ends[1]}. Check the names, the times and --label-offset."
        )
    others = [at for at in range(len(result)) if at not in matched and not result[at].has_labels]
    # Instants are mostly remarks, so they are labels only where there is nothing better.
    instants = len(others) == len(result) and all(
        x.start == x.end for r in result for x in r.events
    )
    for at in (at for at in others if result[at].events):
        result[at] = _with_own_events(result[at], relabel, instants, remarks)
    remarks += [f'No label is called "{x}", to merge or ignore.' for x in changes if x not in seen]
    return _one_spelling(result)


def _match(
    recordings: Sequence[Recording],
    root: Path,
    files: Sequence[LabelFile],
    options: Options,
    relabel: Relabel,
    remarks: list[str],
) -> tuple[dict[int, list[Entry]], list[Entry]]:
    """Entries by recording, and all those that should find a frame."""
    matched, expected, matchers, root = defaultdict(list), [], {}, root.absolute()
    for path, scope, complete in files:
        if scope not in matchers:
            paths = [root / str(recording.name) for recording in recordings]
            among = [at for at, x in enumerate(paths) if not scope or x.is_relative_to(scope)]
            matchers[scope] = Matcher(recordings, root, among)
        notes: list[str] = []
        entries = [x._replace(label=relabel(x.label)) for x in read_entries(path, options, notes)]
        remarks += [f"{path}: {note}." for note in notes]
        if not all(entry.is_instant for entry in entries):
            instants = [entry for entry in entries if entry.is_instant and entry.label]
            remarks += unused_remarks(instants, "of no length left out")
            entries = [entry for entry in entries if not entry.is_instant]
        observations = {entry.hints[:1] for entry in entries}
        lone = complete and len(files) == 1 and len(observations) == 1
        for entry in entries:
            found = matchers[scope].find(entry, lone)
            for at in found:
                matched[at].append(entry)
            if found or complete or not entry.file:
                expected.append(entry)
    return matched, expected


def _with_own_events(
    recording: Recording, relabel: Relabel, instants: bool, remarks: list[str]
) -> Recording:
    entries = own_entries(str(recording.name), recording.events)
    entries = [x._replace(label=relabel(x.label)) for x in entries if instants or not x.is_instant]
    labelled, used = apply_entries(recording, entries, 0, remarks)
    unused = [entry for entry in entries if entry.label and entry[:2] not in used]
    if unused:
        remarks.append(
            f"{recording.name}: {len(unused)} annotations lie past its frames and are left out, "
            f'starting with "{unused[0].label}" at {unused[0].readings["own"][0]:g} s.'
        )
    note = f"{len(used)} of {len(recording.events)} annotations are labels"
    return labelled.replace(notes=[*recording.notes, note])


def _mapped(recording: Recording, change: Relabel) -> Recording:
    if not recording.has_labels:
        return recording
    return relabelled(recording, lambda label: label and change(label))


def _one_spelling(recordings: list[Recording]) -> list[Recording]:
    """Make one label of `Walk` and `walk`, and likewise one subject."""
    found = (x for r in recordings for x in set(r.runs.values) if x)
    labels = _commonest_spellings(found)
    check_classes(len(set(labels.values())))
    subjects = _commonest_spellings(r.subject for r in recordings if r.subject)
    for recording in recordings:
        recording.subject = subjects[recording.subject] if recording.subject else None
    if all(old == new for old, new in labels.items()):
        return recordings
    return [_mapped(recording, labels.__getitem__) for recording in recordings]


def _commonest_spellings(names: Iterable[str]) -> dict[str, str]:
    counts = Counter(names)
    best = {name.casefold(): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return {name: best[name.casefold()] for name in counts}
