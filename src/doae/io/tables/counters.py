"""Columns that count frames or a device's ticks, and the lost frames that they show."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.text.time_units import FRAME_WORDS, without_wraps
from doae.recordings.names import plain_name, words_of
from doae.recordings.timing import GAP_STEPS, short_step

COUNTER_WORDS = FRAME_WORDS | {"counter", "packet", "row", "seq", "sequence", "unnamed"}
# Several rows may share one of these numbers.
SHARED_COUNTER_WORDS = {"frame", "packet", "seq", "sequence"}
# At a steady speed these rise as evenly as a clock, and only their names tell them from one.
QUANTITY = re.compile(
    r"\b(odo\w*|dist|distance|mileage|angle|encoder|pos|position|phase|depth|energy|volume|"
    r"steps|step count\w*|pulses?|rev\w*|deg|rad|[kcm]?m|k?wh)\b"
)

# A counter is told from this many of its first values.
COUNTER_ROWS = 10_000
# Under a counter's name, steps may skip a lost frame or two.
LONGEST_COUNTER_STEP = 3
# Under any other name, it takes this many steps, and this share of them must be alike.
NAMELESS_STEPS = 100
ALIKE_SHARE = 0.75
# Ticks between frames differ by this share, or by one where the step is rounded.
TICK_TOLERANCE = 0.01
SHORTEST_ROUNDED_STEP = 20
# Counters that step by one have as few as four bits.
SHORTEST_WRAP = 16


class Numbering(NamedTuple):
    frames: np.ndarray
    """Each row's frame, counting the lost ones."""
    gaps: np.ndarray


def names_a_quantity(name: str) -> bool:
    return QUANTITY.search(plain_name(name)) is not None


def is_counter(name: str, values: np.ndarray) -> bool:
    """`values` are the column's first `COUNTER_ROWS`."""
    if len(values) < 2 or not values[0].is_integer() or names_a_quantity(name):
        return False
    values = np.where(np.isinf(values), np.nan, values)  # A failed reading is a missing one.
    steps = np.diff(values)
    is_count = (steps >= 1) & (steps <= LONGEST_COUNTER_STEP) & (steps % 1 == 0)
    if COUNTER_WORDS.intersection(words_of(name)) and is_count.mean() > 0.5:
        return True
    if SHARED_COUNTER_WORDS.intersection(words_of(name)) and is_count.any():
        is_restart = (steps < 0) & (values[1:] <= 1)
        if np.all(((steps >= 0) & (steps % 1 == 0)) | is_restart) and is_count.sum() > 2:
            return True
    mostly_rises = bool(np.mean(steps > 0) > ALIKE_SHARE)
    return len(steps) >= NAMELESS_STEPS and mostly_rises and _ticks(values)


def numbering(counter: pd.Series) -> Numbering | None:
    """None if the counter says no more than the order of the rows."""
    values = counter.to_numpy(dtype=float, na_value=np.nan)
    words = words_of(str(counter.name))
    counts_video = "frame" in words
    if not counts_video:
        values = without_wraps(values, SHORTEST_WRAP)
    steps = np.diff(values)
    if "row" in words or not np.all(np.abs(steps) > 0) or not np.any(steps > 0):
        return None
    unit = short_step(steps[steps > 0])
    frames_on = np.round(steps / unit).clip(1)
    is_gap = frames_on > GAP_STEPS
    first = 0.0
    if counts_video:
        is_gap |= steps < 0  # Another clip begins.
        first = first_frame(values[0]) / unit
    if not first and not is_gap.any() and np.all(frames_on == 1):
        return None
    return Numbering(first + np.append(0, np.cumsum(frames_on)), np.flatnonzero(is_gap) + 1)


def first_frame(number: float) -> float:
    """A video's frames count from 0 or 1. A later first one keeps its place, as labels expect."""
    return number if number > 1 else 0.0


def _ticks(values: np.ndarray) -> bool:
    """Whether they rise by one whole step, but for lost frames and the wraps of a register."""
    step = float(np.median(np.diff(values)))
    steps = np.diff(without_wraps(values, SHORTEST_WRAP) if step == 1 else without_wraps(values))
    if not np.all((steps > 0) & (steps % 1 == 0)):
        return False
    tolerance = max(TICK_TOLERANCE * step, 1) if step >= SHORTEST_ROUNDED_STEP else 0
    return bool(np.mean(np.abs(steps - step) <= tolerance) >= ALIKE_SHARE)
