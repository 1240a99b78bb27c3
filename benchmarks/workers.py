"""Sharing tasks among processes, each on cores of its own, within a time limit. For Linux."""

import multiprocessing
import os
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import lru_cache

import numpy as np
from protocol import DRAWS, split, with_labels
from results import add_results_option, save_result
from threadpoolctl import threadpool_limits


def add_worker_options(parser):
    add_results_option(parser)
    parser.add_argument("--draws", type=int, default=DRAWS, help="fits with few labels")
    parser.add_argument("--seeds", type=int, default=1, help="fits with all labels")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument(
        "--time-limit", type=float, default=np.inf, help="seconds after which no task is begun"
    )


def take_cores(shares):
    """JAX starts later, and counts only these cores; BLAS has started, and must be told."""
    cores = shares.get()
    os.sched_setaffinity(0, cores)
    threadpool_limits(len(cores))
    # Otherwise the first process takes most of a GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


cached_split = lru_cache(maxsize=1)(split)


def run_task(measure, task, data, deadline):
    if time.time() > deadline:
        return None
    train, test = cached_split(data, task.set, task.fold)
    return measure(task, with_labels(train, task.set, task.labels, task.draw), test)


def run_tasks(measure, tasks, options):
    """Save `measure(task, train, test)` for each task. One that fails does not stop the others."""
    deadline = time.time() + options.time_limit
    # The longest sets go first, so that the processes finish together.
    frames = {name: len(np.load(options.data / f"{name}.npz")["y"]) for name in options.sets}
    tasks = sorted(tasks, key=lambda task: frames[task.set], reverse=True)

    context = multiprocessing.get_context("spawn")
    cores = sorted(os.sched_getaffinity(0))
    jobs = min(options.jobs, len(cores))
    shares = context.SimpleQueue()
    for share in np.array_split(cores, jobs):
        shares.put(share.tolist())

    failed = 0
    late = 0
    pool = ProcessPoolExecutor(jobs, context, take_cores, (shares,))
    try:
        futures = {pool.submit(run_task, measure, t, options.data, deadline): t for t in tasks}
        for future in as_completed(futures):
            if future.exception() is not None:
                failed += 1
                print("Failed:", *futures[future], file=sys.stderr)
                traceback.print_exception(future.exception())
            elif future.result() is None:
                late += 1
            else:
                save_result(options.results, futures[future], future.result())
    finally:
        pool.shutdown(cancel_futures=True)
    if failed or late:
        sys.exit(
            f"{failed} tasks failed, and {late} were past the time limit. Run again to resume."
        )
