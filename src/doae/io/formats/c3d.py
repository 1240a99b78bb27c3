"""C3D: marker positions, and analog channels at a multiple of their rate."""

from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.sensors import align
from doae.recordings.details import Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording, check_size

# A parameter's length is one byte.
LABELS_A_PARAMETER = 255


def read_c3d(path: Path, options: Options) -> list[Recording]:
    library = require("c3d", "c3d", path)
    source = Source(str(path))
    with parsing(path, "C3D"), path.open("rb") as file:
        reader = library.Reader(file)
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
        # Frame 1 is at time 0, also in a trial that was cropped to start later.
        start = (int(reader.first_frame) - 1) / float(reader.point_rate)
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
    recording = align(sensors, source, options.rate)
    if events:
        note = f"{len(events)} events are not used as labels: {', '.join(events)}"
        recording = recording.with_notes([note])
    return [recording]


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


def _labels(reader: Any, group: str, count: int) -> list[str]:
    """Labels go on in LABELS2 and so on. There may be more of them than are used."""
    labels = []
    for suffix in ("", *range(2, 2 + count // LABELS_A_PARAMETER)):
        if (parameter := reader.get(f"{group}:LABELS{suffix}")) is not None:
            labels += [str(label).strip() for label in np.ravel(parameter.string_array)]
    labels += [""] * count
    return [label or f"{group.lower()} {at + 1}" for at, label in enumerate(labels[:count])]


def _events(reader: Any) -> list[str]:
    parameter = reader.get("EVENT:LABELS")
    labels = reader.header.event_labels if parameter is None else np.ravel(parameter.string_array)
    return [str(label).strip() for label in labels]
