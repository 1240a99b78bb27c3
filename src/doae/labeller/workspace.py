"""A folder that has been read, with all that the page keeps about it."""

from functools import lru_cache
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.labeller.figures import Figure
from doae.labeller.labels import Labels
from doae.labeller.learning import Learning
from doae.labeller.plan import Plan
from doae.labeller.sources import Sources
from doae.labeller.traces import MAX_OPEN, OpenTraces, Traces
from doae.labeller.videos import Video
from doae.recordings.excerpts import Place
from doae.workflows.run_times import run_seconds

Json = dict[str, Any]


class Workspace:
    def __init__(self, sources: Sources, videos: dict[int, Video], plan: Plan) -> None:
        self.sources = sources
        self.videos = videos
        self.plan = plan
        self.open_traces = OpenTraces(sources.shown)
        self.labels = Labels(sources, lambda number: self.traces(number).recording)
        self.learning = Learning(self.labels, self.open_traces, plan)
        self.labels.on_change = self.learning.refit.request
        self.extents = [(x.extent[0], x.extent[0] + x.duration) for x in sources.shown]
        self.figure = lru_cache(MAX_OPEN)(lambda number: Figure(self.traces(number), plan.bodies))

    def traces(self, number: int) -> Traces:
        if not 0 <= number < len(self.extents):
            raise DoaeError(f"There is no recording {number}. Reload the page.")
        return self.open_traces.of(number)

    def place(self, number: int, start: float, end: float) -> Place:
        """The frames that lie mostly within a stretch or, if it is brief, the one under it."""
        traces = self.traces(number)
        recording = traces.recording
        first, stop = recording.frames_at(np.array([start, end]) - recording.period / 2).tolist()
        if first >= stop and start < end:
            first = int(traces.frames_shown_at(np.array([(start + end) / 2]))[0])
            stop = first + 1
        if not 0 <= first < stop:
            raise recording.error("no frame lies in that stretch.")
        return Place(number, first, stop)

    def stretch(self, place: Place | None) -> Json | None:
        if place is None:
            return None
        number, first, stop = place
        start, end = run_seconds(self.traces(number).recording, first, stop)
        return {"recording": number, "start": start, "end": end}
