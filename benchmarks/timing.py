"""Timing and printing, as every benchmark does them."""

import time

import numpy as np


def median_seconds(jobs, turns=5):
    """The median time of each job, with the jobs taking turns."""
    seconds = {name: [] for name in jobs}
    for _ in range(turns):
        for name, job in jobs.items():
            time.sleep(0.2)  # The last job's idle threads spin for a while.
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return {name: float(np.median(times)) for name, times in seconds.items()}


def print_table(title, rows):
    """Print dictionaries as a Markdown table."""
    print(f"\n{title}\n")
    print("|", " | ".join(rows[0]), "|")
    print("|" + "---|" * len(rows[0]))
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row.values())
        print("|", " | ".join(cells), "|", flush=True)
