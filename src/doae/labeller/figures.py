"""Poses and markers as a stick figure."""

from typing import Any

import numpy as np

from doae.labeller.traces import Traces
from doae.recordings.body_options import BodyOptions
from doae.recordings.scene import find_scene
from doae.recordings.vertical import upright_axes

# A stretch is thinned to this many frames.
MAX_FRAMES = 600


class Figure:
    """One recording's points. In 3-D their last axis points up; in 2-D they are pixels."""

    def __init__(self, traces: Traces, options: BodyOptions) -> None:
        self._traces = traces
        self._scene = find_scene([traces.recording], options)

    def description(self) -> dict[str, Any] | None:
        scene = self._scene
        if not scene.bodies:
            return None
        links, groups = [], []
        for number, body in enumerate(scene.bodies):
            links += [[len(groups) + first, len(groups) + second] for first, second in body.links]
            groups += [number] * len(body.points)
        groups += [len(scene.bodies)] * len(scene.landmarks)
        dimensions = len(scene.points[0].channels)
        return {
            "points": [point.name for point in scene.points],
            "links": links,
            "groups": groups,
            "dimensions": dimensions,
            "y_down": dimensions == 2 and scene.up != "y",
        }

    def poses(self, start: float, end: float) -> dict[str, Any]:
        recording, scene = self._traces.recording, self._scene
        if not scene.bodies:
            raise recording.error("it has no points to draw.")
        first, stop = self._traces.frames_between(start, end)
        frames = np.linspace(first, stop - 1, min(stop - first, MAX_FRAMES)).round().astype(int)
        values = self._traces.values_at(frames, slice(None))
        # The channels that are zero throughout are left out of the values.
        values = np.pad(values, [(0, 0), (0, len(recording.silent))])
        columns = {name: at for at, name in enumerate(recording.channels + recording.silent)}
        points = values[:, [[columns[name] for name in point.channels] for point in scene.points]]
        if points.shape[-1] == 3 and scene.up:
            points = points[..., upright_axes(scene.up, 3)]
            if scene.up.startswith("-"):
                points[..., -1] *= -1
        return {"times": recording.times_at(frames).tolist(), "points": points.tolist()}
