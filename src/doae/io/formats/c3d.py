"""C3D: marker positions, and analog channels at a multiple of their rate."""

from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.sensors import align
from doae.io.text.dialect import distinct
from doae.recordings.recording import Recording, check_size


def read_c3d(path: Path, options: Options) -> list[Recording]:
    library = require("c3d", "c3d", path)
    with parsing(path, "C3D"), path.open("rb") as file:
        reader = library.Reader(file)
        n_points, n_analog = int(reader.point_used), int(reader.analog_used)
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
        parts = []
        if n_points:
            points = np.array([points for _, points, _ in frames], dtype=np.float64)
            seen = np.where(points[..., 3:4] < 0, np.nan, points[..., :3])
            parts.append((seen.reshape(len(seen), -1), names[: 3 * n_points], reader.point_rate))
        if n_analog:
            analog = np.hstack([analog for *_, analog in frames]).T
            parts.append((analog, names[3 * n_points :], reader.analog_rate))
        # Frame 1 is at time 0, also in a trial that was cropped to start later.
        start = (int(reader.first_frame) - 1) / float(reader.point_rate)
        sensors = [
            Recording(x, own, rate, name=str(path), times=start + np.arange(len(x)) / float(rate))
            for x, own, rate in parts
        ]
        events = _events(reader)
    recording = align(sensors, str(path), options.rate)
    notes = [f"{len(events)} events are not used as labels: {', '.join(events)}"] * bool(events)
    return [recording.replace(notes=[*recording.notes, *notes])]


def _labels(reader: Any, group: str, count: int) -> list[str]:
    """Past 255, labels go on in LABELS2 and so on. There may be more of them than are used."""
    labels = []
    for suffix in ("", *range(2, 2 + count // 255)):
        if (parameter := reader.get(f"{group}:LABELS{suffix}")) is not None:
            labels += [str(label).strip() for label in np.ravel(parameter.string_array)]
    labels += [""] * count
    return [label or f"{group.lower()} {at + 1}" for at, label in enumerate(labels[:count])]


def _events(reader: Any) -> list[str]:
    parameter = reader.get("EVENT:LABELS")
    labels = reader.header.event_labels if parameter is None else np.ravel(parameter.string_array)
    return [str(label).strip() for label in labels]
