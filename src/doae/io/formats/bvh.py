"""Biovision motion capture: a hierarchy of joints, then a row of their channels for each frame."""

import io
import re
from pathlib import Path

import numpy as np

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.decoding import read_text
from doae.io.text.dialect import line_error
from doae.recordings.details import Motion, Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording, check_size

MOTION = re.compile(r"(?im)^\s*MOTION\s+Frames\s*:\s*(\d+)\s+Frame Time\s*:\s*([-+.\de]+).*\n?")
JOINT = re.compile(
    r"(?i)\b(?:ROOT|JOINT)[ \t]+([^\n{]+?)\s*\{[^{}]*?CHANNELS\s+\d+((?:\s+[XYZ]\w+)*)"
)
# A frame time written shorter, such as 0.03, is meant exactly.
FEWEST_DECIMALS = 4


def read_bvh(path: Path, options: Options) -> list[Recording]:
    text = read_text(path)
    header = MOTION.search(text)
    joints = JOINT.findall(text[: header.start()]) if header else []
    if not header or not joints:
        raise DoaeError(
            f"{path} lacks the joints, or the lines MOTION, Frames and Frame Time. Export it again."
        )
    names = distinct(joint for joint, _ in joints)
    channels = []
    rotations = []
    for name, (_, kinds) in zip(names, joints, strict=True):
        own = [f"{name} {kind}" for kind in kinds.split()]
        channels += own
        rotations.append(tuple(channel for channel in own if channel.lower().endswith("rotation")))
    n_frames = int(header[1])
    check_size(path, n_frames, len(channels))
    body = text[header.end() :]
    try:
        values = np.loadtxt(io.StringIO(body), ndmin=2) if body.strip() else np.empty((0, 0))
        if values.size and values.shape[1] != len(channels):
            raise ValueError
    except ValueError:
        raise _locate_fault(path, text, header.end(), len(channels)) from None
    if len(values) != n_frames:
        raise DoaeError(
            f"{path} promises {n_frames} frames and has {len(values)}. It may be cut short; "
            'copy it again, or correct the line "Frames:".'
        )
    angles = tuple(name for rotation in rotations for name in rotation)
    floor = [f"{names[0]} {axis}position".lower() for axis in "xz"]
    ground = tuple(name for name in channels if name.lower() in floor)
    free = tuple(rotation for rotation in rotations if len(rotation) == 3)
    motion = Motion(angles, ground if len(ground) == 2 else (), free)
    rate = _rate(path, header[2])
    return [Recording(values, channels, rate, source=Source(str(path)), motion=motion)]


def _rate(path: Path, frame_time: str) -> float:
    """A whole number, if the frame time is that rate's to as many decimals as it has.

    >>> _rate(Path(), ".0083333"), round(_rate(Path(), "0.033367"), 2)
    (120.0, 29.97)
    """
    if not re.fullmatch(r"\d*\.?\d+([eE]-?\d+)?", frame_time) or not float(frame_time):
        raise DoaeError(f'{path}: the Frame Time is "{frame_time}". Give the seconds a frame.')
    step = float(frame_time)
    decimals = max(len(frame_time.partition(".")[2]), FEWEST_DECIMALS)
    whole = max(round(1 / step), 1)
    return float(whole) if abs(1 / whole - step) < 10.0**-decimals else 1 / step


def _locate_fault(path: Path, text: str, start: int, width: int) -> DoaeError:
    row = re.compile(rf"(\s*([-+.\deE]+|nan)(\s+|$)){{{width}}}|\s*", re.I)
    lines = enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)
    number = next((number for number, line in lines if not row.fullmatch(line)), "?")
    return line_error(path, number, f"not the {width} numbers that the joints need. Correct it.")
