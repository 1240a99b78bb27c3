"""From arriving frames to the tables of their labels or alarms."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from doae.io.live.layout import SOURCE
from doae.io.live.reader import Arrivals
from doae.io.text.writer import Columns
from doae.model.model import Model
from doae.model.scale_check import check_scale
from doae.recordings.clock import stamps
from doae.recordings.recording import Recording
from doae.workflows.alarm_stream import AlarmStream
from doae.workflows.label_stream import LabelStream

# Units and rate are checked once: on this many of the first frames, or on all if there are fewer.
CHECKED_FRAMES = 4096

log = logging.getLogger("doae")


def stream_tables(
    model: Model, stream: LabelStream | AlarmStream, frames: Iterable[Arrivals]
) -> Iterator[Columns]:
    if model.intake.max_gap is not None:
        log.warning("The model learned from logs on change, but in a stream each line is a frame.")
    clock = None
    opening = []
    first_times = np.empty(0)

    def table(due: dict[str, np.ndarray]) -> Columns:
        # With the first times beside them, dates keep one number of decimals.
        times = stamps(clock, np.append(first_times, due["time"]))[len(first_times) :]
        return due | {"time": times}

    def check_opening() -> None:
        recording = Recording(opening, model.intake.channels, stream.rate, name=SOURCE)
        check_scale(model, [recording], allow_drift=isinstance(stream, AlarmStream))

    for values, times, own_clock, is_new in frames:
        if is_new:
            yield table(stream.finish())
        clock = own_clock
        if times is not None:
            first_times = np.append(first_times, times[:2])[:2]
        due = stream.feed(values, times)
        if len(opening) < CHECKED_FRAMES:
            opening += values[: CHECKED_FRAMES - len(opening)].tolist()
            if len(opening) == CHECKED_FRAMES:
                check_opening()
        if len(due["time"]):
            yield table(due)
    if 0 < len(opening) < CHECKED_FRAMES:
        check_opening()
    yield table(stream.finish())
