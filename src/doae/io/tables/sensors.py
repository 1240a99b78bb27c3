"""Bringing signals that have their own times and rates onto one grid."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from doae.errors import DoaeError
from doae.io.text.dialect import distinct
from doae.recordings.recording import Recording, check_size
from doae.recordings.resample import nearest, resample, spread


def align(sensors: Sequence[Recording], name: str, rate: float | None) -> Recording:
    """All their channels at `rate`, or else the highest of theirs. Their times share one zero.

    A sensor is missing where it has no frames, and there is a gap where none has.
    """
    rates = sorted({sensor.rate or 1 for sensor in sensors}, reverse=True)
    rate = rate or rates[0]
    # Each unbroken stretch of each sensor, with the time until which its last frame stands.
    parts = [
        (number, sensor.values[span], times, times[-1] + sensor.period)
        for number, sensor in enumerate(sensors)
        for span in sensor.segments
        for times in [spread(sensor.times[span])]
    ]
    spans: list[list[float]] = []
    for start, end in sorted((times[0], end) for *_, times, end in parts):
        if spans and start < spans[-1][1] + 1 / rate:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    counts = np.round(np.diff(spans)[:, 0] * rate).clip(1)
    edges = np.cumsum([0, *(len(sensor.channels) for sensor in sensors)])
    check_size(name, counts.sum(), edges[-1])
    grid = np.concatenate([x[0] + np.arange(n) / rate for x, n in zip(spans, counts, strict=True)])
    values, labels = np.full((len(grid), edges[-1]), np.nan), np.full(len(grid), None)
    for number, part, times, end in parts:
        rows = slice(*np.searchsorted(grid, np.array([times[0], end]) - 0.5 / rate))
        if len(own := grid[rows]):
            same = len(own) == len(times) and np.abs(own - times).max() < 1e-3 / rate
            values[rows, edges[number] : edges[number + 1]] = (
                part if same else resample(part, times, own)
            )
    for sensor in sensors:
        if sensor.labels is not None:
            frames = nearest(sensor.times, grid)
            near = np.abs(sensor.times[frames] - grid) <= sensor.period
            given = near & np.not_equal(sensor.labels, np.array(None))[frames]
            labels[given] = sensor.labels[frames[given]]
    notes = [note for sensor in sensors for note in sensor.notes]
    if rates != [rate]:
        listed = ", ".join(f"{x:.5g}" for x in rates)
        notes.append(f"signals at {listed} Hz are resampled to {rate:.5g} Hz; --rate sets another")
    return Recording(
        values,
        [channel for sensor in sensors for channel in sensor.channels],
        rate,
        labels if any(sensor.labels is not None for sensor in sensors) else None,
        name=name,
        times=grid,
        boundaries=np.cumsum(counts),
        notes=list(dict.fromkeys(notes)),
    )


def join_files(sensors: Sequence[Recording], name: str, rate: float | None) -> Recording:
    """One recording from several files, with each file's name before those of its channels."""
    first, prefixes = sensors[0], sensor_names([str(sensor.name) for sensor in sensors])
    kinds = [sensor.calendar and sensor.calendar.dated for sensor in sensors]
    subjects = {sensor.subject.casefold(): sensor.subject for sensor in sensors if sensor.subject}
    if len(subjects) > 1:
        raise DoaeError(
            f"{name}: the files to join are of the subjects {', '.join(subjects.values())}. "
            "Give each recording a folder, or find its name in the paths with --join-pattern."
        )
    shifted = []
    for sensor, prefix, kind in zip(sensors, prefixes, kinds, strict=True):
        if not sensor.rate:
            raise sensor.error("it has no times to join on. Give a time column, or --rate.")
        if kind != kinds[0]:
            raise sensor.error(
                f"it tells time in another way than {first.name}. To join them, give both dates, "
                "or both seconds from the same moment."
            )
        shift = (
            sensor.calendar.zero - first.calendar.zero if sensor.calendar and first.calendar else 0
        )
        channels = [f"{prefix} {channel}" for channel in sensor.channels]
        shifted.append(sensor.replace(times=sensor.times + shift, channels=channels))
    late, early = max(shifted, key=lambda x: x.times[0]), min(shifted, key=lambda x: x.times[-1])
    if late.times[0] > early.times[-1]:
        raise late.error(
            f"it starts {late.times[0] - early.times[-1]:g} s after {early.name} ends, so they "
            "cannot be joined. Check their clocks, or group the files with --join-pattern."
        )
    joined = align(shifted, name, rate)
    return joined.replace(
        subject=next(iter(subjects.values()), None),
        clock=first.clock,
        notes=[f"joined on time: {', '.join(prefixes)}", *joined.notes],
    )


def sensor_names(files: Sequence[str]) -> list[str]:
    """What tells the files apart, less the dates and serial numbers that change from day to day.

    >>> sensor_names(["day1/s01_hip_20210820.csv", "day1/s01_left_arm_20210821.csv"])
    ['hip', 'left arm']
    """
    stems = [re.sub(r"\.\w+(?=#|$)", "", PurePosixPath(file).name) for file in files]
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]
    shared = set.intersection(*map(set, words))
    for dropped in (r"\d{3,}", ""):
        names = [
            " ".join(x for x in own if x not in shared and not re.fullmatch(dropped, x))
            for own in words
        ]
        if all(names) and len(set(names)) == len(names):
            return names
    return distinct(stems)
