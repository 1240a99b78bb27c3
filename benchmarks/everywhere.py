"""Every command and public method, on data of several shapes, beside the floor of reading it."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import pandas as pd
from shapes import RATE, SHAPES, signals, write_shape
from threadpoolctl import threadpool_limits
from timing import print_table, run_command

import doae

READ_ALL = (
    "import pandas, pathlib, sys; [*map(pandas.read_csv, pathlib.Path(sys.argv[1]).iterdir())]"
)
# The whole form of the graph holds all of a recording's features at once.
LONGEST_FOR_ONNX = 10**6


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def as_cell(time):
    return f"{time:.2f}" if time < 1 else f"{time:.1f}"


def commands(folder, scratch):
    """Each in a new process, once."""
    model, out = scratch / "model.doae", scratch / "out.csv"
    states = scratch / "states.doae"
    # Each command with any options that tell it apart, and then its other arguments.
    lines = {
        "inspect": [folder],
        "states": [folder, "-o", states],
        "name": [states, folder, "0=rest", "-o", scratch / "labels.csv"],
        "fit": [folder, "-o", model],
        "fit --no-hold-out --no-report": [folder, "-o", model],
        "evaluate --folds 3": [folder, "--no-report"],
        "evaluate --model": [model, folder, "--no-report"],
        "search --trials 2 --folds 2": [folder, "-o", scratch / "settings.json"],
        "predict": [model, folder, "-o", out],
        "predict --summary 1m": [model, folder, "-o", out],
        "embed": [model, folder, "-o", out],
        "score": [model, folder, "-o", out, "--no-report"],
        "impute": [model, folder, "-o", scratch / "filled"],
        "suggest": [model, folder],
        "signals": [model],
        "export": [model, "-o", scratch / "model.onnx"],
    }
    floor = seconds(lambda: subprocess.run([sys.executable, "-c", READ_ALL, folder], check=True))
    found = {"Floor: Python reads with pandas": floor}
    found |= {f"`{name}`": run_command(*name.split(), *rest)[0] for name, rest in lines.items()}
    for name in ("stream", "stream --score"):
        with (folder / "0.csv").open() as file:
            found[f"`{name}`, one file"] = run_command(*name.split(), model, stdin=file)[0]
    return found


def methods(folder, scratch):
    """In this process, after one call on a ten-second recording."""
    model, encoder = doae.FrameClassifier(random_state=0), doae.SignalEncoder(random_state=0)
    found = {"Floor: `pandas.read_csv`": seconds(lambda: [*map(pd.read_csv, folder.iterdir())])}
    data = []
    found["`read`"] = seconds(lambda: data.extend(doae.read(folder)))
    found["`FrameClassifier.fit`"] = seconds(lambda: model.fit(data))
    found["`predict`"] = seconds(lambda: model.predict(data))
    found["`summarise`"] = seconds(lambda: doae.summarise(model, data, "1m"))
    found["`export`"] = seconds(lambda: doae.export(model, scratch / "model.onnx"))
    if max(map(len, data)) <= LONGEST_FOR_ONNX:
        session = onnxruntime.InferenceSession(scratch / "model.onnx")
        arrays = [{"frames": recording.values.astype("f4")} for recording in data]
        found["Labels by onnxruntime"] = seconds(lambda: [session.run(None, x) for x in arrays])
    found["`StateFinder.fit`"] = seconds(lambda: doae.StateFinder(random_state=0).fit(data))
    found["`SignalEncoder.fit`"] = seconds(lambda: encoder.fit(data))
    for name in ("transform", "impute", "anomaly_score"):
        found[f"`{name}`"] = seconds(lambda name=name: getattr(encoder, name)(data))
    found["`suggest`"] = seconds(lambda: doae.suggest(model, data))
    found["`write_report`"] = seconds(lambda: doae.write_report(model, data, scratch / "a.html"))
    found["`save` and `load`"] = seconds(
        lambda: (model.save(scratch / "a"), doae.load(scratch / "a"))
    )
    return found


def live(scratch):
    """Times real time, for 45 channels at 50 Hz, on one core."""
    values, labels = signals(60_000, 45, 0)
    recording, rows = doae.Recording(values, rate=RATE, labels=labels), []
    pd.DataFrame(values).round(4).assign(time=recording.times).to_csv(
        scratch / "a.csv", index=False
    )
    for delay in (None, 0):
        model = doae.FrameClassifier(max_delay=delay, random_state=0).fit(recording)
        model.save(scratch / "model.doae")
        found = {}
        for size in (1, RATE, 100 * RATE):
            stream, parts = model.stream(), np.split(values, len(values) // size)
            with threadpool_limits(1):
                found[f"`feed`, {size:,} at a time"] = seconds(lambda: [*map(stream.feed, parts)])  # noqa: B023
        with (scratch / "a.csv").open() as file:
            found["`doae stream`"] = run_command("stream", scratch / "model.doae", stdin=file)[0]
        speeds = {name: f"{recording.duration / x:,.0f}x" for name, x in found.items()}
        rows.append({"Delay, s": model.delay_} | speeds)
    print_table("Live, in times real time", rows)


if __name__ == "__main__":
    tables = {"commands": commands, "methods": methods}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*tables, "live"], default=[*tables, "live"])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    options = parser.parse_args()
    for table in options.only:
        columns = {}
        # The first turn warms up, and is then replaced.
        for shape in ["10 s"] * (table != "commands") + [*options.shapes] * (table != "live"):
            with TemporaryDirectory() as name:
                write_shape(Path(name, "data"), shape)
                if table == "live":
                    live(Path(name))
                else:
                    columns[shape] = tables[table](Path(name, "data"), Path(name))
        if columns:
            cells = pd.DataFrame(columns).map(as_cell, na_action="ignore").fillna("")
            print_table(f"{table}, seconds", cells.reset_index(names="").to_dict("records"))
