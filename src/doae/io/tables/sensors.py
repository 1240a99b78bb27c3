"""Bringing signals that have their own times and rates onto one grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.details import Source
from doae.recordings.recording import Recording, check_size
from doae.recordings.resample import nearest, resample, spread

# Frames within this share of a step of the grid are on it, and are copied as they are.
ON_GRID = 1e-3


class SensorSegment(NamedTuple):
    """An unbroken stretch of one sensor."""

    columns: slice
    """Where its channels go among those of all the sensors."""
    values: np.ndarray
    times: np.ndarray
    end: float
    """The time until which its last frame stands."""


def align(sensors: Sequence[Recording], source: Source, rate: float | None) -> Recording:
    """All their channels at `rate`, or else the highest of theirs. Their times share one zero.

    A sensor is missing where it has no frames, and there is a gap where none has.
    """
    rates = sorted({sensor.rate or 1 for sensor in sensors}, reverse=True)
    rate = rate or rates[0]
    channels = [channel for sensor in sensors for channel in sensor.channels]
    segments = _segments(sensors)
    starts, ends = _covered(segments, rate).T
    counts = np.round((ends - starts) * rate).clip(1)
    check_size(source, counts.sum(), len(channels))
    grid = np.concatenate(
        [start + np.arange(count) / rate for start, count in zip(starts, counts, strict=True)]
    )
    values = np.full((len(grid), len(channels)), np.nan)
    for segment in segments:
        half_step = 0.5 / rate
        rows = slice(*np.searchsorted(grid, np.array([segment.times[0], segment.end]) - half_step))
        if rows.stop > rows.start:
            values[rows, segment.columns] = _at_times(segment, grid[rows], rate)
    notes = [note for sensor in sensors for note in sensor.notes]
    if rates != [rate]:
        listed = ", ".join(f"{x:.5g}" for x in rates)
        notes.append(f"signals at {listed} Hz are resampled to {rate:.5g} Hz; --rate sets another")
    return Recording(
        values,
        channels,
        rate,
        _labels(sensors, grid),
        source=source,
        times=grid,
        boundaries=np.cumsum(counts),
        states={name: state for sensor in sensors for name, state in sensor.states.items()},
        notes=list(dict.fromkeys(notes)),
    )


def _segments(sensors: Sequence[Recording]) -> list[SensorSegment]:
    segments = []
    first_column = 0
    for sensor in sensors:
        columns = slice(first_column, first_column + len(sensor.channels))
        first_column = columns.stop
        for span in sensor.segments:
            times = spread(sensor.times[span])
            end = times[-1] + sensor.period
            segments.append(SensorSegment(columns, sensor.values[span], times, end))
    return segments


def _covered(segments: Sequence[SensorSegment], rate: float) -> np.ndarray:
    """(stretches, 2): the start and end of each stretch in which some sensor has frames."""
    stretches: list[tuple[float, float]] = []
    for start, end in sorted((segment.times[0], segment.end) for segment in segments):
        if stretches and start < stretches[-1][1] + 1 / rate:
            start, earlier_end = stretches.pop()
            end = max(end, earlier_end)
        stretches.append((start, end))
    return np.array(stretches)


def _at_times(segment: SensorSegment, grid: np.ndarray, rate: float) -> np.ndarray:
    if len(grid) == len(segment.times) and np.abs(grid - segment.times).max() < ON_GRID / rate:
        return segment.values
    return resample(segment.values, segment.times, grid)


def _labels(sensors: Sequence[Recording], grid: np.ndarray) -> np.ndarray | None:
    """Those of each sensor's nearest frame. A later sensor's override an earlier one's."""
    labelled = [sensor for sensor in sensors if sensor.has_labels]
    if not labelled:
        return None
    labels = np.full(len(grid), None)
    for sensor in labelled:
        frames = nearest(sensor.times, grid)
        own = sensor.runs.at(frames)
        is_near = np.abs(sensor.times[frames] - grid) <= sensor.period
        given = is_near & pd.notna(own)
        labels[given] = own[given]
    return labels
