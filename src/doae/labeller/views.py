"""What the page asks to see. Times are a recording's own seconds."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from doae.errors import DoaeError
from doae.labeller.spectrogram import channel_spectrogram
from doae.labeller.tiles import visible
from doae.labeller.workspace import Json, Workspace
from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import DRAWN
from doae.recordings.runs import aligned
from doae.workflows.run_times import run_times

# The bounds are wider than any screen, and more rows than one shows.
Pixels = Annotated[int, Field(ge=1, le=8000)]
Channels = Annotated[list[str], Field(max_length=64)]


def recordings(space: Workspace) -> Json:
    labels = space.labels
    described = zip(labels.recordings, labels.totals, space.extents, strict=True)
    return {
        "recordings": [
            {
                "name": own.name,
                "subject": own.subject,
                "start": start,
                "end": end,
                "labelled": totals.share,
                "video": number in space.videos,
            }
            for number, (own, totals, (start, end)) in enumerate(described)
        ]
    }


def recording(space: Workspace, recording: int) -> Json:
    own = space.traces(recording).recording
    start, end = space.extents[recording]
    clock = own.calendar
    segments = run_times(own, own.ends[:, 0], own.ends[:, 1] + 1)
    return {
        "name": own.name,
        "subject": space.labels.recordings[recording].subject,
        "start": start,
        "end": end,
        "rate": own.rate,
        "clock": float(clock.shown(start)) - start if clock else None,
        "dated": bool(clock and clock.dated),
        "channels": _channels(space, recording),
        "gaps": np.column_stack([segments[1, :-1], segments[0, 1:]]).tolist(),
        "video": _video(space, recording),
        "pose": space.figure(recording).description(),
    }


def signals(
    space: Workspace, recording: int, start: float, end: float, width: Pixels, channel: Channels
) -> Json:
    _check_view(start, end)
    view = space.traces(recording).signals(start, end, width, channel)
    space.learning.start()
    return view


def spectrogram(
    space: Workspace, recording: int, start: float, end: float, width: Pixels, channel: Channels
) -> Json:
    _check_view(start, end)
    if len(channel) != 1:
        raise DoaeError("A spectrogram is of one channel.")
    return channel_spectrogram(space.traces(recording), start, end, width, channel[0])


def pose(space: Workspace, recording: int, start: float, end: float) -> Json:
    _check_view(start, end)
    return space.figure(recording).poses(start, end)


def rows(
    space: Workspace,
    recording: int,
    start: float,
    end: float,
    width: Pixels,
    only: Literal["labels"] | None = None,
) -> Json:
    """The labels, predictions and states in a view. It never waits for a model."""
    _check_view(start, end)
    labels = _label_bouts(space, recording, start, end, width)
    if only:
        return {"labels": labels}
    predictions = space.learning.predictions.row(recording, start, end, width)
    states = space.learning.states.row(recording, start, end, width)
    return {
        "labels": labels,
        "predictions": predictions.bouts,
        "confidence": predictions.confidence,
        "states": [
            {"start": x["start"], "end": x["end"], "state": x["label"]} for x in states.bouts
        ],
        "pending": predictions.is_pending or states.is_pending,
    }


def states(space: Workspace) -> Json:
    return {"states": space.learning.state_summaries}


def score(space: Workspace) -> Json:
    return space.learning.scores.report


def _check_view(start: float, end: float) -> None:
    if not 0 < end - start < np.inf:
        raise DoaeError("A view must end after it starts.")


def _label_bouts(space: Workspace, number: int, start: float, end: float, width: int) -> list[Json]:
    traces = space.traces(number)
    labelled = space.labels.recordings[number]
    labels, origins = aligned(labels_and_answers(labelled), labelled.origins)
    given = np.flatnonzero(pd.notna(labels.values))
    first, stop = traces.frames_between(start, end)
    shown = given[visible(labels.starts[given], labels.stops[given], first, stop, width)]
    times = run_times(traces.recording, labels.starts[shown], labels.stops[shown]).T.tolist()
    unstated = "file" if space.sources.may_label(number, 0, len(labelled)) else DRAWN
    return [
        {"start": span[0], "end": span[1], "label": label, "origin": origin or unstated}
        for span, label, origin in zip(
            times, labels.values[shown], origins.values[shown], strict=True
        )
    ]


def _channels(space: Workspace, number: int) -> list[Json]:
    """The most useful first, by the latest model. Before there is one, as in the file."""
    traces = space.traces(number)
    model = space.learning.predictions.model or space.learning.states.model
    ranks = {}
    if model:
        ranks = {model.intake.signals[at]: rank for rank, at in enumerate(model.ranking)}
    channels = [
        {"name": name, "unit": traces.recording.units.get(name, ""), "low": low, "high": high}
        for name, (low, high) in zip(traces.recording.channels, traces.ranges, strict=True)
    ]
    return sorted(channels, key=lambda channel: ranks.get(channel["name"], len(ranks)))


def _video(space: Workspace, number: int) -> Json | None:
    video = space.videos.get(number)
    if video is None:
        return None
    preferences = space.labels.file.preferences()
    name = str(space.labels.recordings[number].name)
    return {
        "url": f"video/{number}",
        "name": video.path.name,
        "offset": preferences.video_offsets.get(name, 0.0),
        "rate": preferences.video_rates.get(name),
        "convert": video.command,
    }
