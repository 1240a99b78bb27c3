"""What the page asks to change. Each returns the frames that it changed, once that is on disk."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Literal

from pydantic import BaseModel, PositiveFloat

from doae.errors import DoaeError
from doae.labeller.edits import Stroke, outside
from doae.labeller.labels import Strokes
from doae.labeller.workspace import Workspace
from doae.recordings.excerpts import Place
from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import ACCEPTED, DRAWN, ERASE, SKIP, STATE, as_answer
from doae.recordings.recording import Recording


class Span(BaseModel, allow_inf_nan=False):
    start: float
    end: float


def label(
    space: Workspace,
    recording: int,
    start: float,
    end: float,
    label: str,
    origin: Literal["drawn", "suggested", "random", "accepted"] = "drawn",
    replaces: Span | None = None,
) -> Place:
    """Paint over whatever is there. A label that it `replaces` is erased in the same step."""
    name = as_answer(label) or space.labels.class_name(label)
    where = space.place(recording, start, end)
    old = replaces and space.place(recording, replaces.start, replaces.end)

    def plan(current: Recording) -> list[Stroke]:
        stroke = Stroke(where.start, where.stop, name, origin)
        erased = []
        if old:
            # Whatever has taken its place meanwhile, as from another tab, is not the one to move.
            spans = _spans_of(current, old, [name])
            erased = [Stroke(*part, ERASE) for span in spans for part in outside(*span, [stroke])]
            stated = current.origins.cut(old.start, old.stop).values[0]
            stroke = stroke._replace(origin=stated or DRAWN)
        if name == SKIP:
            return [*erased, *_filling(current, where, SKIP, origin, over=[None])]
        return [*erased, stroke]

    _paint(space, where, plan)
    return where


def erase(space: Workspace, recording: int, start: float, end: float) -> Place:
    where = space.place(recording, start, end)
    _paint(space, where, lambda _: [Stroke(where.start, where.stop, ERASE)])
    return where


def accept(space: Workspace, recording: int, start: float, end: float, label: str) -> Place:
    """Make labels of a predicted bout, wherever it has none."""
    if label not in space.labels.classes and label != space.plan.background:
        raise DoaeError(f'"{label}" is no longer a class. Wait for the new predictions.')
    where = space.place(recording, start, end)
    _paint(space, where, lambda current: _filling(current, where, label, ACCEPTED))
    return where


def name_state(space: Workspace, state: int, label: str) -> Place:
    """Label a state's typical stretches, wherever they have no label."""
    summaries = space.learning.state_summaries
    if not 0 <= state < len(summaries):
        raise DoaeError(f"There is no state {state}.")
    name = space.labels.class_name(label)
    places = [
        space.place(x["recording"], x["start"], x["end"]) for x in summaries[state]["typical"]
    ]

    def plan(recordings: Sequence[Recording]) -> Strokes:
        strokes = defaultdict(list)
        for place in places:
            strokes[place.number] += _filling(recordings[place.number], place, name, STATE)
        if not any(strokes.values()):
            raise DoaeError("This state's typical stretches have labels already.")
        return strokes

    space.labels.paint(next(iter(places), None), plan)
    return places[0]


def undo(space: Workspace) -> Place | None:
    return space.labels.undo()


def redo(space: Workspace) -> Place | None:
    return space.labels.redo()


def add_class(space: Workspace, name: str) -> None:
    space.labels.add_class(name)


def rename(space: Workspace, old: str, new: str) -> None:
    space.labels.rename(old, new)


def remove_class(space: Workspace, name: str) -> None:
    space.labels.remove_class(name)


def set_video_offset(
    space: Workspace, recording: int, offset: float, rate: PositiveFloat | None = None
) -> None:
    name = str(space.traces(recording).recording.name)
    file = space.labels.file
    with file.locked(), file.changing_preferences() as preferences:
        preferences.video_offsets[name] = offset
        if rate:
            preferences.video_rates[name] = rate


def _paint(space: Workspace, where: Place, plan: Callable[[Recording], list[Stroke]]) -> None:
    number = where.number
    space.labels.paint(where, lambda recordings: {number: plan(recordings[number])})


def _filling(
    recording: Recording,
    where: Place,
    label: str,
    origin: str,
    over: Collection[str | None] = (None, SKIP),
) -> list[Stroke]:
    """Strokes for those of the frames that nobody has yet labelled."""
    return [Stroke(*span, label, origin) for span in _spans_of(recording, where, over)]


def _spans_of(
    recording: Recording, where: Place, wanted: Collection[str | None]
) -> list[tuple[int, int]]:
    """The parts of these frames whose label or answer is one of those wanted."""
    labels = labels_and_answers(recording).cut(where.start, where.stop)
    return [
        (where.start + start, where.start + stop)
        for start, stop, label in zip(*(column.tolist() for column in labels), strict=True)
        if label in wanted
    ]
