"""EDF and BDF, with their annotations."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from doae.errors import OnlyLabels
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.columns import Role, is_marker
from doae.io.tables.sensors import align
from doae.io.text.decoding import encoding_of
from doae.recordings.clock import Clock
from doae.recordings.details import Assumption, Event, Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording, check_size

EDF_SUFFIXES = (".edf", ".bdf")
KIND = "EDF or BDF"
# Where the header has the number of data records, their duration, and the number of signals.
RECORD_COUNT_BYTES = slice(236, 244)
DURATION_BYTES = slice(244, 252)
SIGNAL_COUNT_BYTES = slice(252, 256)
# It has this many bytes for the file, and as many for each signal.
HEADER_BYTES = 256
# Of those for each signal, these hold its ranges.
RANGE_BYTES = (104, 136)
# A time-stamped annotation list: an onset, perhaps a duration, and texts.
ANNOTATIONS = re.compile(rb"([-+][\d.]+)(?:\x15([\d.]*))?\x14([^\0]*)")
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
        units = {name: x.physical_dimension for name, x in named.items() if _has_range(x)}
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
    for name in named:
        if name not in units and name not in markers:
            notes.append(Assumption(f'"{name}" has no valid range, so it is read as raw counts'))
    if _promised_records(path) > edf.num_data_records:
        notes.append(
            Assumption(f"assumed that the file is cut short: it ends after {edf.duration:g} s")
        )
    recording = align(sensors, source, options.rate)
    return [recording.replace(clock=clock, events=events, units=units).with_notes(notes)]


def _sensor(
    name: str, signal: Any, starts: np.ndarray, after_pauses: np.ndarray, source: Source
) -> Recording:
    """One signal, given when each record starts and which records follow a pause."""
    count = signal.samples_per_data_record
    rate = signal.sampling_frequency
    times = (starts[:, None] + np.arange(count) / rate).ravel()
    boundaries = after_pauses * count
    return Recording(signal.data, [name], rate, source=source, times=times, boundaries=boundaries)


def _has_range(signal: Any) -> bool:
    try:
        return signal.physical_min != signal.physical_max and (
            signal.digital_min != signal.digital_max
        )
    except ValueError:
        return False


def read_annotations(path: Path) -> tuple[list[Event], Clock]:
    with parsing(path, KIND):
        edf = _open(path)
        return _events(edf), _clock(edf) or Clock(0, dated=False)


def _open(path: Path) -> Any:
    edfio = require("edfio", "edf", path)
    with path.open("rb") as file:
        data = _tidied_header(file) + file.read()
    is_bdf = data.startswith(b"\xff")
    # The standard asks for ASCII, but units such as µV are common.
    return (edfio.read_bdf if is_bdf else edfio.read_edf)(data, header_encoding="latin-1")


def _tidied_header(file: BinaryIO) -> bytes:
    """Some writers pad with zero bytes, or use their country's decimal comma."""
    header = bytearray(file.read(HEADER_BYTES).replace(b"\0", b" "))
    n_signals = int(header[SIGNAL_COUNT_BYTES])
    header += file.read(n_signals * HEADER_BYTES).replace(b"\0", b" ")
    ranges = slice(*(HEADER_BYTES + n_signals * at for at in RANGE_BYTES))
    for numbers in (DURATION_BYTES, ranges):
        header[numbers] = header[numbers].replace(b",", b".")
    return bytes(header)


def _promised_records(path: Path) -> int:
    """The header's count, which edfio replaces by the true one."""
    with path.open("rb") as file:
        return int(file.read(RECORD_COUNT_BYTES.stop)[RECORD_COUNT_BYTES].strip(b"\0"))


def _events(edf: Any) -> list[Event]:
    """edfio takes only UTF-8, as the standard says, but many writers use their own code page."""
    data = b"\0".join(signal.digital.tobytes() for signal in edf._annotation_signals)
    lists = ANNOTATIONS.findall(data)
    if not lists:
        return []
    encoding = encoding_of(b" ".join(texts for *_, texts in lists).replace(b"\x14", b" "))
    # The first list tells when the first record starts, by having no text at first.
    first_onset, _, first_texts = lists[0]
    zero = float(first_onset) if first_texts.startswith(b"\x14") else 0.0
    events = []
    for onset, length, texts in lists:
        start = round(float(onset) - zero, 9)
        for text in texts.decode(encoding or "utf-8", errors="replace").split("\x14"):
            # Where a writer leaves out a terminator, the next annotation's time is read as text.
            if text and not re.fullmatch(r"[-+]\d+\.\d+", text):
                events.append(Event(start, start + float(length or 0), text))
    return sorted(events)


def _clock(edf: Any) -> Clock | None:
    """The date, or the time too, may be anonymised."""
    with suppress(ValueError):
        return Clock(pd.Timestamp(edf.startdatetime).timestamp())
    with suppress(ValueError):
        return Clock(pd.Timedelta(edf.starttime.isoformat()).total_seconds(), dated=False)
    return None


def _record_starts(edf: Any) -> np.ndarray:
    """In a discontinuous file, each record's annotations begin with its time."""
    if not edf.reserved.startswith(("EDF+D", "BDF+D")):
        return np.arange(edf.num_data_records) * edf.data_record_duration
    # edfio has no public way to these.
    records = edf._timekeeping_signal.digital.reshape(edf.num_data_records, -1)
    starts = np.array([float(record.tobytes().partition(b"\x14")[0]) for record in records])
    return starts - starts[0]
