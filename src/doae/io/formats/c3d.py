"""C3D: marker positions, and analog channels at a multiple of their rate."""

from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.sensors import align
from doae.recordings.body_options import UP_AXES
from doae.recordings.details import Motion, Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording, check_size

# A parameter's length is one byte.
LABELS_A_PARAMETER = 255
# Files are padded to whole blocks.
BLOCK_BYTES = 512
# The header counts frames in one 16-bit word. Longer trials use parameters.
WORD = 2**16
# Where a file does not say which way is up, this is the commonest.
USUAL_UP = "z"
# Points that are no positions, such as a model's joint angles: their list, and their unit.
OTHER_POINTS = {
    "ANGLES": "ANGLE_UNITS",
    "FORCES": "FORCE_UNITS",
    "MOMENTS": "MOMENT_UNITS",
    "POWERS": "POWER_UNITS",
    "SCALARS": "SCALAR_UNITS",
}


def read_c3d(path: Path, options: Options) -> list[Recording]:
    reader_class = _reader_class(path)
    source = Source(str(path))
    with parsing(path, "C3D"), path.open("rb") as file:
        reader = reader_class(file)
        n_points = int(reader.point_used)
        n_analog = int(reader.analog_used)
        if not n_points + n_analog:
            raise NotARecording(path, "it has neither points nor analog channels")
        check_size(path, int(reader.frame_count), 3 * n_points + n_analog)
        frames = list(reader.read_frames())
        if len(frames) < reader.frame_count:
            raise DoaeError(
                f"{path} promises {reader.frame_count} frames and has {len(frames)}. "
                "It is cut short; copy it again."
            )
        names = [f"{x} {axis}" for x in _labels(reader, "POINT", n_points) for axis in "xyz"]
        names = distinct(names + _labels(reader, "ANALOG", n_analog))
        units = [unit for unit in _point_units(reader, n_points) for _ in "xyz"]
        units += _texts(reader, "ANALOG:UNITS", n_analog)
        # Frame 1 is at time 0, also in a trial that was cropped to start later. Some start at 0.
        start = max(reader.first_frame - 1, 0) / float(reader.point_rate)
        sensors = []
        if n_points:
            positions = _positions([points for _, points, _ in frames])
            sensors.append(
                _sensor(positions, names[: 3 * n_points], reader.point_rate, start, source)
            )
        if n_analog:
            analog = np.hstack([analog for _, _, analog in frames]).T
            sensors.append(
                _sensor(analog, names[3 * n_points :], reader.analog_rate, start, source)
            )
        events = _events(reader)
        motion = _motion(reader, names[: 3 * n_points])
    recording = align(sensors, source, options.rate)
    recording = recording.replace(units=dict(zip(names, units, strict=True)), motion=motion)
    if events:
        note = f"{len(events)} events are not used as labels: {', '.join(events)}"
        recording = recording.with_notes([note])
    return [recording]


def _reader_class(path: Path) -> type:
    """The library's reader, less its mistakes with files that the standard allows."""
    library = require("c3d", "c3d", path)

    class Reader(library.Reader):
        def _check_metadata(self) -> None:
            """It would refuse a header that differs from the parameters, even by rounding."""

        @property
        def analog_per_frame(self) -> int:
            return round(float(self.analog_rate / self.point_rate))

        @property
        def first_frame(self) -> int:
            return _long_number(self, "TRIAL:ACTUAL_START_FIELD") or int(self.header.first_frame)

        @cached_property
        def last_frame(self) -> int:
            return self.first_frame + _frame_count(self, path.stat().st_size) - 1

        def get_analog_transform_parameters(self) -> tuple[float, np.ndarray, np.ndarray]:
            """It takes only arrays, where one channel or none may have a plain number."""
            for name in ("ANALOG:SCALE", "ANALOG:OFFSET"):
                parameter = self.get(name)
                if parameter is not None and not parameter.dimensions:
                    parameter.dimensions = [1]
            return super().get_analog_transform_parameters()

    return Reader


def _frame_count(reader: Any, file_bytes: int) -> int:
    """A file may state it in four places, which disagree. The right one fills the file."""
    counts = {int(reader.header.last_frame) - int(reader.header.first_frame) + 1}
    for name in ("POINT:FRAMES", "POINT:LONG_FRAMES"):
        if (parameter := reader.get(name)) is not None:
            is_float = parameter.bytes_per_element == 4
            counts.add(int(parameter.float_value if is_float else parameter.uint16_value))
    last = _long_number(reader, "TRIAL:ACTUAL_END_FIELD")
    if last >= WORD:
        counts.add(last - reader.first_frame + 1)
    words = 4 * int(reader.point_used) + int(reader.analog_used) * reader.analog_per_frame
    frame_bytes = words * (4 if reader.point_scale < 0 else 2)
    data_bytes = file_bytes - (int(reader.header.data_block) - 1) * BLOCK_BYTES
    filling = [x for x in counts if x > 0 and 0 <= data_bytes - x * frame_bytes <= BLOCK_BYTES]
    return min(filling, default=max(counts))


def _long_number(reader: Any, name: str) -> int:
    """A parameter of two words, the low one first; 0 if there is none."""
    parameter = reader.get(name)
    if parameter is None or parameter.dimensions != [2]:
        return 0
    low, high = parameter.uint16_array.tolist()
    return low + high * WORD


def _positions(frames: list[np.ndarray]) -> np.ndarray:
    """(frames, 3 * points). After a point's x, y and z comes a residual, negative while hidden."""
    points = np.array(frames, dtype=np.float64)
    is_hidden = points[..., 3:4] < 0
    return np.where(is_hidden, np.nan, points[..., :3]).reshape(len(points), -1)


def _sensor(
    values: np.ndarray, channels: list[str], rate: float, start: float, source: Source
) -> Recording:
    times = start + np.arange(len(values)) / float(rate)
    return Recording(values, channels, rate, source=source, times=times)


def _texts(reader: Any, name: str, count: int) -> list[str]:
    """Exactly `count`. LABELS go on in LABELS2 and so on, and may be more than are used."""
    texts = []
    for suffix in ("", *range(2, 2 + count // LABELS_A_PARAMETER)):
        parameter = reader.get(f"{name}{suffix}")
        if parameter is not None and parameter.bytes:
            texts += [str(text).strip(" \0") for text in np.ravel(parameter.string_array)]
    return (texts + [""] * count)[:count]


def _labels(reader: Any, group: str, count: int) -> list[str]:
    labels = _texts(reader, f"{group}:LABELS", count)
    return [label or f"{group.lower()} {number}" for number, label in enumerate(labels, start=1)]


def _point_units(reader: Any, count: int) -> list[str]:
    [length] = _texts(reader, "POINT:UNITS", 1)
    others = {}
    for points, unit in OTHER_POINTS.items():
        [stated] = _texts(reader, f"POINT:{unit}", 1)
        others |= dict.fromkeys(_texts(reader, f"POINT:{points}", count), stated)
    return [others.get(label, length) for label in _labels(reader, "POINT", count)]


def _motion(reader: Any, channels: list[str]) -> Motion:
    """The markers' channels, and the axis that the file has point up on a screen."""
    count = len(channels) // 3
    others = {name for points in OTHER_POINTS for name in _texts(reader, f"POINT:{points}", count)}
    is_marker = np.repeat([label not in others for label in _labels(reader, "POINT", count)], 3)
    [stated] = _texts(reader, "POINT:Y_SCREEN", 1)
    up = stated.lower().removeprefix("+")
    markers = tuple(compress(channels, is_marker))
    return Motion(tracks=(markers,), up=up if up in UP_AXES else USUAL_UP)


def _events(reader: Any) -> list[str]:
    parameter = reader.get("EVENT:LABELS")
    labels = reader.header.event_labels if parameter is None else np.ravel(parameter.string_array)
    return [str(label).strip() for label in labels]
