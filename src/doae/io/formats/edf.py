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
from doae.io.tables.columns import is_marker
from doae.io.tables.sensors import align
from doae.io.text.dialect import distinct
from doae.recordings.clock import Clock
from doae.recordings.recording import Event, Recording, check_size

EDF_SUFFIXES = (".edf", ".bdf")
KIND = "EDF or BDF"


def read_edf(path: Path, options: Options) -> list[Recording]:
    with parsing(path, KIND):
        edf = _open(path)
        named = dict(zip(distinct(x.label for x in edf.signals), edf.signals, strict=True))
        markers = [name for name in named if is_marker(name, options)]
        events, clock = _events(edf), _clock(edf)
        if len(markers) == len(named) or not edf.num_data_records:
            reason = f"it has {len(events)} annotations and no signal; --labels attaches them"
            raise OnlyLabels(path, reason)
        check_size(path, 1, len(named))
        starts, sensors = _record_starts(edf), []
        pauses = np.flatnonzero(np.diff(starts) > edf.data_record_duration * 1.001) + 1
        for name, signal in named.items():
            if name not in markers:
                count, rate = signal.samples_per_data_record, signal.sampling_frequency
                times = (starts[:, None] + np.arange(count) / rate).ravel()
                details = {"name": str(path), "times": times, "boundaries": pauses * count}
                sensors.append(Recording(signal.data, [name], rate, **details))
    recording = align(sensors, str(path), options.rate)
    notes = [*recording.notes, *(f'"{name}" is a marker, set aside' for name in markers)]
    if _promised_records(path) > edf.num_data_records:
        notes.append(f"assumed that the file is cut short: it ends after {edf.duration:g} s")
    return [recording.replace(clock=clock, events=events, notes=notes)]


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
        return int(file.read(244)[236:])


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
