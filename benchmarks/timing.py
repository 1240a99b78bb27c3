"""Timing and printing, as every benchmark does them."""

import subprocess
import sys
import time

import jax
import numpy as np

SQUARE = 4096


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


def run_command(*arguments, stdin=None, cap=None):
    """The wall time of a doae command, and its peak resident memory in GB.

    Linux refuses it more than `cap` bytes of its own, whether or not it touches them.
    """
    script = (
        "import atexit, re, sys; from doae.cli.main import main\n"
        "status = lambda: open('/proc/self/status').read()\n"
        "atexit.register(lambda: print(re.search(r'VmHWM:(.*)kB', status())[1], file=sys.stderr))\n"
        "main()"
    )
    if cap:
        script = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, {cap, cap})\n{script}"
    start, command = time.perf_counter(), [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert not done.returncode, done.stderr.decode()
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e9


def matrix_rate():
    """The best float32 rate of NumPy or JAX on large square matrices, in GFLOP/s."""
    square = np.random.default_rng(0).standard_normal((SQUARE, SQUARE), dtype=np.float32)
    on_device = jax.device_put(square)
    products = {
        "NumPy": lambda: square @ square,
        "JAX": lambda: (on_device @ on_device).block_until_ready(),
    }
    return 2 * SQUARE**3 / min(median_seconds(products).values()) / 1e9


def print_table(title, rows):
    """Print dictionaries as a Markdown table."""
    print(f"\n{title}\n")
    print("|", " | ".join(rows[0]), "|")
    print("|" + "---|" * len(rows[0]))
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row.values())
        print("|", " | ".join(cells), "|", flush=True)
