"""Spreading work over threads, and over the workers that joblib's `parallel_config` names."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from doae.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")

# More threads than this mostly wait for the interpreter lock.
MAX_THREADS = 8
# No more results than this wait for a slow consumer, for each worker.
TASKS_A_WORKER = 4

_fellow_workers: ContextVar[int] = ContextVar("workers_beside", default=0)
"""Within a worker's task, how many workers there are."""


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Map over threads, each with one BLAS thread, since the products here are small."""
    own_cores = (os.cpu_count() or 1) // (_fellow_workers.get() or 1)
    threads = min(own_cores, MAX_THREADS, len(tasks))
    with _blas().limit(limits=1):
        if threads < 2:
            return [work(task) for task in tasks]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, tasks))


def worker_count() -> int:
    # Whoever has configured joblib has imported it; others are spared the wait.
    if _fellow_workers.get() or "joblib" not in sys.modules:
        return 1
    # Within someone else's Dask task, waiting for further tasks could hold up every worker.
    with suppress(KeyError, ValueError):
        sys.modules["distributed"].get_worker()
        return 1
    return sys.modules["joblib"].effective_n_jobs(None)


def on_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], description: str
) -> Iterator[Result]:
    """Map in order, lazily. Work and tasks must pickle."""
    results = _results(work, tasks, worker_count() if len(tasks) > 1 else 1)
    for _, result in zip(track(range(len(tasks)), description), results, strict=True):
        yield result


def batches(items: Sequence[Task], sizes: Sequence[int], limit: int) -> list[Sequence[Task]]:
    """Neighbours together, up to about `limit` in size; smaller if workers would be idle.

    >>> batches("abcd", [2, 2, 9, 1], limit=4)
    ['ab', 'c', 'd']
    """
    workers = worker_count()
    if workers > 1:
        limit = min(limit, sum(sizes) // (TASKS_A_WORKER * workers) + 1)
    starts = np.cumsum(sizes) - sizes
    batch_numbers = starts // limit
    edges = [*np.flatnonzero(np.diff(batch_numbers, prepend=-1)), len(items)]
    return [items[start:stop] for start, stop in pairwise(edges)]


def _results(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[Result]:
    if workers == 1:
        yield from map(work, tasks)
        return
    for start in range(0, len(tasks), TASKS_A_WORKER * workers):
        numbers = range(start, min(start + TASKS_A_WORKER * workers, len(tasks)))
        yield from _on_backend([partial(_as_worker, work, tasks[at], workers) for at in numbers])


def _on_backend(calls: Sequence[Callable[[], Any]]) -> Iterator[Any]:
    from joblib.parallel import Parallel, delayed, get_active_backend

    # Through joblib, a Dask task that killed every worker it met would be awaited for ever.
    backend, _ = get_active_backend()
    if client := getattr(backend, "client", None):
        futures = [client.submit(call, pure=False) for call in calls]
        return (future.result() for future in futures)
    options: dict[str, Any] = {"return_as": "generator", "batch_size": 1}
    return iter(Parallel(**options)(delayed(call)() for call in calls))


def _as_worker(work: Callable[[Task], Result], task: Task, workers: int) -> Result:
    token = _fellow_workers.set(workers)
    try:
        return work(task)
    finally:
        _fellow_workers.reset(token)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
