"""Small files that several tests of reading share."""

import numpy as np
import pandas as pd

import doae

CLEAN = "time,x,y,label\n0.0,1.5,-2,café\n0.5,2.25,,café\n1.0,3,4.5,\n1.5,4,5,None\n"
TABLE = pd.DataFrame(
    {
        "time": pd.date_range("2024-05-01 08:00", periods=4, freq="500ms"),
        "x": [1.5, np.nan, 3, 4],
        "label": [1, 1, 2, 2],
    }
)
SKELETON = ":root\n order TX TY TZ RX RY RZ\n:bonedata\n begin\n name shin\n dof rx\n end\n"


def with_times(times, name="time"):
    rows = [line.split(",", 1)[1] for line in CLEAN.splitlines()]
    return "".join(f"{time},{row}\n" for time, row in zip([name, *times], rows, strict=True))


def read_text(folder, text, encoding="utf-8", **options):
    (folder / "a.csv").write_bytes(text.encode(encoding))
    return doae.read(folder, **options)[0]


def written(path, text):
    path.write_text(text)
    return path


def write_trial(folder, name, first_heading):
    """A second of walking at 5 units a second, while turning 24° through ±180°."""
    (folder / "01.asf").write_text(SKELETON)
    headings = (first_heading + np.arange(121) / 5 + 180) % 360 - 180
    frames = (
        f"{n + 1}\nroot {n / 40} 9 {n / 30} 0 {h} 0\nshin 20\n" for n, h in enumerate(headings)
    )
    (folder / name).write_text("# note\n:FULLY-SPECIFIED\n:DEGREES\n" + "".join(frames))


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n).round(3)


def read_table(folder, columns, **options):
    """The one recording in a CSV file of these columns."""
    pd.DataFrame(columns).to_csv(folder / "a.csv", index=False)
    [recording] = doae.read(folder / "a.csv", **options)
    return recording


def first_and_last(recording):
    return recording.stamps(recording.times[[0, -1]]).tolist()
