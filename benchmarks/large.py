"""Whole commands on more data than fits under a cap on memory: wall time and peak memory."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv
from shapes import RATE, signals
from timing import print_table, run_command

FILE_FRAMES, WIDTH = 10**6, 25
CAP = 4 * 10**9  # Bytes.


def write(folder, frames, layout):
    """Three of the million-frame parts have their first 20,000 frames labelled."""
    folder.mkdir()
    rows, count = ["file,label,start,end"], frames // FILE_FRAMES
    for part in range(count):
        values, labels = signals(FILE_FRAMES, WIDTH, part)
        first = part * FILE_FRAMES * (layout == "one-csv")
        name = "all.csv" if layout == "one-csv" else f"{part}.npy"
        if layout == "one-csv":
            columns = {f"c{at}": x.astype(float).round(2) for at, x in enumerate(values.T)}
            table = pa.table({"time": np.arange(first, first + FILE_FRAMES) / RATE} | columns)
            with (folder / name).open("ab") as file:
                csv.write_csv(table, file, csv.WriteOptions(include_header=not part))
        else:
            np.save(folder / name, values)
        for at in range(0, 20_000, 500) if part in (0, count // 2, count - 1) else ():
            rows.append(f"{name},{labels[at]},{(first + at) / RATE},{(first + at + 500) / RATE}")
    (folder / "labels.csv").write_text("\n".join(rows))


def measure(frames, layout):
    with TemporaryDirectory() as scratch:
        data, model = Path(scratch, "data"), Path(scratch, "model.doae")
        write(data, frames, layout)
        size = sum(file.stat().st_size for file in data.iterdir())
        row = {"Files": layout, "Frames": f"{frames:,}", "GB": size / 1e9}
        for name, *arguments in (
            ("fit", data, "-o", model),
            ("predict", model, data, "-o", Path(scratch, "out.csv")),
            ("suggest", model, data),
            ("states", data, "-o", model),
        ):
            seconds, peak = run_command(name, *arguments, "--rate", RATE, cap=CAP)
            row[name] = f"{seconds:.0f} s, {peak:.1f} GB"
            print(layout, frames, name, row[name], file=sys.stderr)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--layouts", nargs="+", default=["npy", "one-csv"])
    options = parser.parse_args()
    rows = [measure(n * 10**6, x) for x in options.layouts for n in options.millions]
    print_table(f"{WIDTH} channels", rows)
