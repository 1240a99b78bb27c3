"""How quick the labelling page's server is: on a typical folder, a long recording, and many.

Each case starts `doae label` and uses it over HTTP as the page does, while it learns.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import urlopen

import numpy as np
import pyarrow as pa
from pyarrow import csv
from shapes import signals
from timing import print_table

RATE = 100
WIDTH = 12
PIXELS = 1400
# The runs of one class in `signals`, in frames.
RUN = 500
PART_FRAMES = 10**6
N_VIEWS = 100
N_EDITS = 10
POLL_SECONDS = 0.05


def write_recording(path, frames, seed):
    """Returns each frame's class, for its first part."""
    first_labels = None
    for first in range(0, frames, PART_FRAMES):
        length = min(PART_FRAMES, frames - first)
        values, labels = signals(length, WIDTH, seed + first)
        columns = {f"c{at}": x.astype(float).round(3) for at, x in enumerate(values.T)}
        table = pa.table({"time": np.arange(first, first + length) / RATE} | columns)
        with path.open("ab") as file:
            csv.write_csv(table, file, csv.WriteOptions(include_header=not first))
        if not first:
            first_labels = labels
    return first_labels


def write_folder(folder, n_recordings, frames, labels_each):
    """The first runs of each are labelled. Returns the classes of the first one's frames."""
    folder.mkdir()
    rows = ["file,start,end,label"]
    truths = [write_recording(folder / f"{at:04}.csv", frames, at) for at in range(n_recordings)]
    for number, truth in enumerate(truths):
        for start in range(0, labels_each * RUN, RUN):
            rows.append(f"{number:04}.csv,{start / RATE + 1},{start / RATE + 3},{truth[start]}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return truths[0]


class Page:
    def __init__(self, address):
        self.address = address

    def get(self, name, **query):
        with urlopen(f"{self.address}api/{name}?{urlencode(query, doseq=True)}") as answer:
            return json.load(answer)

    def post(self, name, **body):
        with urlopen(f"{self.address}api/{name}", json.dumps(body).encode()) as answer:
            return json.load(answer)

    def view(self, number, start, end):
        """All that the page asks for to draw some time."""
        where = {"recording": number, "start": start, "end": end, "width": PIXELS}
        self.get("signals", channel=[f"c{at}" for at in range(WIDTH)], **where)
        return self.get("rows", **where)

    def wait_for(self, condition):
        while not condition(self.get("state")):
            time.sleep(POLL_SECONDS)


@contextmanager
def started(folder):
    script = "from doae.cli.main import main; main()"
    command = [sys.executable, "-c", script, "label", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Page(server.stdout.readline().strip()), server.pid
        finally:
            server.terminate()


def seconds_of(job, *arguments, **named):
    start = time.perf_counter()
    job(*arguments, **named)
    return time.perf_counter() - start


def spread(seconds):
    """The median and the worst, in milliseconds."""
    return f"{1000 * np.median(seconds):.0f} / {1000 * max(seconds):.0f} ms"


def random_views(page, n_recordings, duration, rng):
    """From ten frames to the whole recording."""
    seconds = []
    for length in np.geomspace(10 / RATE, duration, N_VIEWS)[rng.permutation(N_VIEWS)]:
        start = rng.uniform(0, duration - length)
        seconds.append(seconds_of(page.view, rng.integers(n_recordings), start, start + length))
    return seconds


def edit_and_watch(page, start, label):
    """The seconds until an edit is saved, and until the minute around it has new predictions."""
    began = time.perf_counter()
    state = page.post("label", recording=0, start=start, end=start + 0.5, label=label)["state"]
    saved = time.perf_counter() - began
    version = state["versions"]["predictions"]
    page.wait_for(
        lambda x: x["versions"]["predictions"] > version and x["model"]["status"] == "fresh"
    )
    while page.view(0, start - 30, start + 30)["pending"]:
        time.sleep(POLL_SECONDS)
    return saved, time.perf_counter() - began


def measure(name, n_recordings, frames, labels_each):
    rng = np.random.default_rng(0)
    duration = frames / RATE
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "data")
        truth = write_folder(folder, n_recordings, frames, labels_each)
        began = time.perf_counter()
        with started(folder) as (page, pid):
            page.get("recordings")
            page.get("recording", recording=0)
            page.view(0, 0, duration)
            first_signals = time.perf_counter() - began
            while_learning = random_views(page, n_recordings, duration, rng)
            page.wait_for(lambda x: x["task"] is None and x["model"]["status"] == "fresh")
            learned = time.perf_counter() - began
            views = random_views(page, n_recordings, duration, rng)
            page.view(0, 0, 60)
            starts = rng.choice(range(0, min(len(truth), 100 * RUN), RATE // 2), N_EDITS, False)
            edits = [edit_and_watch(page, at / RATE, str(truth[at])) for at in starts]
            saved, refreshed = zip(*edits, strict=True)
            suggested = [seconds_of(page.post, "next") for _ in range(N_EDITS)]
            listed = [seconds_of(page.get, "recordings") for _ in range(N_EDITS)]
            peak = re.search(r"VmHWM:(.*)kB", Path(f"/proc/{pid}/status").read_text())[1]
    return {
        "Data": name,
        "First signals": f"{first_signals:.1f} s",
        "All learned": f"{learned:.0f} s",
        "View while learning": spread(while_learning),
        "View": spread(views),
        "Edit saved": spread(saved),
        "New predictions": spread(refreshed),
        "Next": spread(suggested),
        "List": spread(listed),
        "Peak GB": int(peak) * 1024 / 1e9,
    }


CASES = {
    "typical": ("20 recordings of 2 minutes, 60 labels", 20, 120 * RATE, 3),
    "long": ("One of 24 hours, 60 labels", 1, 24 * 3600 * RATE, 60),
    "many": ("5,000 of 10 s, 10,000 labels", 5000, 10 * RATE, 2),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    rows = [measure(*CASES[case]) for case in parser.parse_args().cases]
    print_table(f"CSV files of {WIDTH} channels at {RATE} Hz. Median / worst.", rows)
