"""Bundled data to try the page on: the motion capture trials, as a few long takes with no labels.

A trial lasts a few seconds and shows one style, which leaves nothing to find. So trials are laid
end to end. Their joint angles become positions, which the page can draw as a figure.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from doae.datasets.cmu import unpack_trials
from doae.errors import DoaeError
from doae.io.folder import read
from doae.io.formats.amc import USUAL_RATE
from doae.io.text.writer import write_csv
from doae.recordings.recording import Recording

TAKES = ("take1.csv", "take2.csv", "take3.csv", "take4.csv")
RATE = 30
# The skeleton's unit is an inch divided by 0.45.
METRES = 0.0254 / 0.45
# Each point lies at the far end of a bone.
POINTS = {
    "pelvis": "root",
    "waist": "lowerback",
    "back": "upperback",
    "neck": "thorax",
    "head": "head",
}
LIMBS = {
    "hip": "hipjoint",
    "knee": "femur",
    "ankle": "tibia",
    "toe": "foot",
    "shoulder": "clavicle",
    "elbow": "humerus",
    "wrist": "radius",
}
POINTS |= {
    f"{side}_{point}": side[0] + bone for point, bone in LIMBS.items() for side in ("left", "right")
}


class Bone(NamedTuple):
    parent: str
    offset: np.ndarray
    """From its parent's end to its own, at rest."""
    axes: Rotation
    """Those about which its angles turn."""


def write_takes(folder: Path) -> None:
    """Labels that were made there before are kept."""
    if all((folder / name).is_file() for name in TAKES):
        return
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise DoaeError(f"{folder} is not the demo's own. Choose another folder.")
    with TemporaryDirectory() as scratch:
        unpack_trials(Path(scratch))
        trials = read(scratch, rate=USUAL_RATE)
        [skeleton] = Path(scratch).glob("*.asf")
        bones = _bones(skeleton.read_text("ascii"))
    folder.mkdir(parents=True, exist_ok=True)
    order = np.random.default_rng(0).permutation(len(trials))
    for name, numbers in zip(TAKES, np.array_split(order, len(TAKES)), strict=True):
        positions = np.concatenate([_positions(trials[at], bones) for at in numbers])
        columns = {"time": (np.arange(len(positions)) / RATE).round(6)}
        for at, point in enumerate(POINTS):
            columns |= {f"{point}_{x}": positions[:, at, i].round(3) for i, x in enumerate("xyz")}
        write_csv([columns], folder / name)


def _bones(skeleton: str) -> dict[str, Bone]:
    """From an ASF file, with each after its parent."""
    described, _, hierarchy = skeleton.partition(":hierarchy")
    numbers = r"([-+.\de\s]+)"
    pattern = rf"name (\w+)\s+direction {numbers}length {numbers}axis {numbers}"
    shapes = {}
    for name, *texts in re.findall(pattern, described):
        direction, length, axis = (np.array(text.split(), dtype=float) for text in texts)
        shapes[name] = direction * length, Rotation.from_euler("xyz", axis, degrees=True)
    families = [line.split() for line in hierarchy.splitlines() if line.strip()]
    return {name: Bone(parent, *shapes[name]) for parent, *names in families for name in names}


def _positions(trial: Recording, bones: dict[str, Bone]) -> np.ndarray:
    """(frames, points, 3) in metres, as if on a treadmill: the pelvis only goes up and down."""
    values = trial.values[:: round(USUAL_RATE / RATE)]
    channels = {name.lower(): column for name, column in zip(trial.channels, values.T, strict=True)}
    zeros = np.zeros(len(values))

    def turn_of(bone: str) -> Rotation:
        angles = np.column_stack([channels.get(f"{bone} r{axis}", zeros) for axis in "xyz"])
        return Rotation.from_euler("xyz", angles, degrees=True)

    turns = {"root": turn_of("root")}
    ends = {"root": np.column_stack([zeros, channels["root ty"], zeros])}
    for name, (parent, offset, axes) in bones.items():
        turns[name] = turns[parent] * axes * turn_of(name) * axes.inv()
        ends[name] = ends[parent] + turns[name].apply(offset)
    return METRES * np.stack([ends[bone] for bone in POINTS.values()], axis=1)
