"""Harder versions of the problems: noise, dead sensors, rare events, and less to learn from."""

import numpy as np
from measures import by_recording
from protocol import runs
from scipy.ndimage import distance_transform_cdt

NOISE_KINDS = ("white", "drift", "spiky")


def noise(kind, length, rng):
    if kind == "white":
        return rng.standard_normal(length)
    if kind == "drift":
        return np.cumsum(rng.standard_normal(length)) / 30
    return rng.standard_normal(length) * np.where(rng.random(length) < 0.01, 10, 0.1)


def with_noise(recordings, rng):
    """As many noise channels as there are real ones, named by their kind."""
    kinds = np.resize(NOISE_KINDS, len(recordings[0].channels))
    names = [f"{kind} {number}" for number, kind in enumerate(kinds)]
    noisy = []
    for r in recordings:
        values = np.column_stack([r.values, *(noise(kind, len(r), rng) for kind in kinds)])
        noisy.append(r.replace(values=values.astype(np.float32), channels=[*r.channels, *names]))
    return noisy


def only_channels(recordings, names):
    kept = np.isin(recordings[0].channels, names)
    channels = np.array(recordings[0].channels)[kept]
    return [r.replace(values=r.values[:, kept], channels=channels) for r in recordings]


def with_dead_channel(recordings, name, reading=np.nan):
    dead = np.array(recordings[0].channels) == name
    return [r.replace(values=np.where(dead, reading, r.values)) for r in recordings]


def only_events(recordings, events, background=None):
    """Every frame that is not of a class in `events` gets the label `background`."""
    return [
        r.replace(labels=[label if label in events else background for label in r.labels])
        for r in recordings
    ]


def only_frames(recordings, masks):
    """Each run of a recording's mask becomes a recording, and other frames are cut out."""
    return [
        r.cut(start, stop)
        for r, mask in zip(recordings, masks, strict=True)
        for start, stop, kept in runs(mask)
        if kept
    ]


def without_class(recordings, label):
    return only_frames(recordings, [r.labels != label for r in recordings])


def with_unlabelled_share(recordings, share):
    """The labelled frames, and that share of the others which lies nearest to them."""
    unlabelled = np.concatenate([np.equal(r.labels, None) for r in recordings])
    distances = distance_transform_cdt(unlabelled)
    kept = distances <= np.quantile(np.append(distances[unlabelled], 0), share)
    return only_frames(recordings, by_recording(kept, [len(r) for r in recordings]))
