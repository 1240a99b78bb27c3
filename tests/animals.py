"""Small tracked animals whose behaviour is known, and the cameras that might have seen them."""

import numpy as np

from doae import Recording

RATE = 30.0
# Forward, to the left and up.
SHAPE = {
    "nose": (2.0, 0.0, 1.0),
    "left ear": (1.3, 0.4, 1.6),
    "right ear": (1.3, -0.4, 1.6),
    "back": (0.0, 0.0, 1.3),
    "left paw": (-0.6, 0.5, 0.0),
    "right paw": (-0.6, -0.5, 0.0),
    "tail": (-2.0, 0.0, 0.6),
}
BEHAVIOURS = ["rest", "walk", "wag"]


def positions(seed, run=100):
    """(frames, points, 3), and each frame's behaviour."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(rng.permutation(2 * BEHAVIOURS), run).astype(object)
    is_walking = labels == "walk"
    heading = rng.uniform(0, 7) + np.cumsum(is_walking * rng.normal(0.02, 0.05, len(labels)))
    facing = np.exp(1j * heading)
    place = rng.normal(0, 10) + np.cumsum(0.2 * is_walking * facing)
    shape = np.tile(list(SHAPE.values()), (len(labels), 1, 1))
    shape[:, -1, 1] += (labels == "wag") * 0.7 * np.sin(np.arange(len(labels)) / 1.5)
    level = place[:, None] + facing[:, None] * (shape[..., 0] + 1j * shape[..., 1])
    points = np.stack([level.real, level.imag, shape[..., 2]], axis=-1)
    return points + rng.normal(0, 0.02, points.shape), labels


def animal(seed, n_axes=2, prefix="", hidden=0.0):
    """`hidden` is the share of points that are missing."""
    points, labels = positions(seed)
    points[np.random.default_rng(seed).random(points.shape[:2]) < hidden] = np.nan
    channels = [f"{prefix}{name} {axis}" for name in SHAPE for axis in "xyz"[:n_axes]]
    values = points[..., :n_axes].reshape(len(points), -1)
    return Recording(values, channels, RATE, labels, subject=f"s{seed}", name=f"r{seed}.csv")


def group(seed, count, hidden=0.0):
    """Several animals, labelled by what the first does."""
    animals = [animal(100 * at + seed, 2, f"m{at} ", hidden) for at in range(count)]
    channels = [name for one in animals for name in one.channels]
    return animals[0].replace(values=np.hstack([x.values for x in animals]), channels=channels)


def filmed(recording, angle=0.0, scale=1.0, shift=0.0):
    """The scene turned about z, rescaled and moved. Every channel must be a coordinate."""
    n_axes = 3 if recording.channels[2].endswith("z") else 2
    turn = np.eye(n_axes)
    turn[:2, :2] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    points = recording.values.reshape(len(recording), -1, n_axes) @ turn * scale + shift
    return recording.replace(values=points.reshape(len(recording), -1))


def reordered(recording):
    order = np.random.default_rng(0).permutation(len(recording.channels))
    channels = [recording.channels[at] for at in order]
    return recording.replace(values=recording.values[:, order], channels=channels)


def write_deeplabcut(path, recording, likelihoods=1.0):
    """One animal in 2-D. `likelihoods` is one number, or (frames, points)."""
    points = recording.values.reshape(len(recording), -1, 2)
    cells = np.dstack([points, np.broadcast_to(likelihoods, points.shape[:2])])
    header = [
        "scorer" + ",net" * 3 * len(SHAPE),
        "bodyparts" + "".join(f",{name}" * 3 for name in SHAPE),
        "coords" + ",x,y,likelihood" * len(SHAPE),
    ]
    rows = np.column_stack([np.arange(len(cells)), cells.reshape(len(cells), -1)])
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, rows, "%.6g", ",", header="\n".join(header), comments="")
    return path


def write_boris(path, videos):
    """Aggregated events for each video's recording. Rest is left unlabelled."""
    lines = ["Observation id,Observation date,Media file,FPS,Subject,Behavior,Start (s),Stop (s)"]
    for number, (video, recording) in enumerate(videos.items()):
        for start, stop, label in zip(*recording.runs, strict=True):
            if label != "rest":
                times = f"{start / RATE:.3f},{stop / RATE:.3f}"
                lines.append(f"obs{number},2024-05-01,D:/videos/{video},{RATE},,{label},{times}")
    path.write_text("\n".join(lines) + "\n")
    return path
