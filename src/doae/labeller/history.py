"""Steps to undo and redo, as changes of rows, so that they leave alone what others have written."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.annotations.entry import TimeBase
from doae.labeller.sheet import Row
from doae.recordings.excerpts import Place
from doae.recordings.recording import Recording


class Repaint(NamedTuple):
    """A whole recording before and after a step."""

    number: int
    before: Recording
    after: Recording


class Step(NamedTuple):
    removed: list[tuple[int, Row]]
    """With their positions before the step."""
    added: list[tuple[int, Row]]
    """With their positions after it."""
    where: Place | None = None
    repaints: Sequence[Repaint] = ()
    """All that it does to the labels, if that is known. It spares reading the file again."""
    classes: tuple[list[str], list[str]] | None = None
    """Before and after, if it renames one."""
    notice: str = ""
    """What to say while it is the step that Undo would take back."""

    @classmethod
    def between(cls, before: Sequence[Row], after: Sequence[Row]) -> "Step":
        """The rows that are in both must be the same objects."""
        shared = set(map(id, before)) & set(map(id, after))
        removed = [(at, row) for at, row in enumerate(before) if id(row) not in shared]
        added = [(at, row) for at, row in enumerate(after) if id(row) not in shared]
        return cls(removed, added)

    def reversed(self) -> "Step":
        repaints = [Repaint(number, after, before) for number, before, after in self.repaints]
        classes = self.classes and (self.classes[1], self.classes[0])
        return Step(self.added, self.removed, self.where, repaints, classes)

    def applied(self, rows: Sequence[Row]) -> list[Row]:
        unwanted = Counter(row.meaning for _, row in self.removed)
        concerned = {row.recordings for _, row in self.removed}
        result = []
        for row in rows:
            if row.recordings in concerned and unwanted[row.meaning] > 0:
                unwanted[row.meaning] -= 1
            else:
                result.append(row)
        if unwanted.total():
            raise Outdated("That step's labels have since been changed elsewhere, so they stay.")
        for at, row in self.added:
            result.insert(at, row)
        return result


class Outdated(DoaeError):
    """A step whose rows are no longer in the file."""


def vanished(before: Sequence[Row], after: Sequence[Row]) -> list[tuple[int, Row]]:
    """The page's rows, with their positions, of which neither edge is left."""
    edges = {edge for row in after for edge in _edges(row)}
    return [
        (at, row)
        for at, row in enumerate(before)
        if row.entry and row.entry.origin and row.entry.spans and edges.isdisjoint(_edges(row))
    ]


def _edges(row: Row) -> list[tuple[object, ...]]:
    span = row.entry.spans.get(TimeBase.RECORDING, ()) if row.entry else ()
    return [(row.recordings, side, time) for side, time in enumerate(span)]
