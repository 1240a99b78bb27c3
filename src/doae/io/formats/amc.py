"""Acclaim motion capture: an AMC file of poses, whose channels an ASF skeleton names."""

import re
from itertools import compress
from pathlib import Path

import numpy as np

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.decoding import read_text
from doae.io.text.dialect import line_error
from doae.recordings.details import Assumption, Motion, Source
from doae.recordings.recording import Recording

# The format has no place for a rate. The CMU and HDM05 collections use this one.
USUAL_RATE = 120.0


def read_amc(path: Path, options: Options) -> list[Recording]:
    skeleton = find_skeleton(path)
    bones = _read_freedoms(skeleton)
    text = read_text(path)
    try:
        numbers, channels, values = _read_poses(text, bones)
    except ValueError:
        raise _locate_fault(path, text, bones, skeleton) from None
    is_angle = [name.lower().endswith(("rx", "ry", "rz")) for name in channels]
    if re.search(r"(?mi)^:RADIANS", text):
        values[:, is_angle] = np.degrees(values[:, is_angle])
    angles = tuple(compress(channels, is_angle))
    ground = tuple(name for name in channels if name.lower() in ("root tx", "root tz"))
    notes = [f"channels are named by {skeleton.name}"]
    if options.rate is None:
        notes.append(
            Assumption(f"assumed {USUAL_RATE:g} Hz, as AMC states no rate; --rate sets it")
        )
    rate = options.rate or USUAL_RATE
    recording = Recording(
        values,
        channels,
        rate,
        source=Source(str(path)),
        times=(numbers - numbers[0]) / rate,
        boundaries=np.flatnonzero(np.diff(numbers) > 1) + 1,
        motion=Motion(angles, ground if len(ground) == 2 else ()),
        notes=notes,
    )
    return [recording]


def _read_poses(text: str, bones: dict[str, list[str]]) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The frames' numbers, the channels and their values. A ValueError if they do not fit."""
    tokens = re.sub(r"(?m)^[ \t]*[#:].*", "", text).split()
    # The first frame shows the layout: a frame number, then each bone's name and values.
    bone_places = {}
    channels = []
    columns = []
    frame_size = 1
    while frame_size < len(tokens) and tokens[frame_size] in bones:
        bone = tokens[frame_size]
        bone_places[frame_size] = bone
        frame_size += 1
        for freedom in bones[bone]:
            channels.append(f"{bone} {freedom}")
            columns.append(frame_size)
            frame_size += 1
    if not channels or len(tokens) % frame_size:
        raise ValueError("no whole frames")
    if any(set(tokens[at::frame_size]) != {bone} for at, bone in bone_places.items()):
        raise ValueError("the bones change")
    numbers = np.array(tokens[::frame_size], dtype=int)
    values = np.array([tokens[column::frame_size] for column in columns], dtype=float).T
    return numbers, channels, values


def find_skeleton(path: Path) -> Path:
    """The skeleton whose name begins the motion's, or else the only one beside it."""
    beside = [other for other in path.parent.iterdir() if other.suffix.lower() == ".asf"]
    matching = [other for other in beside if path.stem.lower().startswith(other.stem.lower())]
    if not matching and len(beside) != 1:
        raise DoaeError(
            f"{path}: no skeleton names its channels. Put the ASF file beside it, "
            f'under a name that this one begins with, such as "{path.stem.split("_")[0]}.asf".'
        )
    return max(matching or beside, key=lambda other: len(other.stem))


def _read_freedoms(path: Path) -> dict[str, list[str]]:
    """Each bone's degrees of freedom, in the order in which a motion lists them."""
    bones = {}
    bone = "root"
    for keyword, *words in filter(None, map(str.split, read_text(path).splitlines())):
        if keyword == "name" and words:
            bone = words[0]
        elif keyword in ("order", "dof"):
            bones[bone] = words
    if not bones:
        raise DoaeError(f"{path} names no bones. Replace it with the motion's ASF skeleton.")
    return bones


def _locate_fault(path: Path, text: str, bones: dict[str, list[str]], skeleton: Path) -> DoaeError:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        bone, *values = line.split()
        if bone[0] in "#:" or (bone.isdigit() and not values):
            continue
        numeric = all(re.fullmatch(r"[-+.\deE]+", value) for value in values)
        if bone not in bones or len(values) != len(bones[bone]) or not numeric:
            return line_error(
                path,
                number,
                f'"{line.strip()[:60]}" does not fit the skeleton {skeleton.name}. '
                "Check that this is the motion's own skeleton and that the file is whole.",
            )
    return DoaeError(
        f"{path}: it has no frames, or not the same bones in each. It may be cut short; "
        "export it again, fully specified."
    )
