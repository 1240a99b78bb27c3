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
from doae.stages.batch import run
from doae.stages.stage import Stage, ceil_div, total_reach

# A window bounds the memory in use, however long or wide the recording.
WINDOW_FRAMES = 2**18  # At most this many frames,
WINDOW_VALUES = 2**23  # and at most this many numbers.
# A worker takes several windows at once, so that sending it the model costs little.
WINDOWS_A_TASK = 4

Result = TypeVar("Result")


class WindowResult(NamedTuple):
    """What the stages make of some frames of a recording."""

    recording: Recording
    """Just those frames."""
    number: int
    """The whole recording's position among those given."""
    start: int
    """Where the frames start in the whole recording."""
    rows: np.ndarray
    """The last stage's output."""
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
    sizes = [window.chunk.own.stop - window.chunk.own.start for window in windows]
    tasks = _CutOnDemand(batches(windows, sizes, WINDOWS_A_TASK * size))
    results = on_workers(partial(_run_task, intake, stages, finish), tasks, "Running the model")
    for _, own in groupby(chain.from_iterable(results), itemgetter(0)):
        yield map(itemgetter(1), own)


class _CutOnDemand(Sequence):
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
    """Windows of about `size` frames: short segments are grouped, and long ones are cut up."""
    start = 0
    for segment in recording.segments:
        # Angles are never cut up, since their count of turns rests on all the frames before.
        is_long = segment.stop - segment.start > size and not intake.angle_centres
        if segment.start > start and (is_long or segment.stop - start > size):
            yield _whole_segments(start, segment.start)
            start = segment.start
        if is_long:
            yield from _parts_of_segment(intake, stages, recording, segment, size)
            start = segment.stop
    if start < len(recording):
        yield _whole_segments(start, len(recording))


def _whole_segments(start: int, stop: int) -> tuple[Chunk, None]:
    frames = slice(start, stop)
    return Chunk(own=frames, seen=frames), None


def _parts_of_segment(
    intake: Intake, stages: Sequence[Stage], recording: Recording, segment: slice, size: int
) -> Iterator[tuple[Chunk, Grid]]:
    back, ahead, stride = total_reach(stages)
    length = segment.stop - segment.start
    context = np.array([back, ahead])
    if intake.ground:  # Speed takes one more row.
        context += stride
    origin = None
    if intake.rate and recording.rate:
        first, last = recording.times_at(np.array([segment.start, segment.stop - 1]))
        origin = intake.origin(first, last, length)
        if origin is not None:
            frames_a_row = max(length / ((last - first) * intake.rate + 1), 1)
            # Twice what is needed on average, since frames may crowd together.
            context = np.ceil(2 * frames_a_row * (context + stride + RESAMPLING_ROWS)).astype(int)
    # A window is at least twice its context, so that most of the work is not done twice.
    step = stride * ceil_div(max(size, 2 * context.sum()), stride)
    for chunk in chunks(length, step, *context):
        own, seen = (slice(segment.start + x.start, segment.start + x.stop) for x in chunk)
        yield Chunk(own, seen), Grid(origin, stride)


def _run_task(
    intake: Intake,
    stages: Sequence[Stage],
    finish: Callable[[WindowResult], Result],
    windows: Sequence[Window],
) -> list[tuple[int, Result]]:
    """For each window, its recording's number and what `finish` makes of it."""
    stride = total_reach(stages).stride
    windows = [window._replace(recording=window.recording.loaded()) for window in windows]
    prepared = [intake.segments(window.recording, window.grid) for window in windows]
    # One call for all the segments, so that short ones too are spread over the cores.
    outputs = iter(run(stages, [segment.values for segment in chain.from_iterable(prepared)]))
    results = []
    for window, segments in zip(windows, prepared, strict=True):
        rows = [next(outputs) for _ in segments]
        firsts = np.cumsum([0, *map(len, rows[:-1])])
        places = [x.rows // stride + first for x, first in zip(segments, firsts, strict=True)]
        result = WindowResult(
            recording=_cut(window.recording, window.chunk.inner),
            number=window.number,
            start=window.chunk.own.start,
            rows=np.concatenate(rows),
            of_frame=np.concatenate(places)[window.chunk.inner],
        )
        results.append((window.number, finish(result)))
    return results


def _cut(recording: Recording, frames: slice) -> Recording:
    is_whole = frames.stop - frames.start == len(recording)
    return recording if is_whole else recording.cut(frames.start, frames.stop)
