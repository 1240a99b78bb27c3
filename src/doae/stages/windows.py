"""Running stages over recordings of any size, a bounded window at a time, on any workers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from doae.parallel import batches, on_workers
from doae.recordings.chunks import Chunk, chunks
from doae.recordings.intake import Grid, Intake
from doae.recordings.recording import Recording
from doae.recordings.resample import RESAMPLING_ROWS
from doae.stages.base import Stage
from doae.stages.batch import run, total_reach

WINDOW_FRAMES, WINDOW_VALUES = 2**18, 2**23
WINDOWS_A_TASK = 4

Result = TypeVar("Result")


class WindowResult(NamedTuple):
    """What the stages make of some frames of a recording."""

    recording: Recording
    """Just those frames."""
    number: int
    start: int
    """The whole recording's position, and where they lie in it."""
    rows: np.ndarray
    of_frame: np.ndarray
    """Each frame's position in `rows`."""

    def by_frame(self, width: int | None = None) -> np.ndarray:
        return self.rows[self.of_frame, :width]


class Window(NamedTuple):
    """Whole segments, or else part of one with its context and its grid."""

    number: int
    recording: Recording
    chunk: Chunk
    grid: Grid | None


def apply_in_windows(
    intake: Intake,
    stages: Sequence[Stage],
    recordings: Sequence[Recording],
    finish: Callable[[WindowResult], Result],
    width: int = 1,
) -> Iterator[Iterator[Result]]:
    """For each recording, what `finish` makes of each window: about `width` numbers a frame."""
    widest = max([width, *(len(recording.channels) for recording in recordings)])
    size = min(WINDOW_FRAMES, WINDOW_VALUES // widest)
    windows = [
        Window(number, recording, chunk, grid)
        for number, recording in enumerate(recordings)
        for chunk, grid in _plan(intake, stages, recording, size)
    ]
    sizes = [x.chunk.own.stop - x.chunk.own.start for x in windows]
    tasks = _Cuts(batches(windows, sizes, WINDOWS_A_TASK * size))
    results = on_workers(partial(_run_task, intake, stages, finish), tasks, "Running the model")
    for _, own in groupby(chain.from_iterable(results), itemgetter(0)):
        yield map(itemgetter(1), own)


def in_parts(recording: Recording) -> Iterator[tuple[slice, Recording]]:
    """Its frames a bounded stretch at a time, in memory, and where each stretch lies."""
    for own, _ in chunks(len(recording), WINDOW_FRAMES):
        yield own, _cut(recording, own).loaded()


class _Cuts(Sequence):
    """Tasks whose recordings are cut to their windows as each is due, to spare memory."""

    def __init__(self, tasks: Sequence[Sequence[Window]]) -> None:
        self.tasks = tasks

    def __len__(self) -> int:
        return len(self.tasks)

    def __getitem__(self, at: int) -> list[Window]:  # type: ignore
        return [x._replace(recording=_cut(x.recording, x.chunk.seen)) for x in self.tasks[at]]


def _plan(
    intake: Intake, stages: Sequence[Stage], recording: Recording, size: int
) -> Iterator[tuple[Chunk, Grid | None]]:
    back, ahead, stride = total_reach(stages)
    start = 0
    for span in recording.segments:
        length = span.stop - span.start
        # An angle's count of turns rests on all the frames before it.
        is_long = length > size and not intake.angle_centres
        if span.start > start and (is_long or span.stop - start > size):
            yield Chunk(*[slice(start, span.start)] * 2), None
            start = span.start
        if not is_long:
            continue
        first, last = recording.times_at(np.array([span.start, span.stop - 1]))
        origin = intake.origin(first, last, length) if intake.rate and recording.rate else None
        context = np.array([back, ahead]) + stride * bool(intake.ground)
        if origin is not None:
            # Twice what is needed on average, since frames may crowd together.
            frames_a_row = max(length / ((last - first) * (intake.rate or 1) + 1), 1)
            context = np.ceil(2 * frames_a_row * (context + stride + RESAMPLING_ROWS)).astype(int)
        step = stride * -(-max(size, 2 * context.sum()) // stride)
        for chunk in chunks(length, step, *context):
            own, seen = (slice(span.start + x.start, span.start + x.stop) for x in chunk)
            yield Chunk(own, seen), Grid(origin, stride)
        start = span.stop
    if start < len(recording):
        yield Chunk(*[slice(start, len(recording))] * 2), None


def _run_task(
    intake: Intake,
    stages: Sequence[Stage],
    finish: Callable[[WindowResult], Result],
    windows: Sequence[Window],
) -> list[tuple[int, Result]]:
    stride, recordings = total_reach(stages).stride, [x.recording.loaded() for x in windows]
    prepared = [intake.segments(r, x.grid) for r, x in zip(recordings, windows, strict=True)]
    outputs, results = iter(run(stages, [x.values for x in chain.from_iterable(prepared)])), []
    for (number, _, chunk, _), recording, segments in zip(
        windows, recordings, prepared, strict=True
    ):
        rows = [next(outputs) for _ in segments]
        firsts = np.cumsum([0, *map(len, rows)])
        places = [x.rows // stride + first for x, first in zip(segments, firsts, strict=False)]
        own = np.concatenate(places)[chunk.inner]
        output = WindowResult(
            _cut(recording, chunk.inner), number, chunk.own.start, np.concatenate(rows), own
        )
        results.append((number, finish(output)))
    return results


def _cut(recording: Recording, frames: slice) -> Recording:
    is_whole = frames.stop - frames.start == len(recording)
    return recording if is_whole else recording.cut(frames.start, frames.stop)
