"""One recording's labels, ready to be written for another program."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from doae.io.annotations.entry import time_zero
from doae.recordings.details import Event
from doae.recordings.recording import Recording

# In ms. A time this little short of a whole millisecond is that one, but for rounding.
ROUNDING = 0.002


class Track(NamedTuple):
    recording: Recording
    zero: float
    """The recording's time from which the events count."""
    events: list[Event]
    """In order, and none overlapping."""
    classes: list[str]
    """All the labels that there could be."""

    @classmethod
    def of(
        cls, recording: Recording, times: np.ndarray, numbers: np.ndarray, classes: Sequence[object]
    ) -> "Track":
        """From (2, bouts) starts and ends, and positions in `classes`.

        Seconds are the recording's own, as in a table of labels; Unix times count from the first.
        """
        zero = time_zero(recording)
        names = [one_line(str(label)) for label in classes]
        spans = (times - zero).T.round(6).tolist()
        events = [
            Event(start, end, names[at]) for (start, end), at in zip(spans, numbers, strict=True)
        ]
        return cls(recording, zero, events, names)

    @property
    def clock_start(self) -> datetime | None:
        """What the recording's clock showed at `zero`. With no dates, it is a day in 1970."""
        clock = self.recording.calendar
        if clock is None:
            return None
        return datetime(1970, 1, 1) + timedelta(seconds=float(clock.shown(self.zero)))

    def in_milliseconds(self) -> list[tuple[int, int, str]]:
        """The events, rounded down so that each still starts with its first frame."""
        rounded = [(_ms(start), _ms(end), label) for start, end, label in self.events]
        return [(start, end, label) for start, end, label in rounded if end > start]


def one_line(name: str) -> str:
    """Tabs, line ends and other control characters part the fields of these formats.

    >>> one_line("sit\\tdown\\n")
    'sit down'
    """
    return "".join(" " if letter < " " else letter for letter in name).strip()


def _ms(seconds: float) -> int:
    return math.floor(1000 * seconds + ROUNDING)
