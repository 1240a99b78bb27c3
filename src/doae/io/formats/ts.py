"""aeon's and sktime's .ts: a case a line, with colons between its channels and label."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.io.options import Options
from doae.io.text.decoding import read_text
from doae.io.text.dialect import line_error
from doae.io.text.stamps import read_stamps, require_rising
from doae.recordings.details import Source
from doae.recordings.names import tidy_name
from doae.recordings.recording import Recording, check_size
from doae.recordings.timing import find_timing

BETWEEN_PAIRS = re.compile(r"(?<=\))\s*:")
PAIR = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path, options: Options) -> list[Recording]:
    tags = {}  # Whether each of the header's says true.
    recordings = []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if not line or line[0] in "#%":
            continue
        if "@data" not in tags:
            tag, *words = line.lower().split()
            tags[tag] = words[:1] == ["true"]
            continue
        label = None
        if tags.get("@classlabel") or tags.get("@targetlabel"):
            line, _, label = line.rpartition(":")
        source = Source(str(path)).within(len(recordings) + 1)
        try:
            if tags.get("@timestamps"):
                recording = _stamped_case(line, source, number, options)
            else:
                recording = _case(line, source, options)
        except DoaeError:
            raise
        except ValueError as cause:
            problem = f"{cause}. Correct it, or write ? for a missing value."
            raise line_error(path, number, problem) from cause
        if label and tags.get("@classlabel"):
            recording = recording.replace(labels=tidy_name(label))
        recordings.append(recording)
    if not recordings:
        raise NotARecording(path, "it has no cases below a line @data")
    return recordings


def _case(line: str, source: Source, options: Options) -> Recording:
    """A shorter channel ends in missing values."""
    series = [_numbers(part.split(",")) for part in line.split(":")]
    length = max(map(len, series))
    check_size(source, length, len(series))
    columns = [np.pad(x, (0, length - len(x)), constant_values=np.nan) for x in series]
    return Recording(np.column_stack(columns), rate=options.rate, source=source)


def _stamped_case(line: str, source: Source, number: int, options: Options) -> Recording:
    pairs = [
        (stamp.strip(), value, channel)
        for channel, part in enumerate(BETWEEN_PAIRS.split(line))
        for stamp, value in PAIR.findall(part)
    ]
    if not pairs:
        raise ValueError("no (time,value) pairs, though the header promises them")
    stamps, values, channels = zip(*pairs, strict=True)
    is_numeric = re.fullmatch(r"[-+.\de]+(?<!-\d\d)", stamps[0])  # But no date like 2024-05-31.
    moments, rows = np.unique(_numbers(stamps) if is_numeric else stamps, return_inverse=True)
    check_size(source, len(moments), channels[-1] + 1)
    table = np.full((len(moments), channels[-1] + 1), np.nan)
    table[rows, channels] = _numbers(values)
    column = pd.Series(moments, index=[number] * len(moments), name="time")
    unit = options.time_unit or ""
    times, clock, stamp_notes = read_stamps(source, column, unit, options.rate, options.day_first)
    require_rising(source, column, times)
    rate, gaps, timing_notes = find_timing(times)
    return Recording(
        table,
        rate=rate,
        source=source,
        times=times,
        clock=clock,
        boundaries=gaps,
        notes=[*stamp_notes, *timing_notes],
    )


def _numbers(cells: list[str] | tuple[str, ...]) -> np.ndarray:
    return np.array(["nan" if cell.strip() in ("?", "") else cell for cell in cells], dtype=float)
