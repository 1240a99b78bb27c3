"""`doae predict` in a new process, beside a new process that only reads the files with pandas."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from everywhere import READ_ALL
from shapes import RATE, signals
from timing import median_seconds, print_table, run_command

import doae
from doae.io.text.writer import write_csv
from doae.recordings.clock import Clock, stamps

WIDTH = 12
TRAINING_FRAMES = 30_000
# Each layout's number of files, and its clock if times are written as dates.
LAYOUTS = {
    "200 files": (200, None),
    "One file": (1, None),
    "One file, with dates": (1, Clock(1.7e9)),
}
TABLES = {"Frames": [], "`--min-bout 2s`": ["--min-bout", "2s"], "`--segments`": ["--segments"]}


def write(folder, frames, n_files, clock):
    folder.mkdir()
    for number in range(n_files):
        values, _ = signals(frames // n_files, WIDTH, number)
        times = np.arange(len(values)) / RATE
        columns = {f"c{at}": x.astype(float).round(4) for at, x in enumerate(values.T)}
        write_csv([{"time": stamps(clock, times)} | columns], folder / f"{number}.csv")


def measure(model, frames, layout, tables, turns):
    with TemporaryDirectory() as scratch:
        data, out = Path(scratch, "data"), Path(scratch, "out.csv")
        write(data, frames, *LAYOUTS[layout])
        read = [sys.executable, "-c", READ_ALL, data]
        jobs = {"pandas reads": partial(subprocess.run, read, check=True)}
        for name in tables:
            jobs[name] = partial(run_command, "predict", model, data, "-o", out, *TABLES[name])
        seconds = median_seconds(jobs, turns)
    ratio = seconds["Frames"] / seconds["pandas reads"]
    return {"Layout": layout, **seconds, "Frames / reading": ratio}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=3_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--frames-only", action="store_true", help="Time no other table.")
    parser.add_argument("--quick", action="store_true", help="Use a model with no network.")
    options = parser.parse_args()
    tables = ["Frames"] if options.frames_only else list(TABLES)
    values, labels = signals(TRAINING_FRAMES, WIDTH, 0)
    training = doae.Recording(values, [f"c{at}" for at in range(WIDTH)], RATE, labels)
    with TemporaryDirectory() as folder:
        model = Path(folder, "model.doae")
        doae.FrameClassifier(quick=options.quick, random_state=0).fit([training]).save(model)
        rows = [measure(model, options.frames, x, tables, options.turns) for x in options.layouts]
    print_table(f"Seconds for {options.frames:,} frames of {WIDTH} channels", rows)
