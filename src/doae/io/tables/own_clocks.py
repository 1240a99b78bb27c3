"""Tables in which each sensor's columns follow a clock of its own."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.text.stamps import Stamps
from doae.recordings.resample import is_other_rate
from doae.recordings.timing import usual_step

# The sensors of one recording last about as long. A clock that was read in a wrong unit does not.
DURATION_FACTOR = 10


def sensor_groups(
    names: Sequence[str], clocks: Sequence[str], signals: Sequence[str]
) -> dict[str, list[str]]:
    """Each clock's signals, if every signal follows a clock and several clocks have some."""
    groups: dict[str, list[str]] = {}
    latest = None
    for name in names if len(clocks) > 1 else ():
        if name in clocks:
            latest = name
        elif name in signals:
            if latest is None:
                return {}
            groups.setdefault(latest, []).append(name)
    return groups if len(groups) > 1 else {}


def own_stamps(
    rows: pd.DataFrame, clocks: Sequence[str], read: Callable[[pd.Series], Stamps]
) -> list[Stamps]:
    """Each clock's times from the first one's zero; none if they time the same frames."""
    try:
        found = [read(rows[name].dropna()) for name in clocks if rows[name].count() > 1]
    except DoaeError:
        return []  # The table's main clock is read again, and reports its own faults.
    if len(found) < len(clocks) or len({stamps.clock is None for stamps in found}) > 1:
        return []
    first = found[0]
    for at, stamps in enumerate(found):
        if stamps.clock and first.clock:
            shift = stamps.clock.zero - first.clock.zero
            found[at] = stamps._replace(seconds=stamps.seconds + shift, clock=first.clock)
    if not all(_runs_beside(first.seconds, stamps.seconds) for stamps in found):
        return []
    is_apart = any(
        _is_apart(rows[clocks[0]], first.seconds, rows[name], stamps.seconds)
        for name, stamps in zip(clocks[1:], found[1:], strict=True)
    )
    return found if is_apart else []


def _runs_beside(first: np.ndarray, other: np.ndarray) -> bool:
    shorter, longer = sorted([np.ptp(first), np.ptp(other)])
    overlap = min(first[-1], other[-1]) - max(first[0], other[0])
    always_rises = np.all(np.diff(other) > 0)
    return bool(always_rises and overlap >= shorter / 2 and longer < DURATION_FACTOR * shorter)


def _is_apart(first: pd.Series, times: np.ndarray, other: pd.Series, others: np.ndarray) -> bool:
    if not np.array_equal(first.isna(), other.isna()):
        return True
    if is_other_rate(1 / np.ptp(times), 1 / np.ptp(others)):
        return True
    # A "time" and a "time of arrival" stamp the same frames; "hip time" and "arm time" do not.
    lengths = {len(re.findall(r"[^\W\d_]+", str(column.name))) for column in (first, other)}
    return len(lengths) == 1 and abs(np.median(others - times)) > usual_step(np.diff(times))
