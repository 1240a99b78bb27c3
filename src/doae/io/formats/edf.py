"""EDF and BDF, with their annotations."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import OnlyLabels
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.columns import Role, is_marker
from doae.io.tables.sensors import align
from doae.recordings.clock import Clock
from doae.recordings.details import Assumption, Event, Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording, check_size

EDF_SUFFIXES = (".edf", ".bdf")
KIND = "EDF or BDF"
# Where the header has the number of data records.
RECORD_COUNT_BYTES = slice(236, 244)
# Records' starts are written in decimals, so one may seem a little late with no pause before it.
PAUSE_RECORDS = 1.001


def read_edf(path: Path, options: Options) -> list[Recording]:
    source = Source(str(path))
    with parsing(path, KIND):
        edf = _open(path)
        named = dict(zip(distinct(x.label for x in edf.signals), edf.signals, strict=True))
        markers = [name for name in named if is_marker(name, options)]
        events = _events(edf)
        clock = _clock(edf)
        if len(markers) == len(named) or not edf.num_data_records:
            reason = f"it has {len(events)} annotations and no signal; --labels attaches them"
            raise OnlyLabels(path, reason)
        check_size(path, 1, len(named))
        starts = _record_starts(edf)
        after_pauses = (
            np.flatnonzero(np.diff(starts) > PAUSE_RECORDS * edf.data_record_duration) + 1
        )
        sensors = [
            _sensor(name, signal, starts, after_pauses, source)
            for name, signal in named.items()
            if name not in markers
        ]
    notes = [Role.MARKER.note(name) for name in markers]
    if _promised_records(path) > edf.num_data_records:
        notes.append(
            Assumption(f"assumed that the file is cut short: it ends after {edf.duration:g} s")
        )
    recording = align(sensors, source, options.rate)
    return [recording.replace(clock=clock, events=events).with_notes(notes)]


def _sensor(
    name: str, signal: Any, starts: np.ndarray, after_pauses: np.ndarray, source: Source
) -> Recording:
    """One signal, given when each record starts and which records follow a pause."""
    count = signal.samples_per_data_record
    rate = signal.sampling_frequency
    times = (starts[:, None] + np.arange(count) / rate).ravel()
    boundaries = after_pauses * count
    return Recording(signal.data, [name], rate, source=source, times=times, boundaries=boundaries)


def read_annotations(path: Path) -> tuple[list[Event], Clock]:
    with parsing(path, KIND):
        edf = _open(path)
        return _events(edf), _clock(edf)


def _open(path: Path) -> Any:
    edfio = require("edfio", "edf", path)
    with path.open("rb") as file:
        is_bdf = file.read(1) == b"\xff"
    # The standard asks for ASCII, but units such as µV are common.
    return (edfio.read_bdf if is_bdf else edfio.read_edf)(path, header_encoding="latin-1")


def _promised_records(path: Path) -> int:
    """The header's count, which edfio replaces by the true one."""
    with path.open("rb") as file:
        return int(file.read(RECORD_COUNT_BYTES.stop)[RECORD_COUNT_BYTES])


def _events(edf: Any) -> list[Event]:
    # Where a writer leaves out a terminator, the next annotation's time is read as text.
    return [
        Event(onset, onset + (length or 0), text)
        for onset, length, text in edf.annotations
        if text and not re.fullmatch(r"[-+]\d+\.\d+", text)
    ]


def _clock(edf: Any) -> Clock:
    with suppress(ValueError):  # The date is anonymised.
        return Clock(pd.Timestamp(edf.startdatetime).timestamp())
    return Clock(pd.Timedelta(edf.starttime.isoformat()).total_seconds(), dated=False)


def _record_starts(edf: Any) -> np.ndarray:
    """In a discontinuous file, each record's annotations begin with its time."""
    if not edf.reserved.startswith(("EDF+D", "BDF+D")):
        return np.arange(edf.num_data_records) * edf.data_record_duration
    # edfio has no public way to these.
    records = edf._timekeeping_signal.digital.reshape(edf.num_data_records, -1)
    starts = np.array([float(record.tobytes().partition(b"\x14")[0]) for record in records])
    return starts - starts[0]
