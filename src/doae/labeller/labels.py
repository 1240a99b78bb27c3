"""The labels as the page shows them, always in step with labels.csv."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import RLock
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.labeller.edits import Editor, Stroke, in_plain_layout, with_strokes
from doae.labeller.history import Outdated, Repaint, Step, vanished
from doae.labeller.saving import LabelsFile, NotSaved
from doae.labeller.sheet import Row
from doae.labeller.sources import Sources, Table, read_if_there
from doae.recordings.excerpts import Place
from doae.recordings.labels import check_classes, labels_and_answers, relabelled
from doae.recordings.marks import as_answer
from doae.recordings.names import tidy_name
from doae.recordings.recording import Recording

# How many edits can be undone.
MAX_STEPS = 500
# In characters. Anything longer was pasted by mistake.
MAX_NAME = 200

# By the position of their recording.
Strokes = Mapping[int, Sequence[Stroke]]


class LabelTotals(NamedTuple):
    """How much of a recording is labelled."""

    runs: Counter[str]
    """By class."""
    share: float
    """Of its frames, those that have a class."""

    @classmethod
    def of(cls, recording: Recording) -> "LabelTotals":
        runs = recording.runs
        is_labelled = pd.notna(runs.values)
        n_labelled = int(runs.lengths[is_labelled].sum())
        return cls(Counter(runs.values[is_labelled]), n_labelled / len(recording))


class Labels:
    """An edit is written to the file first, and only then shows here.

    Any thread may read the attributes, since each is replaced and never changed in place.
    """

    def __init__(self, sources: Sources, quick: Callable[[int], Recording]) -> None:
        """`quick` gives a recording whose times can be read at once."""
        self.file = LabelsFile(sources.path)
        self.version = 0
        self.error: str | None = None
        """Why the file cannot be read, if it was edited into that state."""
        self._conversions: list[str] = []
        self.classes = self.file.preferences().classes
        self.undo_steps: deque[Step] = deque(maxlen=MAX_STEPS)
        self.redo_steps: deque[Step] = deque()
        self.on_change: Callable[[], None] = lambda: None
        self._sources = sources
        self._quick = quick
        self._lock = RLock()
        self._stamp = None
        self._content = sources.first_content
        self._table = sources.table(self._content)
        self._wholes = list(sources.wholes)
        self._show(sources.shown, [LabelTotals.of(recording) for recording in sources.shown])

    @property
    def notices(self) -> list[str]:
        last_steps = list(self.undo_steps)[-1:]
        return [*(step.notice for step in last_steps if step.notice), *self._conversions]

    def refresh(self) -> None:
        """Take in any change that was made to the file elsewhere."""
        if self.file.stamp() != self._stamp and self._lock.acquire(blocking=False):
            try:
                self._catch_up()
            finally:
                self._lock.release()

    def paint(self, where: Place | None, plan: Callable[[Sequence[Recording]], Strokes]) -> None:
        """`plan` gives the strokes, for the recordings as they are once the file is locked."""
        with self._editing():
            self._make_plain()
            rows = self._table.rows
            repaints = []
            is_simple = True
            for number, strokes in plan(self.recordings).items():
                shift = self._sources.skipped[number]
                moved = [x._replace(start=x.start + shift, stop=x.stop + shift) for x in strokes]
                before = self._wholes[number]
                after = with_strokes(before, moved)
                if not _same_labels(before, after):
                    rewrite = self._editor(number).painted(rows, moved)
                    rows = rewrite.rows
                    is_simple &= rewrite.is_simple
                    repaints.append(Repaint(number, before, after))
            if repaints:
                step = Step.between(self._table.rows, rows)
                self._do(step._replace(where=where, repaints=repaints if is_simple else ()))

    def rename(self, old: str, new: str) -> None:
        """If there is a class called `new`, the two become one."""
        with self._editing():
            self._require_class(old)
            new = self.class_name(new, unlike=old)
            if new != old and new in self.classes:
                classes = [name for name in self.classes if name != old]
            else:
                classes = [new if name == old else name for name in self.classes]
            self._make_plain()
            rows = [self._renamed(row, old, new) for row in self._table.rows]
            repaints = []
            for number, whole in enumerate(self._wholes):
                if old in whole.runs.values:
                    if self._sources.may_label(number, 0, len(whole)):
                        rows += self._editor(number).corrections(self._table.rows, old, new)
                    renamed = relabelled(whole, lambda label: new if label == old else label)
                    repaints.append(Repaint(number, whole, renamed))
            if self._sources.label_remarks:  # Overlaps, which a merge may settle.
                repaints = []
            step = Step.between(self._table.rows, rows)
            self._do(step._replace(repaints=repaints, classes=(self.classes, classes)))

    def add_class(self, name: str) -> None:
        with self._editing():
            self._keep_classes(list(dict.fromkeys([*self.classes, self.class_name(name)])))

    def remove_class(self, name: str) -> None:
        with self._editing():
            self._require_class(name)
            if self.runs[name]:
                raise DoaeError(f'"{name}" has labels. Merge it into another class, or erase them.')
            self._keep_classes([other for other in self.classes if other != name])

    def undo(self) -> Place | None:
        return self._take_back(self.undo_steps, self.redo_steps, "undo")

    def redo(self) -> Place | None:
        return self._take_back(self.redo_steps, self.undo_steps, "redo")

    def class_name(self, text: str, unlike: str | None = None) -> str:
        """The name as it would be read back, in the spelling of any class but `unlike`."""
        name = tidy_name(text)
        if not name or len(name) > MAX_NAME or not name.isprintable():
            raise DoaeError(f"Give the class a name of 1 to {MAX_NAME} printable characters.")
        if as_answer(name) or not self._sources.as_read(name):
            raise DoaeError(
                f'"{name}" would be read as no class, by its spelling or by --behaviours or '
                "--ignore-labels. Choose another name."
            )
        name = self._sources.as_read(name)
        spellings = {other.casefold(): other for other in self.classes if other != unlike}
        if name.casefold() not in spellings:
            check_classes(len(spellings) + 1)
        return spellings.get(name.casefold(), name)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._lock, self.file.locked():
            self._catch_up()
            if self.error:
                raise NotSaved(f"Not saved, since labels.csv cannot be read. {self.error}")
            yield

    def _catch_up(self) -> None:
        self._stamp = self.file.stamp()
        before = self._table.rows
        try:
            content = read_if_there(self.file.path)
            is_changed = content != self._content
            if is_changed:
                self._load(content)
        except (DoaeError, OSError) as error:
            self.error = str(error)
            return
        self.error = None
        # A spreadsheet that has had the file open saves it without the rows added since.
        if is_changed and (lost := vanished(before, self._table.rows)):
            notice = (
                f"labels.csv was changed elsewhere, and lost {len(lost)} of this page's labels. "
                "If you did not mean that, Undo brings them back."
            )
            self.undo_steps.append(Step(removed=lost, added=[], notice=notice))

    def _load(self, content: bytes) -> None:
        wholes = self._sources.attach(content)
        self._table = self._sources.table(content)
        self._content = content
        self._wholes = wholes
        recordings = [self._shown_part(number) for number in range(len(wholes))]
        self._show(recordings, [LabelTotals.of(recording) for recording in recordings])

    def _do(self, step: Step) -> None:
        self._apply(step)
        self.undo_steps.append(step)
        self.redo_steps.clear()

    def _take_back(self, steps: deque[Step], others: deque[Step], verb: str) -> Place | None:
        with self._editing():
            if not steps:
                raise DoaeError(f"There is nothing to {verb}.")
            step = steps[-1].reversed()
            try:
                self._make_plain()
                self._apply(step)
            except Outdated:
                steps.pop()
                raise
            steps.pop()
            others.append(step)
            return step.where

    def _apply(self, step: Step) -> None:
        classes = self.classes
        if step.removed or step.added:
            table = self._table._replace(rows=step.applied(self._table.rows))
            content = self._write(table)
            if step.repaints and all(self._wholes[x.number] is x.before for x in step.repaints):
                self._table = table
                self._content = content
                self._repaint(step.repaints)
            else:
                self._load(content)
        if step.classes:
            before, after = step.classes
            self.classes = after + [name for name in classes if name not in before + after]
            self._show(self.recordings, self.totals)
        if self.classes != classes:
            with suppress(NotSaved):  # The labels are saved, and only the order of keys is not.
                self._keep_classes(self.classes)

    def _write(self, table: Table) -> bytes:
        text = table.layout.text(table.rows)
        self.file.write(text, expected=self._content)
        return text.encode()

    def _make_plain(self) -> None:
        """Before the first edit of a table in another layout, keep it, and write it in ours."""
        layout, rows, is_plain = self._table
        if not is_plain:
            table = Table(*in_plain_layout(self._sources, layout, rows, self._wholes))
            copy = self.file.keep_copy(self._content)
            self._load(self._write(table))
            self._conversions = [f"labels.csv now has times in seconds. The original is {copy}."]

    def _repaint(self, repaints: Sequence[Repaint]) -> None:
        recordings, totals = list(self.recordings), list(self.totals)
        for number, _, whole in repaints:
            self._wholes[number] = whole
            recordings[number] = self._shown_part(number)
            totals[number] = LabelTotals.of(recordings[number])
        self._show(recordings, totals)

    def _show(self, recordings: list[Recording], totals: list[LabelTotals]) -> None:
        runs = Counter()
        for own in totals:
            if own.share:
                runs.update(own.runs)
        self.recordings = recordings
        self.totals = totals
        self.runs: Counter[str] = runs
        # The file's spelling of a class wins over the one that is remembered.
        names = {name.casefold(): name for name in [*self.classes, *sorted(runs)]}
        self.classes = list(names.values())
        self.version += 1
        self.on_change()

    def _shown_part(self, number: int) -> Recording:
        whole, shown = self._wholes[number], self._sources.shown[number]
        start = self._sources.skipped[number]
        frames = start, start + len(shown)
        labels = labels_and_answers(whole).cut(*frames)
        origins = whole.origins.cut(*frames)
        return shown.replace(labels=labels, answers=None, origins=origins, subject=whole.subject)

    def _editor(self, number: int) -> Editor:
        whole = self._wholes[number]
        if not whole.in_memory and len(whole) == len(self.recordings[number]):
            frames = self._quick(number).frames
            whole = whole.replace(values=frames, channels=self.recordings[number].channels)
        return Editor(self._sources, self._table.layout, number, whole)

    def _renamed(self, row: Row, old: str, new: str) -> Row:
        if not row.entry or self._sources.as_read(row.entry.label).casefold() != old.casefold():
            return row
        cells = row.cells | self._table.layout.cells(label=new)
        return row._replace(cells=cells, entry=row.entry._replace(label=new))

    def _require_class(self, name: str) -> None:
        if name not in self.classes:
            raise DoaeError(f'No class is called "{name}".')

    def _keep_classes(self, classes: list[str]) -> None:
        with self.file.changing_preferences() as preferences:
            preferences.classes = classes
        self.classes = classes


def _same_labels(first: Recording, second: Recording) -> bool:
    pairs = [(labels_and_answers(x).merged(), x.origins.merged()) for x in (first, second)]
    return all(
        np.array_equal(one.starts, other.starts) and np.array_equal(one.values, other.values)
        for one, other in zip(*pairs, strict=True)
    )
