"""Tables whose columns are not all filled at once: logs on change, and mixed rates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.options import Options
from doae.io.tables.signals import Signals
from doae.recordings.resample import is_switch
from doae.recordings.timing import is_in_packets, packet_times

# Fewer steps show no rhythm.
FEWEST_STEPS = 4
# Reports are steady if this share of their steps is within this fraction of the median.
STEADY_SHARE = 0.9
STEADY_TOLERANCE = 0.3
# A column at half the rows' rate fills half its cells, and a little more if the table is short.
SPARSE_SHARE = 0.55
# In a sensor that only drops out, more than this share of the values follow another.
NEIGHBOUR_SHARE = 0.7
# Times are irregular if the longest twentieth of the steps outlast a lost frame, with jitter.
LONG_STEP_QUANTILE = 0.95
LONG_STEP_FACTOR = 2.5
# A slow column is filled for this many of its own steps, which bridges one lost report.
FILLED_STEPS = 2


class Tag(NamedTuple):
    """One signal's reports, in order of time."""

    times: np.ndarray
    values: pd.Series


def steady_step(times: np.ndarray) -> float | None:
    """The time between reports, if they come at a steady rate."""
    steps = np.diff(times)
    if len(steps) < FEWEST_STEPS:
        return None
    usual = float(np.median(steps))
    if usual and np.mean(np.abs(steps / usual - 1) < STEADY_TOLERANCE) > STEADY_SHARE:
        return usual
    return None


def is_sparse(seen: np.ndarray) -> bool:
    """Whether a column is mostly empty, between values that mostly stand alone."""
    count = np.count_nonzero(seen)
    if not 0 < count < SPARSE_SHARE * len(seen):
        return False
    n_following = np.sum(seen[1:] & seen[:-1])
    return bool(n_following <= NEIGHBOUR_SHARE * count - 1)


def sparse_columns(signals: Signals) -> list[str]:
    is_empty = np.isnan(signals.values.T)
    if np.count_nonzero(is_empty) <= (1 - SPARSE_SHARE) * len(signals.values) - 1:
        return []  # Too few, even if all were in one column.
    return [name for name, seen in zip(signals.names, ~is_empty, strict=True) if is_sparse(seen)]


def is_irregular(times: np.ndarray) -> bool:
    steps = np.diff(packet_times(times))
    if len(steps) < FEWEST_STEPS or is_in_packets(steps):
        return False
    return bool(np.quantile(steps, LONG_STEP_QUANTILE) > LONG_STEP_FACTOR * np.median(steps))


def is_log(signals: Signals, sparse: list[str], times: np.ndarray, options: Options) -> bool:
    """Whether a wide table's rows are reports of single signals, and not frames."""
    if options.max_gap is not None:
        return True
    if options.rate:
        return bool(sparse) or is_irregular(times)
    if not sparse or steady_step(times):
        return False
    if len(sparse) == len(signals.names):
        return True
    return not all(steady_step(tag.times) for tag in wide_tags(signals.rows[sparse], times))


def wide_tags(signals: pd.DataFrame, times: np.ndarray) -> list[Tag]:
    return [Tag(times[column.notna()], column.dropna()) for _, column in signals.items()]


def between_reports(
    signals: pd.DataFrame, sparse: Sequence[str], times: np.ndarray
) -> tuple[pd.DataFrame, list[str]]:
    """Fill in the columns that have a steady rate of their own, with a note for each."""
    notes = []
    for name, tag in zip(sparse, wide_tags(signals[list(sparse)], times), strict=True):
        step = steady_step(tag.times)
        if not step:
            continue
        latest = np.searchsorted(tag.times, times, "right").clip(1) - 1
        filled = pd.Series(tag.values.to_numpy()[latest], signals.index)
        if filled.dtype.kind == "f" and not is_switch(filled.to_numpy()):
            filled[:] = np.interp(times, tag.times, tag.values)
        is_fresh = abs(times - tag.times[latest]) < FILLED_STEPS * step
        signals = signals.assign(**{name: filled.where(is_fresh)})
        notes.append(f'"{name}" comes at {1 / step:.4g} Hz, and is filled in between')
    return signals, notes
