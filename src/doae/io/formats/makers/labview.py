"""LabVIEW's LVM: segments of rows, each under a header with a column for each channel.

Times stand in no column, in one, or in one before each channel. Without them, a channel's
samples are Delta_X apart.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import NotARecording
from doae.io.formats.makers.export import Export, header_number
from doae.io.table import Table
from doae.io.text.dialect import line_error, padded, split_rows
from doae.recordings.clock import Clock
from doae.recordings.recording import Recording
from doae.recordings.timing import rate_of

TIMES = "X_Value"
COMMENT = "Comment"
# From its first property, which is a word, down to the row of names.
HEADER = re.compile(r'^(?:(?!NaN|Inf)"?[A-Za-z*].*\n[\s,;"]*)*?"?X_Value.*$', re.MULTILINE)


class Segment(NamedTuple):
    line: int
    """That of its row of names."""
    properties: dict[str, list[str]]
    """Each row of its header, under its first cell."""

    def cell(self, name: str, column: int = 1) -> str:
        return padded(self.properties.get(name, []), column + 1)[column]

    def number(self, name: str) -> float:
        """The first channel's; 0 if it is not stated."""
        return float(np.nan_to_num(header_number(self.cell(name))))

    def start(self) -> float:
        """Seconds since 1970; NaN if it is not stated."""
        stamp = f"{self.cell('Date')} {self.cell('Time').replace(',', '.')}"
        start = pd.to_datetime(stamp, errors="coerce")
        return np.nan if pd.isna(start) else start.timestamp()


def read_labview(file: Export) -> list[Recording]:
    segments = _segments(file)
    first = segments[0]
    if first.cell("X_Dimension") not in ("Time", ""):
        raise NotARecording(file.source, f"its rows run along {first.cell('X_Dimension')}")
    names = first.properties[TIMES]
    units = ["", *first.properties.get("Y_Unit_Label", [])[1:]]
    # Empty lines stand in for the headers, so that the others keep their numbers.
    data = replace(file, text=HEADER.sub(lambda match: "\n" * match[0].count("\n"), file.text))
    table = data.table(names, file.find(TIMES) + 1, units)

    columns = list(table.rows.columns)
    channels = defaultdict(list)
    times = columns[0]
    for at, name in enumerate(names):
        if name == TIMES:
            times = columns[at]
        elif name != COMMENT and table.rows[columns[at]].notna().any():
            has_times = table.rows[times].notna().any()
            step = None if has_times else file.positive(first.cell("Delta_X", at), "Delta_X")
            channels[times, step].append(columns[at])
    if not channels:
        raise NotARecording(file.source, "it has no signal")
    sensors = [
        _sensor(file, table, segments, times, step, own) for (times, step), own in channels.items()
    ]
    used = {name for own in channels.values() for name in own}
    notes = [f'"{x}" is set aside' for x in columns if x not in used and not x.startswith(TIMES)]
    clock = None if np.isnan(first.start()) else Clock(first.start())
    return [file.joined(sensors).replace(clock=clock).with_notes(notes)]


def _segments(file: Export) -> list[Segment]:
    segments = []
    line = 1
    counted = 0
    for match in HEADER.finditer(file.text):
        line += file.text.count("\n", counted, match.end())
        counted = match.end()
        rows = split_rows(file.source, match[0], file.delimiter)
        segments.append(Segment(line, {row.cells[0]: row.cells for row in rows}))
        if TIMES not in segments[-1].properties:
            raise line_error(file.source, line, "its cells are not parted like the data's.")
        if segments[-1].properties[TIMES] != segments[0].properties[TIMES]:
            raise line_error(file.source, line, "the channels change. Split the file here.")
    return segments


def _sensor(
    file: Export,
    table: Table,
    segments: list[Segment],
    times: str,
    step: float | None,
    channels: list[str],
) -> Recording:
    """Channels that share a column of times, or else a `step`."""
    is_present = table.rows[channels if step else [times]].notna().any(axis=1)
    table = table.with_rows(table.rows[is_present])
    numbers = np.searchsorted([segment.line for segment in segments], table.rows.index) - 1
    if step:
        first_rows = np.searchsorted(numbers, numbers)
        starts = np.array([segment.number("X0") for segment in segments])
        seconds = starts[numbers] + (np.arange(len(numbers)) - first_rows) * step
    else:
        seconds = file.numbers(table, times)
    if len(segments) > 1 and (np.diff(seconds) <= 0)[np.diff(numbers) > 0].any():
        seconds = _end_to_end(seconds, numbers, segments, step or segments[0].number("Delta_X"))
    signals = table.with_rows(table.rows[channels])
    return file.sensor(signals, seconds, rate_of(step) if step else None)


def _end_to_end(
    seconds: np.ndarray, numbers: np.ndarray, segments: list[Segment], step: float
) -> np.ndarray:
    """Where each segment counts from zero, its header's time says when it began."""
    starts = [segment.start() for segment in segments]
    parts = []
    earliest = 0.0
    for rows in np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(numbers)) + 1):
        stated = starts[numbers[rows[0]]] - starts[0]
        start = np.fmax(stated, earliest)
        parts.append(start + seconds[rows] - seconds[rows[0]])
        earliest = parts[-1][-1] + step
    return np.concatenate(parts)
