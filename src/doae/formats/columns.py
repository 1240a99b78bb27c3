"""Deciding which columns of a table are time, labels, subject and signals."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.formats.clock import UNITS, rate_and_gaps, to_seconds, words_of
from doae.formats.output import unescape
from doae.formats.table import read_table
from doae.formats.text import line_error
from doae.recordings.recording import Recording

LABEL_NAMES = ("label", "labels")
SUBJECT_NAMES = ("subject", "subject id", "participant", "participant id")
TIME_NAMES = ("time", "timestamp", "time stamp", "datetime", "date time")
TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "date", "elapsed", "t", "ts"}
COUNTER_WORDS = {"index", "idx", "frame", "sample", "counter", "packet", "row", "seq", "unnamed"}


@dataclass(frozen=True)
class Columns:
    """The names that a user gave to the columns that are not signals."""

    time: str | None = None
    label: str | None = None
    subject: str | None = None

    def is_text(self, name: str) -> bool:
        given = [_plain(name) for name in (self.label, self.subject) if name]
        return _plain(name) in (*given, *LABEL_NAMES, *SUBJECT_NAMES)


def read_csv(path: Path, columns: Columns, rate: float | None) -> Recording:
    return from_table(read_table(path, columns.is_text), str(path), columns, rate)


def from_table(table: pd.DataFrame, source: str, columns: Columns, rate: float | None) -> Recording:
    """A recording of the table's signals. `rate` applies only if the table has no time."""
    table = table.rename(columns=str)
    if not table.columns.is_unique:
        raise DoaeError(f"{source}: two columns share a name. Give each its own.")
    label = _find(table, columns.label, LABEL_NAMES)
    subject = _find(table, columns.subject, SUBJECT_NAMES)
    clocks = _time_columns(table, columns.time)
    if columns.time and not _find(table, columns.time, ()):
        raise DoaeError(
            f'{source} has no column "{columns.time}". Choose from: {", ".join(table.columns)}.'
        )
    notes, signals = [], []
    for name in table.columns:
        if name in clocks:
            notes.append(f'"{name}" is time')
        elif columns.is_text(name):
            role = "label" if name == label else "subject" if name == subject else None
            notes.append(f'"{name}" is the {role}' if role else f'"{name}" is set aside')
        elif table[name].dtype.kind not in "fiub":
            notes.append(f'"{name}" is text, set aside')
        elif _is_counter(table[name]) or (name.startswith("unnamed") and table[name].isna().all()):
            notes.append(f'"{name}" is a counter or empty, set aside')
        else:
            signals.append(name)
    if not signals or table.empty:
        raise DoaeError(
            f"{source} has no signal ({'; '.join(notes) or 'it is empty'}). "
            "If it is not a recording, move it out of the folder."
        )
    times, gaps = None, ()
    if clocks:
        unit = table.attrs.get("units", {}).get(clocks[0], "")
        times = to_seconds(source, _stamps(table, clocks), unit, notes)
        rate, gaps = rate_and_gaps(times)
    return Recording(
        table[signals],
        rate=rate,
        labels=None if label is None else _tidy(table[label]),
        subject=None if subject is None else _one_subject(source, table[subject]),
        name=source,
        times=times,
        boundaries=gaps,
        notes=notes,
    )


def tidy_name(cell: str) -> str:
    """A label or subject as typed, less stray spaces and a spreadsheet's marks.

    >>> tidy_name(" sit  down "), tidy_name("3.0")
    ('sit down', '3')
    """
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unescape(" ".join(cell.split())))


def _tidy(column: pd.Series) -> pd.Series:
    names = {cell: tidy_name(cell) if isinstance(cell, str) else cell for cell in column.unique()}
    return column.map(names)


def _plain(name: str) -> str:
    return " ".join(words_of(name))


def _find(table: pd.DataFrame, given: str | None, usual: tuple[str, ...]) -> str | None:
    wanted = (_plain(given),) if given else usual
    return next((name for name in table.columns if _plain(name) in wanted), None)


def _time_columns(table: pd.DataFrame, given: str | None) -> list[str]:
    """Every column that tells time, the one to use first."""
    ranked = []
    for name, column in table.items():
        words = words_of(str(name))
        bare = " ".join(w for w in words if not any(re.fullmatch(unit, w) for unit in UNITS))
        is_text = column.dtype.kind not in "fiub"
        if given and _plain(str(name)) == _plain(given):
            ranked.append((0, name))
        elif bare in TIME_NAMES:
            ranked.append((1 + is_text / 2, name))
        # A name such as "T" or "lap time" is a clock only if the values run like one.
        elif is_text:
            first = str(column.iloc[0]) if len(column) else ""
            if re.match(r"\d+[-/.]\w+[-/.]\d+|\d+:\d\d", first.strip()):
                ranked.append((3 + (":" not in first), name))
        elif (
            (TIME_WORDS.intersection(words) or (words and not bare))
            and column.dropna().is_monotonic_increasing
            and column.nunique() > len(column) / 10 + 1
        ):
            ranked.append((2, name))
    return [str(name) for _, name in sorted(ranked, key=lambda pair: pair[0])]


def _stamps(table: pd.DataFrame, clocks: list[str]) -> pd.Series:
    """The first clock, behind the date if that has a column of its own."""
    column = table[clocks[0]]
    dates = [name for name in clocks[1:] if _plain(name) == "date"]
    if dates and re.fullmatch(r"[\d:.,]+:[\d.,]+ ?([AP]M)?", str(column.iloc[0])):
        return (table[dates[0]].astype(str) + " " + column.astype(str)).rename(clocks[0])
    return column


def _is_counter(column: pd.Series) -> bool:
    if len(column) < 2 or column.iloc[0] % 1:
        return False
    counts = np.diff(column.to_numpy(dtype=float, na_value=np.nan)) == 1
    if COUNTER_WORDS.intersection(words_of(str(column.name))):
        return bool(counts.mean() > 0.3)
    return bool(len(counts) >= 100 and counts.all())


def _one_subject(source: str, column: pd.Series) -> str | None:
    names = _tidy(column).dropna()
    others = names[names != names.iloc[0]] if len(names) else names
    if len(others):
        raise line_error(
            source,
            others.index[0],
            f'the subject changes from "{names.iloc[0]}" to "{others.iloc[0]}". '
            "One file is one recording, so split it by subject.",
        )
    return names.iloc[0] if len(names) else None
