"""Which channels are named as the coordinates of points, and a sample of where those points are."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.channels import channel_columns, with_silent
from doae.recordings.names import plain_name
from doae.recordings.recording import Recording
from doae.recordings.units import conversion, split_unit

# An x at either end of a word, as in "nose_x", "noseX" and "X1".
X_AXIS = re.compile(r"(?<![^\W\d_])[xX]|[xX](?![^\W\d_])")
# Words in the names of vectors that are not positions.
OTHER_VECTORS = re.compile(
    r"\b(acc|gyr|magn|imu|vel|force|torque|moment|power|angle|angular|rot|quat|euler|orient|grav"
    r"|gaze)|\b(mag|ang)\d*\b"
)
PIXELS = ("px", "pixel", "pixels")
# A recording that is left in its file is judged by this many frames from its middle.
STORED_FRAMES = 2**15


class Point(NamedTuple):
    name: str
    channels: tuple[str, ...]
    """Its x and y, and any z."""


def named_points(channels: Sequence[str]) -> list[Point]:
    """Each set of channels whose names differ only by x, y and perhaps z, sorted by name.

    >>> named_points(["thorax_y", "thorax_x", "heart rate"])
    [Point(name='thorax', channels=('thorax_x', 'thorax_y'))]
    """
    present = set(channels)
    points = []
    for channel in channels:
        for match in X_AXIS.finditer(channel):
            before, after = channel[: match.start()], channel[match.end() :]
            y, z = (before + axis + after for axis in ("yz" if match[0] == "x" else "YZ"))
            if y in present:
                name = f"{before.strip(' _.-:')} {split_unit(' ' + after)[0].strip(' _.-:')}"
                axes = (channel, y, z) if z in present else (channel, y)
                points.append(Point(name.strip() or channel, axes))
                break
    return sorted(points)


def could_be_position(point: Point, recording: Recording) -> bool:
    """Whether neither its name nor its unit says that it is some other vector."""
    unit = unit_of(point, recording)
    is_length = not unit or unit.lower() in PIXELS or conversion(unit, "m") is not None
    return is_length and not OTHER_VECTORS.search(plain_name(point.name))


def unit_of(point: Point, recording: Recording) -> str:
    channel = point.channels[0]
    return recording.units.get(channel) or split_unit(channel)[1]


def in_one_space(points: Sequence[Point], recording: Recording) -> list[Point]:
    """Those with the commonest unit and number of axes. Only they can be compared."""
    spaces = [(len(point.channels), unit_of(point, recording)) for point in points]
    if not spaces:
        return []
    [(usual, _)] = Counter(spaces).most_common(1)
    return [point for point, space in zip(points, spaces, strict=True) if space == usual]


def sampled_positions(recording: Recording, points: Sequence[Point], count: int) -> np.ndarray:
    """(frames, points, axes): at most `count` frames, spread over the recording."""
    if not recording.in_memory:
        start = max(len(recording) - STORED_FRAMES, 0) // 2
        recording = recording.cut(start, start + STORED_FRAMES)
    frames = np.unique(np.linspace(0, len(recording) - 1, count).astype(int))
    sample = Recording(
        recording.values[frames], recording.channels, name=recording.name, silent=recording.silent
    )
    sample = with_silent(sample)
    columns = channel_columns(sample, [name for point in points for name in point.channels])
    return sample.values[:, columns].reshape(len(frames), len(points), -1).astype(np.float64)


def observed_quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Along the first axis, of the values that are not NaN; NaN where all are.

    NumPy's `nanquantile` loops over the other axes in Python.

    >>> observed_quantiles(np.array([[3, np.nan], [1, np.nan], [np.nan, np.nan]]), [0, 1]).tolist()
    [[1.0, nan], [3.0, nan]]
    """
    last = np.maximum(np.sum(~np.isnan(values), axis=0) - 1, 0)
    ranks = np.multiply.outer(shares, last).round().astype(int)
    return np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)
