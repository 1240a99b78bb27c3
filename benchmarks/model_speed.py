"""The default model's speed beside MiniRocket's, and its cost on large data."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from default_model import fit
from peers import WindowPeer, minirocket
from timing import median_seconds

LARGE_FIT = """
import re, sys, time, numpy as np, doae
rng, length = np.random.default_rng(0), 10_000
labels = np.arange(length) // 500 % 5
loudness = rng.uniform(0.5, 2, (5, 45)).astype("f4")[labels]
recordings = [
    doae.Recording(loudness * rng.standard_normal((length, 45), "f4"), labels=labels)
    for _ in range(int(sys.argv[1]) // length)
]
model, start = doae.FrameClassifier(random_state=0), time.perf_counter()
model.fit(recordings)
middle = time.perf_counter()
model.predict(recordings)
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(middle - start, time.perf_counter() - middle, int(peak) / 1e6)
"""


def beside_minirocket(train, test, window):
    peer = WindowPeer(minirocket(quick=True), window).fit(train, few=False)
    model = fit(train)
    peer.window_scores(test[:1])  # Warm Numba up.
    seconds = median_seconds(
        {
            "fit": lambda: fit(train),
            "peer fit": lambda: peer.fit(train, few=False),
            "label": lambda: model.predict(test),
            "peer label": lambda: peer.window_scores(test),
        }
    )
    return {
        "Fit, s": seconds["fit"],
        "MiniRocket's, s": seconds["peer fit"],
        "Lead in fitting": f"{seconds['peer fit'] / seconds['fit']:.1f}x",
        "1000 frames/s": round(sum(map(len, test)) / seconds["label"] / 1e3),
        "MiniRocket's": round(sum(map(len, test)) / seconds["peer label"] / 1e3),
        "Lead in labelling": f"{seconds['peer label'] / seconds['label']:.1f}x",
    }


def command_seconds(*arguments):
    start = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("doae"), *arguments], check=True, capture_output=True
    )
    return time.perf_counter() - start


def command_line(train, test):
    """Wall time of whole commands on folders of CSV files."""
    with TemporaryDirectory() as scratch:
        folder, model = Path(scratch), Path(scratch, "model.doae")
        for name, recordings in (("train", train), ("test", test)):
            (folder / name).mkdir()
            for r in recordings:
                table = pd.DataFrame(r.values, columns=r.channels)
                table = table.assign(time=r.times, label=r.labels, subject=r.subject)
                table.to_csv(folder / name / f"{r.name}.csv", index=False)
        return {
            "doae inspect, s": command_seconds("inspect", folder / "train"),
            "doae fit, s": command_seconds("fit", folder / "train", "-o", model),
            "doae predict, s": command_seconds(
                "predict", model, folder / "test", "-o", folder / "out"
            ),
        }


def large_fit(frames):
    """In a process of its own, so that the peak memory is its own."""
    printed = subprocess.check_output([sys.executable, "-c", LARGE_FIT, str(frames)], text=True)
    figures = map(float, printed.split())
    return {"Frames": f"{frames:,}"} | dict(
        zip(("Fit, s", "Label, s", "Peak GB"), figures, strict=True)
    )
