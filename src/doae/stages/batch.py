"""Running a list of stages over segments of any length."""

from collections.abc import Sequence

import numpy as np

from doae.parallel import in_threads
from doae.recordings.chunks import Chunk, Piece, chunks
from doae.stages.base import Reach, Stage, through

CHUNK_FRAMES, CHUNK_ROWS = 2**14, 2**10


def total_reach(stages: Sequence[Stage]) -> Reach:
    """The reach of `stages` run in turn, in frames, rounded up to whole output rows."""
    back, ahead, stride = _exact_reach(stages)
    return Reach(back + -back % stride, ahead + -ahead % stride, stride)


def delay_frames(stages: Sequence[Stage]) -> int:
    """The most frames that must follow one before its output is known."""
    _, ahead, stride = _exact_reach(stages)
    return ahead + stride - 1


def _exact_reach(stages: Sequence[Stage]) -> Reach:
    back, ahead, stride = 0, 0, 1
    for stage in stages:
        back += stage.reach.back * stride
        ahead += stage.reach.ahead * stride
        stride *= stage.reach.stride
    return Reach(back, ahead, stride)


def chunk_frames(stride: int) -> int:
    return stride * max(CHUNK_ROWS, CHUNK_FRAMES // stride)


def run(stages: Sequence[Stage], segments: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The last stage's rows for each segment, computed in chunks on every core."""
    back, ahead, stride = total_reach(stages)
    size = chunk_frames(stride)

    def run_chunk(task: tuple[np.ndarray, Chunk]) -> np.ndarray:
        segment, (own, seen) = task
        rows = through(stages, segment[seen])
        return rows[(own.start - seen.start) // stride : -((seen.start - own.stop) // stride)]

    plans = [[(s, chunk) for chunk in chunks(len(s), size, back, ahead)] for s in segments]
    results = in_threads(run_chunk, [task for plan in plans for task in plan])[::-1]
    return [np.concatenate([results.pop() for _ in plan]) for plan in plans]


def advance(stages: Sequence[Stage], pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces after `stages`, with labels to match."""
    stride = total_reach(stages).stride
    outputs = run(stages, [piece.values for piece in pieces])
    return [piece.in_blocks(rows, stride) for piece, rows in zip(pieces, outputs, strict=True)]
