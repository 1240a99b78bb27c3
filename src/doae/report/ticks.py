"""Round times to mark along a recording."""

from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from doae.recordings.clock import DAY, Clock
from doae.recordings.recording import Recording

MAX_STEPS = 8
# Past this share of the width, a tick's text would not fit.
LAST_SHARE = 0.93
MINUTE = 60
HOUR = 3600
ROUND_STEPS = [
    *(1, 2, 5, 10, 15, 30),
    *(MINUTE * x for x in (1, 2, 5, 10, 15, 30)),
    *(HOUR * x for x in (1, 2, 3, 6, 12)),
]


class Tick(NamedTuple):
    share: float
    """How far along the recording it lies, from 0 to 1."""
    text: str


def ticks(recording: Recording) -> list[Tick]:
    first, _ = recording.extent
    duration = recording.duration
    if clock := recording.calendar:
        times, texts = _on_the_clock(clock, first, duration)
    else:
        locator = MaxNLocator(MAX_STEPS, steps=[1, 2, 5, 10])
        times = np.array(locator.tick_values(first, first + duration))
        unit = "s" if recording.rate else "frames"
        texts = [f"{time:g} {unit}" for time in times]
    shares = (times - first) / duration
    return [
        Tick(share, text)
        for share, text in zip(shares.tolist(), texts, strict=True)
        if 0 <= share < LAST_SHARE
    ]


def _on_the_clock(clock: Clock, first: float, duration: float) -> tuple[np.ndarray, list[str]]:
    whole_days = DAY * np.ceil(duration / DAY / MAX_STEPS)
    step = next((x for x in ROUND_STEPS if duration / x <= MAX_STEPS), whole_days)
    times = clock.time_of(step * (clock.shown(first) // step + np.arange(MAX_STEPS + 2)))
    texts = []
    for text in clock.text(times):
        date, _, time = text.rpartition("T")
        time = time[: len("12:00:00" if step < MINUTE else "12:00")]
        texts.append(f"{date} {time}" if date and duration > DAY / 2 else time)
    return times, texts
