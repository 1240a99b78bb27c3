"""Running a list of stages over segments in memory, in chunks, on every core."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from doae.parallel import in_threads
from doae.recordings.chunks import Chunk, chunks
from doae.recordings.pieces import Piece
from doae.stages.stage import Stage, ceil_div, through, total_reach

# A chunk is long enough for its context to cost little, and short enough to bound memory.
CHUNK_FRAMES = 2**14  # At least this many frames,
CHUNK_ROWS = 2**12  # and at least this many output rows,
MAX_CHUNK_FRAMES = 2**17  # unless that would take more frames than this.
# Just under the largest block from which glibc's allocator learns what to keep, 32 MB.
KEPT_BYTES = 30 * 2**20


def chunk_frames(stride: int) -> int:
    frames = min(max(CHUNK_ROWS * stride, CHUNK_FRAMES), MAX_CHUNK_FRAMES)
    return stride * ceil_div(frames, stride)


def run(stages: Sequence[Stage], segments: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The last stage's rows for each segment."""
    back, ahead, stride = total_reach(stages)
    size = chunk_frames(stride)
    _keep_freed_memory()

    def run_chunk(task: tuple[np.ndarray, Chunk]) -> np.ndarray:
        segment, chunk = task
        rows = through(stages, segment[chunk.seen])
        return rows[chunk.inner.start // stride : ceil_div(chunk.inner.stop, stride)]

    plans = [
        [(segment, chunk) for chunk in chunks(len(segment), size, back, ahead)]
        for segment in segments
    ]
    # Results are taken off the end of a list, so that each is freed once it has been joined.
    results = in_threads(run_chunk, [task for plan in plans for task in plan])[::-1]
    return [np.concatenate([results.pop() for _ in plan]) for plan in plans]


@cache
def _keep_freed_memory() -> None:
    """Spare each chunk the page faults of getting its arrays anew from the system.

    glibc gives freed memory straight back until it has seen a large block freed (see the dynamic
    mmap threshold in mallopt(3)). The block is never touched, so elsewhere this costs nothing.
    """
    np.empty(KEPT_BYTES, np.uint8)


def advance(stages: Sequence[Stage], pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces after `stages`, with labels to match."""
    stride = total_reach(stages).stride
    outputs = run(stages, [piece.values for piece in pieces])
    return [piece.in_blocks(rows, stride) for piece, rows in zip(pieces, outputs, strict=True)]
