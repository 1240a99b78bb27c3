"""Where a recording's seconds lie on the calendar or the face of a clock."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

HOUR = 3600
DAY = 86_400
# Times past this, over three years, are Unix times and not seconds from some start.
EPOCH = 1e8
DATE_LENGTH = len("1970-01-01")

pc: Any = compute  # Its functions are made on import.


class Clock(NamedTuple):
    """What the clock showed at time 0.

    >>> summer = Clock(1_711_846_799, offsets=((0, 3600), (1, 7200)))
    >>> summer.text(np.array([0, 1.5])).tolist()
    ['2024-03-31T01:59:59.000+01:00', '2024-03-31T03:00:00.500+02:00']
    """

    zero: float
    """Seconds since 1970, in UTC if there are `offsets`; since midnight unless `dated`."""
    dated: bool = True
    offsets: tuple[tuple[float, int], ...] = ()
    """From each time on, the seconds by which the clock was ahead of UTC."""
    set_back: tuple[float, ...] = ()
    """The times at which a clock in an unknown zone was set back by an hour."""

    def offset(self, times: np.ndarray) -> np.ndarray:
        starts, offsets = np.array(self.offsets or [(0, 0)]).T
        offset = offsets[np.searchsorted(starts[1:], times, side="right")]
        if self.set_back:
            return offset - HOUR * np.searchsorted(self.set_back, times, side="right")
        return offset

    def shown(self, times: Any) -> np.ndarray:
        """The seconds since 1970 that the clock showed at these times."""
        return self.zero + times + self.offset(np.asarray(times))

    def time_of(self, shown: np.ndarray) -> np.ndarray:
        """The times at which the clock showed these seconds since 1970."""
        elapsed = shown - self.zero
        # The offset depends on the time that is sought, so that is first estimated.
        estimate = elapsed - self.offset(elapsed)
        return elapsed - self.offset(estimate)

    def text(self, times: np.ndarray) -> np.ndarray:
        """ISO 8601, with as many decimals as `times` need."""
        offsets = self.offset(times)
        micros = np.round((times + offsets) * 1e6).astype(np.int64) + round(self.zero * 1e6)
        if (micros % 1000).any():
            unit = "us"
        elif (micros % 10**6).any():
            unit = "ms"
        else:
            unit = "s"
        # Arrow spells dates several times as fast as NumPy, but with a space for the T.
        text = pa.array(micros.astype("M8[us]").astype(f"M8[{unit}]")).cast(pa.string())
        if self.dated:
            text = pc.binary_replace_slice(text, DATE_LENGTH, DATE_LENGTH + 1, "T")
        else:
            text = pc.binary_replace_slice(text, 0, DATE_LENGTH + 1, "")
        if self.offsets:
            codes, minutes = pd.factorize((offsets // 60).astype(int))
            zones = pa.array(map(_zone, minutes.tolist()), pa.string())
            text = pc.binary_join_element_wise(text, zones.take(codes), "")
        return text.to_numpy(zero_copy_only=False)


def _zone(minutes: int) -> str:
    sign = "-" if minutes < 0 else "+"
    hours, minutes = divmod(abs(minutes), 60)
    return f"{sign}{hours:02}:{minutes:02}"


def stamps(clock: Clock | None, times: np.ndarray) -> np.ndarray:
    """`times` as outputs give them: by the clock if there is one, or else in seconds."""
    return clock.text(times) if clock else times.round(6)


UNIX = Clock(0, offsets=((0, 0),))
