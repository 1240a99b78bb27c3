"""Harder versions of the problems: planted noise, rare events, and a withheld activity."""

import numpy as np

from doae.recordings.runs import find_runs

NOISE_KINDS = ("white", "drift", "spiky")


def noise(kind, length, rng):
    if kind == "white":
        return rng.standard_normal(length)
    if kind == "drift":
        return np.cumsum(rng.standard_normal(length)) / 30
    return rng.standard_normal(length) * np.where(rng.random(length) < 0.01, 10, 0.1)


def with_noise(recordings, seed):
    """As many noise channels as there are real ones, named by their kind."""
    rng = np.random.default_rng(seed)
    kinds = np.resize(NOISE_KINDS, len(recordings[0].channels))
    names = [f"{kind} {number}" for number, kind in enumerate(kinds)]
    return [
        r.replace(
            values=np.column_stack([r.values, *(noise(k, len(r), rng) for k in kinds)]).astype(
                "f4"
            ),
            channels=[*r.channels, *names],
        )
        for r in recordings
    ]


def only_events(recordings):
    """hapt with only its transitions labelled."""
    return [
        r.replace(labels=[label if label and "_to_" in label else None for label in r.labels])
        for r in recordings
    ]


def without_class(recordings, label):
    """The recordings with every frame of one class cut out."""
    return [
        r.cut(start, stop)
        for r in recordings
        for start, stop, withheld in zip(*find_runs(r.labels == label), strict=True)
        if not withheld
    ]
