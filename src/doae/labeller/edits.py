"""What an edit does to the rows of labels.csv, worked out before anything is written."""

from collections.abc import Iterator, Sequence
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.annotations.entry import Entry, time_zero
from doae.labeller.sheet import IN_SECONDS, Layout, Row
from doae.labeller.sources import Sources
from doae.recordings.details import Source
from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import DRAWN, ERASE, SKIP
from doae.recordings.recording import Recording
from doae.recordings.runs import aligned
from doae.workflows.run_times import run_times

# Times are written to this many more decimals than tell two frames apart.
SPARE_DECIMALS = 3


class Stroke(NamedTuple):
    """Some frames of a whole recording, and what to say of them: a class, an answer or ERASE."""

    start: int
    stop: int
    label: str
    origin: str = DRAWN


class Rewrite(NamedTuple):
    rows: list[Row]
    """All those of the file."""
    is_simple: bool
    """Whether no other labels change. If not, only reading the file tells what it now says."""


class Editor:
    """Rewrites the rows about one whole recording."""

    def __init__(self, sources: Sources, layout: Layout, number: int, whole: Recording) -> None:
        self._sources = sources
        self._layout = layout
        self._number = number
        self._whole = whole
        self._labels = labels_and_answers(whole)

    def painted(self, rows: Sequence[Row], strokes: Sequence[Stroke]) -> Rewrite:
        """With the strokes, which do not overlap, in place of whatever lay under them."""
        replaced: dict[int, list[Row]] = {}
        inherited: dict[str, str] = {}
        is_simple = not self._whole.events
        has_background = False
        # A skip takes no frame from any other row.
        covering = [stroke for stroke in strokes if stroke.label != SKIP]
        for at, start, stop in self._touched(rows, covering):
            row = rows[at]
            assert row.entry
            if not row.entry.spans and (len(row.recordings) > 1 or outside(start, stop, covering)):
                has_background = True
                continue
            own = self._still_shown(row.entry, start, stop)
            is_simple &= own == [(start, stop)]
            kept = [part for span in own for part in outside(*span, covering)]
            origin = row.entry.origin or DRAWN
            replaced[at] = self.rows([Stroke(*x, row.entry.label, origin) for x in kept], row.cells)
            if not kept:
                inherited = row.cells

        wanted = [x for x in strokes if x.label != ERASE or has_background or self._is_over(x)]
        # A label that is moved or given another class keeps its notes.
        added = self.rows(wanted, inherited if len(replaced) == 1 else {})
        if replaced and not added and not any(replaced.values()):
            added = self._subject_alone(rows, replaced)
        last = max(replaced, default=len(rows) - 1) + 1
        before = [new for at, row in enumerate(rows[:last]) for new in replaced.get(at, [row])]
        return Rewrite([*before, *added, *rows[last:]], is_simple)

    def corrections(self, rows: Sequence[Row], old: str, new: str) -> list[Row]:
        """Rows that rename a class where it comes from elsewhere than labels.csv."""
        own = [Stroke(start, stop, old) for _, start, stop in self.placed(rows, timed_only=True)]
        labels, origins = aligned(self._labels, self._whole.origins)
        strokes = [
            Stroke(*span, new, origin or DRAWN)
            for start, stop, label, origin in zip(*labels, origins.values, strict=True)
            if label == old
            for span in outside(start, stop, own)
        ]
        return self.rows(strokes, {})

    def respelled(self, rows: Sequence[Row]) -> dict[int, Row]:
        """By position: those of the rows that are about this recording, in seconds."""
        result = {}
        for at, start, stop in self.placed(rows, timed_only=False):
            cells, entry, _ = rows[at]
            assert entry
            if stop > start:
                stroke = Stroke(start, stop, entry.label, entry.origin or DRAWN)
                [result[at]] = self.rows([stroke], cells)
        return result

    def rows(self, strokes: Sequence[Stroke], inherited: dict[str, str]) -> list[Row]:
        """A row for each stroke, with the `inherited` cells in all other columns."""
        if not strokes:
            return []
        whole = self._whole
        starts, stops = np.array([stroke[:2] for stroke in strokes]).T
        times = run_times(whole, starts, stops).T - time_zero(whole)
        decimals = max(ceil(-log10(whole.period)), 0) + SPARE_DECIMALS
        shared = self._subject_cell() | inherited
        shared |= self._layout.cells(file=self._sources.file_cell(self._number))
        source = Source(str(self._sources.path))
        rows = []
        for (_, _, label, origin), span in zip(strokes, times, strict=True):
            start, end = (np.format_float_positional(x, decimals, trim="-") for x in span)
            cells = shared | self._layout.cells(start=start, end=end, label=label, origin=origin)
            spans = dict.fromkeys(IN_SECONDS, (float(start), float(end)))
            entry = Entry(source, 0, label, spans, origin=origin)
            rows.append(Row(cells, entry, frozenset([self._number])))
        return rows

    def placed(self, rows: Sequence[Row], timed_only: bool) -> Iterator[tuple[int, int, int]]:
        """The position, first frame and stop of each row that labels this recording."""
        entries = [
            row.entry._replace(line=at)
            for at, row in enumerate(rows)
            if self._number in row.recordings and row.entry and row.entry.label
            if row.entry.spans or not timed_only
        ]
        placed, frames, _ = self._sources.place(self._whole, entries)
        for entry, (start, stop) in zip(placed, frames.tolist(), strict=True):
            yield entry.line, start, stop

    def _touched(
        self, rows: Sequence[Row], strokes: Sequence[Stroke]
    ) -> Iterator[tuple[int, int, int]]:
        """Likewise, of those that a stroke overlaps. What the options leave out stays as it is."""
        for at, start, stop in self.placed(rows, timed_only=False):
            entry = rows[at].entry
            overlaps = any(start < x.stop and x.start < stop for x in strokes)
            if overlaps and entry and self._sources.as_read(entry.label):
                yield at, start, stop

    def _still_shown(self, entry: Entry, start: int, stop: int) -> list[tuple[int, int]]:
        """The parts of a row that no other row wins."""
        wanted = {self._sources.as_read(entry.label).casefold()}
        if entry.label == ERASE:
            wanted = {"", SKIP}
        labels = self._labels.cut(start, stop)
        is_own = np.array([(label or "").casefold() in wanted for label in labels.values])
        starts, stops, is_own = labels._replace(values=is_own).merged()
        return [(start + x, start + y) for x, y in zip(starts[is_own], stops[is_own], strict=True)]

    def _is_over(self, stroke: Stroke) -> bool:
        return self._sources.may_label(self._number, stroke.start, stroke.stop)

    def _subject_cell(self) -> dict[str, str]:
        subject = self._sources.options.label_subject or self._whole.subject
        has_column = "subject" in self._layout.headings
        return self._layout.cells(subject=subject) if subject and has_column else {}

    def _subject_alone(self, rows: Sequence[Row], removed: dict[int, list[Row]]) -> list[Row]:
        """A row with no label, if nothing else would go on saying whose recording it is."""
        column = self._layout.headings.get("subject", "")
        saying = {
            at
            for at, row in enumerate(rows)
            if self._number in row.recordings and row.cells.get(column)
        }
        if not saying or not saying <= removed.keys():
            return []
        cells = self._layout.cells(file=self._sources.file_cell(self._number))
        entry = Entry(Source(str(self._sources.path)), 0, "", {})
        return [Row(cells | self._subject_cell(), entry, frozenset([self._number]))]


def in_plain_layout(
    sources: Sources, layout: Layout, rows: Sequence[Row], wholes: Sequence[Recording]
) -> tuple[Layout, list[Row]]:
    """The labels of a table in any layout, as rows of file, start and end in seconds."""
    has_others = not sources.is_complete and any(x.entry and not x.recordings for x in rows)
    if has_others or sources.options.label_subject:
        raise DoaeError(
            f"{sources.path} is not in the layout file,start,end,label, and has labels that are "
            "not open here. Give -o FOLDER, to keep your edits in a labels.csv of their own."
        )
    if "subject" not in layout.headings and any(row.entry and row.entry.subject for row in rows):
        headings = layout.headings | {"subject": "subject"}
        layout = layout._replace(columns=(*layout.columns, "subject"), headings=headings)
    by_position: dict[int, list[Row]] = {}
    for number in sorted({number for row in rows for number in row.recordings}):
        for at, row in Editor(sources, layout, number, wholes[number]).respelled(rows).items():
            by_position.setdefault(at, []).append(row)
    result = []
    for at, row in enumerate(rows):
        if row.cells and not (row.entry and row.entry.spans):
            result.append(row)
        else:
            result += by_position.get(at, [])
    return layout, result


def with_strokes(recording: Recording, strokes: Sequence[Stroke]) -> Recording:
    """The labels that reading the rewritten file would give."""
    labels = labels_and_answers(recording)
    origins = recording.origins
    for start, stop, label, origin in strokes:
        labels = labels.overlaid(start, stop, None if label == ERASE else label)
        origins = origins.overlaid(start, stop, None if label in (ERASE, SKIP) else origin)
    return recording.replace(labels=labels, answers=None, origins=origins)


def outside(start: int, stop: int, strokes: Sequence[Stroke]) -> list[tuple[int, int]]:
    """The parts of some frames that no stroke covers.

    >>> outside(0, 9, [Stroke(2, 4, "walk"), Stroke(8, 12, "run")])
    [(0, 2), (4, 8)]
    """
    parts = []
    for stroke in sorted(x for x in strokes if start < x.stop and x.start < stop):
        if start < stroke.start:
            parts.append((start, stroke.start))
        start = max(start, stroke.stop)
    if start < stop:
        parts.append((start, stop))
    return parts
