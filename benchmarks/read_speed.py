"""Reading a large CSV file, and a folder of short ones, beside pandas, in one run."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from shapes import write_shape
from timing import median_seconds, print_table

import doae

# Channels, bytes a row, and whether time is written as dates.
LAYOUTS = {"45 channels, seconds": (45, 350, False), "6 channels, dates": (6, 80, True)}


def write(path, gigabytes, width, row_bytes, dated):
    count = int(gigabytes * 1e9 / row_bytes)
    rng, ticks = np.random.default_rng(0), np.arange(count)
    columns = {
        "time": np.datetime64("2024-05-01") + ticks * np.timedelta64(20, "ms")
        if dated
        else ticks / 50
    }
    columns |= {f"c{at}": rng.standard_normal(count).round(4) for at in range(width)}
    columns["label"] = np.array(["walk", "sit", ""])[ticks // 500 % 3]
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def measure(layout, gigabytes):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        write(path, gigabytes, *LAYOUTS[layout])
        engines = {name: partial(pd.read_csv, path, engine=name) for name in ("pyarrow", "c")}
        seconds = median_seconds({"doae": partial(doae.read, path)} | engines, turns=3)
        ratio = seconds["doae"] / min(seconds[name] for name in engines)
        size = f"{path.stat().st_size / 1e9:.2f}"
    return {"File": layout, "GB": size} | seconds | {"Ratio": f"{ratio:.2f}"}


def measure_short_files():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "data")
        write_shape(folder, "5,000 short")
        jobs = {
            "doae": partial(doae.read, folder),
            "pandas": lambda: [pd.read_csv(file) for file in folder.iterdir()],
        }
        seconds = median_seconds(jobs, turns=3)
    return seconds | {"Ratio": f"{seconds['doae'] / seconds['pandas']:.2f}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=0.25)
    parser.add_argument("--only", choices=["large", "short"])
    options = parser.parse_args()
    if options.only != "short":
        print_table("Seconds", [measure(layout, options.gigabytes) for layout in LAYOUTS])
    if options.only != "large":
        print_table("Seconds for 5,000 short files", [measure_short_files()])
