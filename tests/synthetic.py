"""Small recordings whose right answers are known."""

import numpy as np
import pandas as pd

from doae import Recording

RATE = 50.0
CHANNELS = ["x", "y", "z"]
STYLES = {"01A": (0.2, 0.5), "walking": (1.0, 2.0), "running": (2.0, 5.0)}  # Amplitude, Hz.
QUICK = "--set quick=true"  # With no network, a fit is ten times as quick.
SMALL_PAPER = {"method": "paper", "hidden": (16, 12), "order": 3, "upper_order": 2}
SMALL_PAPER |= {"rounds": 2, "epochs": 8, "warm_up": 3, "learning_rate": 0.01}


def activity(seed, styles=None, run=200):
    """Runs of oscillation whose size and speed depend on the label."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(styles or rng.permutation(2 * list(STYLES)), run).astype(object)
    amplitude, speed = np.array([STYLES.get(label, (3.0, 13.0)) for label in labels]).T
    phase = 2 * np.pi * np.cumsum(speed) / RATE
    waves = np.column_stack([np.sin(phase), np.cos(phase), 1 + 0.5 * np.sin(2 * phase)])
    values = amplitude[:, None] * waves + 0.1 * rng.standard_normal(waves.shape)
    return Recording(values, CHANNELS, RATE, labels, subject=f"s{seed}", name=f"r{seed}.csv")


def with_channels(recording, **columns):
    return recording.replace(
        values=np.column_stack([recording.values, *columns.values()]),
        channels=[*recording.channels, *columns],
    )


def write_folder(folder, recordings, labelled=True):
    folder.mkdir(exist_ok=True)
    for recording in recordings:
        table = pd.DataFrame(recording.values.round(5), columns=recording.channels)
        table.insert(0, "time", recording.times)
        if labelled:
            table = table.assign(label=recording.labels, subject=recording.subject)
        table.to_csv(folder / recording.name, index=False)
    return folder


def pump(seed, frames=3000):
    """A pump under a changing load, at 1 Hz. Its leak gauge never moves."""
    rng = np.random.default_rng(seed)
    load = 1 + 0.3 * np.sin(np.arange(frames) / 23 + seed) + 0.2 * np.sin(np.arange(frames) / 7.3)
    clean = {"flow": 40 * load, "pressure": 1000 + 9 * load**2, "current": 3 * load, "speed": load}
    table = pd.DataFrame(
        {k: x + 0.03 * x.std() * rng.standard_normal(frames) for k, x in clean.items()}
    )
    table = table.assign(hiss=rng.standard_normal(frames), leak=0.0)
    return Recording(table, rate=1, name=f"pump{seed}.csv")
