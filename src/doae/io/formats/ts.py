"""aeon's and sktime's .ts: a case a line, with colons between its channels and label."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import NotARecording
from doae.io.options import Options
from doae.io.text.dialect import line_error, read_text
from doae.io.text.stamps import read_stamps
from doae.io.text.writer import tidy_name
from doae.recordings.recording import Recording, check_size
from doae.recordings.timing import find_timing

BETWEEN_PAIRS = re.compile(r"(?<=\))\s*:")
PAIR = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path, options: Options) -> list[Recording]:
    tags, recordings = {}, []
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
        name = f"{path}#{len(recordings) + 1}"
        read_case = _stamped_case if tags.get("@timestamps") else _case
        try:
            recording = read_case(line, name, number, options)
        except ValueError as cause:
            if type(cause) is not ValueError:
                raise
            problem = f"{cause}. Correct it, or write ? for a missing value."
            raise line_error(path, number, problem) from cause
        if label and tags.get("@classlabel"):
            recording = recording.replace(labels=tidy_name(label))
        recordings.append(recording)
    if not recordings:
        raise NotARecording(path, "it has no cases below a line @data")
    return recordings


def _case(line: str, name: str, number: int, options: Options) -> Recording:
    """A shorter channel ends in missing values."""
    series = [_numbers(part.split(",")) for part in line.split(":")]
    length = max(map(len, series))
    check_size(name, length, len(series))
    columns = [np.pad(x, (0, length - len(x)), constant_values=np.nan) for x in series]
    return Recording(np.column_stack(columns), rate=options.rate, name=name)


def _stamped_case(line: str, name: str, number: int, options: Options) -> Recording:
    pairs = [
        (stamp.strip(), value, channel)
        for channel, part in enumerate(BETWEEN_PAIRS.split(line))
        for stamp, value in PAIR.findall(part)
    ]
    if not pairs:
        raise ValueError("no (time,value) pairs, though the header promises them")
    stamps, values, channels = zip(*pairs, strict=True)
    numeric = re.fullmatch(r"[-+.\de]+(?<!-\d\d)", stamps[0])
    moments, rows = np.unique(_numbers(stamps) if numeric else stamps, return_inverse=True)
    check_size(name, len(moments), channels[-1] + 1)
    table = np.full((len(moments), channels[-1] + 1), np.nan)
    table[rows, channels] = _numbers(values)
    column, notes = pd.Series(moments, [number] * len(moments), name="time"), []
    unit = options.time_unit or ""
    times, clock = read_stamps(name, column, unit, options.rate, options.day_first, notes)
    rate, gaps, remarks = find_timing(times)
    return Recording(
        table,
        rate=rate,
        name=name,
        times=times,
        clock=clock,
        boundaries=gaps,
        notes=notes + remarks,
    )


def _numbers(cells: list[str] | tuple[str, ...]) -> np.ndarray:
    return np.array(["nan" if cell.strip() in ("?", "") else cell for cell in cells], dtype=float)
