"""Where a recording's seconds lie on the calendar or the face of a clock."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

DAY = 86_400
# Times past this are Unix times, not seconds from some start.
EPOCH = 1e8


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

    def offset(self, times: np.ndarray) -> np.ndarray:
        starts, offsets = np.array(self.offsets or [(0, 0)]).T
        return offsets[np.searchsorted(starts[1:], times, side="right")]

    def shown(self, times: Any) -> np.ndarray:
        """The seconds since 1970 that the clock showed at these times."""
        return self.zero + times + self.offset(np.asarray(times))

    def time_of(self, shown: np.ndarray) -> np.ndarray:
        """The times at which the clock showed these seconds since 1970."""
        return shown - self.zero - self.offset(shown - self.zero - self.offset(shown - self.zero))

    def text(self, times: np.ndarray) -> np.ndarray:
        """ISO 8601, with as many decimals as `times` need."""
        offsets = self.offset(times)
        ticks = np.round((times + offsets) * 1e6).astype(np.int64) + round(self.zero * 1e6)
        unit = "us" if (ticks % 1000).any() else "ms" if (ticks % 10**6).any() else "s"
        text = pd.Series(np.datetime_as_string(ticks.astype("M8[us]").astype(f"M8[{unit}]")))
        if self.offsets:
            minutes = pd.Series(offsets // 60).astype(int)
            zones = {m: f"{'+-'[m < 0]}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in set(minutes)}
            text += minutes.map(zones)
        return (text if self.dated else text.str[len("1970-01-01T") :]).to_numpy()


def stamps(clock: Clock | None, times: np.ndarray) -> np.ndarray:
    """`times` as outputs give them: by the clock if there is one, or else in seconds."""
    return clock.text(times) if clock else times.round(6)


UNIX = Clock(0, offsets=((0, 0),))
