"""Naming the reading options that made no difference to any recording."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from doae.io.formats.compression import kind_of
from doae.io.formats.csv import CSV_SUFFIXES
from doae.io.formats.parquet import PARQUET_SUFFIXES
from doae.io.formats.spreadsheets import SPREADSHEET_SUFFIXES
from doae.io.options import Options
from doae.io.readers import READERS
from doae.io.text.time_units import is_near_rate, per_second
from doae.recordings.recording import Recording

WITH_HEADERS = (*CSV_SUFFIXES, *SPREADSHEET_SUFFIXES)
WITH_COLUMNS = (*WITH_HEADERS, *PARQUET_SUFFIXES, ".npy", ".npz")


class Use(NamedTuple):
    applies: Callable[[Recording, Options], bool]
    otherwise: str


def _is_kind(recording: Recording, suffixes: Sequence[str]) -> bool:
    """A file of no known kind is read as text, and a joined recording may be of any."""
    suffix = kind_of(Path(recording.source.file))
    return suffix in suffixes or suffix not in READERS


def _has_columns(recording: Recording, _: Options) -> bool:
    return _is_kind(recording, WITH_COLUMNS)


def _has_dates(recording: Recording, _: Options) -> bool:
    return recording.calendar is not None and recording.calendar.dated


def _has_unit(recording: Recording, options: Options) -> bool:
    """Numbers have one, also a spreadsheet's days and Unix times in a zone; and so has 08:00."""
    clock = recording.clock
    is_days = per_second(options.time_unit or "") == per_second("days")
    return recording.has_times and (not clock or not clock.dated or not clock.zero or is_days)


NO_TABLE = "no file is a table"
USES = {
    "rate": Use(
        lambda r, options: is_near_rate(r.rate or 0, options.rate or 1), "the files state their own"
    ),
    "time_column": Use(_has_columns, NO_TABLE),
    "time_unit": Use(_has_unit, "no file gives its times as numbers"),
    "day_first": Use(_has_dates, "no recording has dates"),
    "timezone": Use(_has_dates, "no recording has dates"),
    "header_line": Use(lambda r, _: _is_kind(r, WITH_HEADERS), "no file is text or a spreadsheet"),
    "missing_values": Use(_has_columns, NO_TABLE),
    "min_likelihood": Use(
        # 0 asks for nothing, and is what older models read every file with.
        lambda r, options: r.motion.tracker_file is not None or not options.min_likelihood,
        "no file is from DeepLabCut or SLEAP",
    ),
    "key_columns": Use(_has_columns, NO_TABLE),
    "value_columns": Use(_has_columns, NO_TABLE),
    "split_column": Use(_has_columns, NO_TABLE),
    "max_gap": Use(lambda r, _: r.max_gap is not None, "no file is a log with times"),
}


def unused_options(recordings: Sequence[Recording], options: Options) -> list[str]:
    """A remark for each option that was given, and applies to none of the recordings."""
    remarks = []
    for name, use in USES.items():
        is_given = getattr(options, name) not in (None, (), [])
        if is_given and not any(use.applies(recording, options) for recording in recordings):
            option = "month_first" if name == "day_first" and not options.day_first else name
            remarks.append(f"--{option.replace('_', '-')} is not used, since {use.otherwise}.")
    return remarks
