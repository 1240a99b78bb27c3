"""Running a list of stages over segments of any length."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from doae.network.stages import Reach, Stage, through
from doae.recordings.chunks import Chunk, Piece, chunks

CHUNK_FRAMES, CHUNK_ROWS = 2**14, 2**10

Task = TypeVar("Task")
Result = TypeVar("Result")


def total_reach(stages: Sequence[Stage]) -> Reach:
    """The reach of `stages` run in turn, in frames, rounded up to whole output rows."""
    back, ahead, stride = 0, 0, 1
    for stage in stages:
        back += stage.reach.back * stride
        ahead += stage.reach.ahead * stride
        stride *= stage.reach.stride
    return Reach(back + -back % stride, ahead + -ahead % stride, stride)


def run(stages: Sequence[Stage], segments: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The last stage's rows for each segment, computed in chunks on every core."""
    back, ahead, stride = total_reach(stages)
    size = stride * max(CHUNK_ROWS, CHUNK_FRAMES // stride)

    def run_chunk(task: tuple[np.ndarray, Chunk]) -> np.ndarray:
        segment, (own, seen) = task
        rows = through(stages, segment[seen])
        return rows[(own.start - seen.start) // stride : -((seen.start - own.stop) // stride)]

    plans = [[(s, chunk) for chunk in chunks(len(s), size, back, ahead)] for s in segments]
    results = in_parallel(run_chunk, [task for plan in plans for task in plan])[::-1]
    return [np.concatenate([results.pop() for _ in plan]) for plan in plans]


def advance(stages: Sequence[Stage], pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces after `stages`, with labels to match."""
    stride = total_reach(stages).stride
    outputs = run(stages, [piece.values for piece in pieces])
    return [piece.in_blocks(rows, stride) for piece, rows in zip(pieces, outputs, strict=True)]


def in_parallel(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Map over threads, each with one BLAS thread, since the products here are small."""
    with _blas().limit(limits=1):
        if len(tasks) < 2:
            return [work(task) for task in tasks]
        # More threads than this mostly wait for the interpreter lock.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return list(pool.map(work, tasks))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
