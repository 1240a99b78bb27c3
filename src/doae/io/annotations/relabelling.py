"""Changing the names of labels: as the options ask, and to one spelling for each."""

from collections import Counter
from collections.abc import Callable, Iterable

from doae.errors import DoaeError
from doae.io.annotations.entry import Entry
from doae.io.options import Options
from doae.recordings.labels import NO_LABEL, check_classes, relabelled, subject_key
from doae.recordings.marks import as_answer
from doae.recordings.names import tidy_name
from doae.recordings.recording import Recording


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
        names = {label.casefold(), new.casefold()}
        self._seen |= names
        is_picked = not self.picked or not self.picked.isdisjoint(names)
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


def with_changed_labels(recording: Recording, change: Callable[[str], str]) -> Recording:
    labels = set(recording.runs.values) - {None}
    changes = {label: change(label) for label in labels if isinstance(label, str)}
    if all(old == new for old, new in changes.items()):
        return recording
    return relabelled(recording, lambda label: changes.get(label, label))


def in_one_spelling(recordings: list[Recording]) -> list[Recording]:
    """Make one label of `Walk` and `walk`, and one subject of `01` and `1`."""
    found = (x for r in recordings for x in set(r.runs.values) if x)
    labels = _commonest_spellings(found, str.casefold)
    check_classes(len(set(labels.values())))
    subjects = _commonest_spellings((r.subject for r in recordings if r.subject), subject_key)
    for recording in recordings:
        recording.subject = subjects[recording.subject] if recording.subject else None
    return [with_changed_labels(recording, labels.__getitem__) for recording in recordings]


def _commonest_spellings(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    counts = Counter(names)
    # In rising order, so that the commonest spelling is written last.
    best = {key(name): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return {name: best[key(name)] for name in counts}
