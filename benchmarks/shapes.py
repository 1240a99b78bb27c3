"""Made-up recordings of any shape, for timing."""

import numpy as np

from doae.io.text.writer import write_csv

RATE, RUN = 50, 500
CLASSES = np.array(["lie", "sit", "walk", "run", "jump"], dtype=object)


def signals(frames, width, seed, run=RUN):
    """Noisy waves whose size and speed change with the label."""
    rng, styles = np.random.default_rng(seed), np.random.default_rng(0)
    numbers = rng.integers(len(CLASSES), size=frames // run + 1).repeat(run)[:frames]
    sizes = styles.uniform(0.3, 2, (len(CLASSES), width)).astype("f4")
    phase = np.cumsum(0.1 + 0.1 * numbers) % (2 * np.pi)
    waves = np.sin(phase.astype("f4")[:, None] + np.arange(width, dtype="f4"))
    noise = rng.standard_normal((frames, width), "f4")
    return sizes[numbers] * waves + 0.3 * noise, CLASSES[numbers]


# Each shape's channels, and the frames in each of its recordings.
SHAPES = {
    "10 s": (12, [500]),
    "Typical": (12, [15_000] * 20),
    "10x": (12, [15_000] * 200),
    "10x, one file": (12, [3_000_000]),
    "1 channel": (1, [15_000] * 20),
    "256 channels": (256, [6000] * 10),
    "5,000 short": (12, np.random.default_rng(0).integers(20, 200, 5000).tolist()),
}


def write_shape(folder, name):
    """CSV files with a time, a label and a subject, and one value in a thousand missing."""
    folder.mkdir()
    width, lengths = SHAPES[name]
    for number, length in enumerate(lengths):
        values, labels = signals(length, width, number, run=100 if name == "10 s" else RUN)
        values[np.random.default_rng(number).random(values.shape) < 1e-3] = np.nan
        columns = {f"c{at}": x.astype(float).round(4) for at, x in enumerate(values.T)}
        extras = {"label": labels, "subject": f"s{number % 10}"}
        write_csv([{"time": np.arange(length) / RATE} | columns | extras], folder / f"{number}.csv")
