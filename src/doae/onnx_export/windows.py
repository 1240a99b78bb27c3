"""The work along time that several emitters share."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.onnx_export.time_axis import TimeAxis
from doae.stages.stage import Reach


def is_inside(time: TimeAxis, reach: Reach) -> Value:
    """A column that says which of a window's rows lie within the recording."""
    places = time.places(reach).reshape(-1, 1)
    return (places > -1).op("And", places < time.n_rows)


def mirrored(rows: Value, time: TimeAxis, reach: Reach, known: int, repeat_end: bool) -> Value:
    """A window whose ends are continued as by `doae.stages.features.mirrored`."""
    if reach == Reach():
        return rows
    places = time.places(reach)
    size = time.n_rows.op("Min", known).where(places < 0, time.n_rows)
    repeats = int(repeat_end)
    period = ((size + (repeats - 1)) * 2).op("Max", 1)
    # Runtimes disagree on the remainder of a negative number, so the start is turned over first.
    places = places.op("Max", places * -1 - repeats).op("Mod", period)
    places = places.op("Min", period - repeats - places)
    return time.gathered(rows, reach, places)


def with_past(rows: Value, time: TimeAxis, back: int) -> Value:
    """A window in which the first row also stands for all before it."""
    if not back:
        return rows
    reach = Reach(back=back)
    return time.gathered(rows, reach, time.places(reach).op("Max", 0))


def previous(rows: Value, time: TimeAxis) -> Value:
    """Each row's values in the row before; NaN for the first."""
    return time.padded(rows, Reach(back=1), np.nan).trimmed(0, 1)


def held(rows: Value, time: TimeAxis, limit: int) -> Value:
    """As `doae.recordings.resample.hold_last`. Each pass doubles the gap that is bridged."""
    window = time.padded(rows, Reach(back=limit), np.nan)
    bridged = 0
    while bridged < limit:
        shift = min(bridged + 1, limit - bridged)
        later = window.trimmed(shift, 0)
        window = window.trimmed(0, shift).where(later.op("IsNaN"), later)
        bridged += shift
    return window


def recent_sums(rows: Value, time: TimeAxis, length: int) -> Value:
    """The sums of the latest `length` rows, or of as many as there have been."""
    return moving_sums(time.padded(rows, Reach(back=length - 1), 0), length)


def moving_sums(window: Value, length: int) -> Value:
    """The sum of each `length` rows in turn, from two sums of half as many.

    A running total would lose its precision in float32.
    """
    if length == 1:
        return window
    if length % 2:
        return moving_sums(window.trimmed(0, 1), length - 1) + window.trimmed(length - 1, 0)
    half = length // 2
    sums = moving_sums(window, half)
    return sums.trimmed(0, half) + sums.trimmed(half, 0)
