"""Deciding which columns of a table are time, labels, subject and signals."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.formats.header import long_columns
from doae.formats.logs import (
    Tag,
    between_reports,
    is_irregular,
    is_sparse,
    long_tags,
    on_grid,
    wide_tags,
)
from doae.formats.options import Options
from doae.formats.output import tidy_name
from doae.formats.pace import find_pace
from doae.formats.stamps import read_stamps
from doae.formats.states import as_channels, has_states, is_named_as_state
from doae.formats.table import read_table
from doae.formats.text import line_error, plain_name, words_of
from doae.formats.time_columns import TIME_WORDS, stamp_column, time_columns
from doae.recordings.recording import Recording

LABEL_NAMES = ("label", "labels")
SUBJECT_NAMES = ("subject", "subject id", "participant", "participant id")
COUNTER_WORDS = {"index", "idx", "frame", "sample", "counter", "packet", "row", "seq", "unnamed"}
MARKER = re.compile(r"(event )?(status|markers?|triggers?|stim)( channel)?")
MAX_PARTS = 100_000


class Roles(NamedTuple):
    signals: list[str]
    clocks: list[str]
    """The one to use first."""
    label: str | None
    subject: str | None
    notes: list[str]


def read_csv(path: Path, options: Options) -> list[Recording]:
    return split_table(read_table(path, partial(holds_names, options)), str(path), options)


def holds_names(options: Options, name: str) -> bool:
    """Whether a column is text, even if it looks like numbers."""
    given = (options.label_column, options.subject_column, options.split_column)
    return plain_name(name) in (*map(plain_name, filter(None, given)), *LABEL_NAMES, *SUBJECT_NAMES)


def is_marker(name: str, options: Options) -> bool:
    """Codes that a device or experimenter sent, which would give the labels away."""
    wanted = map(plain_name, options.channels or ())
    return bool(MARKER.fullmatch(plain_name(name))) and plain_name(name) not in wanted


def split_table(table: pd.DataFrame, source: str, options: Options) -> list[Recording]:
    """A recording for each subject in the table, and for each value of the split column."""
    table = table.rename(columns=str)
    split = _require(table, source, options.split_column)
    subject = _find(table, options.subject_column, SUBJECT_NAMES)
    # A name may stand only on its first row.
    keys = [_tidy(table[name]).ffill().bfill() for name in dict.fromkeys([subject, split]) if name]
    keys = [_one_spelling(key) for key in keys if key.notna().any()]
    keys = [key for key in keys if key.name == split or key.nunique() > 1]
    if not keys:
        return [from_table(table, source, options)]
    parts = table.groupby(keys, sort=False)
    if len(parts) > MAX_PARTS:
        raise DoaeError(
            f"{source} splits into {len(parts):,} recordings, past the limit of {MAX_PARTS:,}. "
            "Check that the column names recordings, not frames."
        )
    return [from_table(part, "#".join([source, *map(str, key)]), options) for key, part in parts]


def from_table(table: pd.DataFrame, source: str, options: Options) -> Recording:
    table = table.rename(columns=str)
    if not table.columns.is_unique:
        raise DoaeError(f"{source}: two columns share a name. Give each its own.")
    signals, clocks, label, subject, notes = _roles(table, source, options)
    labels = None if label is None else _tidy(table[label]).to_numpy()
    person = None if subject is None else _one_subject(source, table[subject])
    long, values = long_columns(list(table.columns)), table[signals]
    if not clocks:
        if long:
            raise DoaeError(f"{source} has tags and values but no times. Give --time-column.")
        return Recording(
            _numbers(values),
            None,
            options.rate,
            labels,
            person,
            source,
            lines=table.index.to_numpy(),
            notes=notes,
        )
    sparse = [name for name in signals if is_sparse(table[name])]
    unit = options.time_unit or table.attrs.get("units", {}).get(clocks[0], "")
    own_rate = None if long or sparse or options.max_gap else options.rate
    column = stamp_column(table, clocks)
    times, clock = read_stamps(source, column, unit, own_rate, options.day_first, notes, not long)
    if long:
        tags = long_tags(table[long[0]], table[long[1]], times, notes)
    elif _is_log(table[sparse], len(signals), times, options):
        tags = wide_tags(values, times)
    else:
        rate, gaps, remarks = find_pace(times)
        if len(gaps) > max(len(times) / 100, 5) and is_irregular(times):
            remarks.append("assumed that pauses are gaps; if it was logged on change, give --rate")
        values = _numbers(between_reports(values, sparse, times, remarks))
        details = {"times": times, "clock": clock, "boundaries": gaps, "notes": notes + remarks}
        return Recording(
            values, None, rate, labels, person, source, lines=table.index.to_numpy(), **details
        )
    recording = on_grid(tags, source, clock, options)
    if labels is not None:
        order = np.argsort(times, kind="stable")
        labels = labels[order][np.searchsorted(times[order], recording.times + 1e-6).clip(1) - 1]
    return recording.replace(labels=labels, subject=person, notes=[*notes, *recording.notes])


def _is_log(sparse: pd.DataFrame, n_signals: int, times: np.ndarray, options: Options) -> bool:
    """Whether the rows are reports of single signals, and not frames."""
    if options.max_gap is not None:
        return True
    if options.rate:
        return sparse.shape[1] > 0 or is_irregular(times)
    steady = [tag.step for tag in wide_tags(sparse, times)]
    if all(steady):
        return len(steady) == n_signals
    return Tag(times, pd.Series()).step is None


def _numbers(signals: pd.DataFrame) -> pd.DataFrame:
    if all(dtype.kind in "fiub" for dtype in signals.dtypes):
        return signals
    return pd.DataFrame(
        {k: x for _, column in signals.items() for k, x in as_channels(column).items()}
    )


def _roles(table: pd.DataFrame, source: str, options: Options) -> Roles:
    if table.empty:
        raise NotARecording(source, "it is empty")
    firsts = {next(iter(words_of(name)), "") for name in table.columns}
    spans = firsts & {"start", "begin", "onset"} and firsts & {"end", "stop", "duration"}
    if {"file", "label", "confidence"} <= firsts or (spans and not firsts & TIME_WORDS - {"time"}):
        raise NotARecording(source, "it lists labels, which --labels attaches to recordings")
    label = _find(table, options.label_column, LABEL_NAMES)
    subject = _find(table, options.subject_column, SUBJECT_NAMES)
    clocks = time_columns(table, _require(table, source, options.time_column))
    named = {label: "the label", subject: "the subject"} | dict.fromkeys(clocks[:1], "the time")
    roles, wanted = {}, [plain_name(name) for name in options.channels or ()]
    if long := long_columns(list(table.columns)):
        named |= dict(zip(long, ("the tag", "its value"), strict=True))
    for name, column in table.items():
        name = str(name)
        if name in named:
            roles[name] = named[name]
        elif name in clocks:
            roles[name] = "another time, set aside"
        elif long or holds_names(options, name):
            roles[name] = "set aside"
        elif column.dtype.kind not in "fiub":
            chosen = is_named_as_state(name) or plain_name(name) in wanted
            if not ((chosen or (is_sparse(column) and options.rate)) and has_states(column)):
                roles[name] = "text, set aside; --channels can name it as a state"
        elif is_marker(name, options):
            roles[name] = "a marker, set aside"
        elif _is_counter(column) or (name.startswith("unnamed") and column.isna().all()):
            roles[name] = "a counter or empty, set aside"
    notes = [f'"{name}" is {role}' for name, role in roles.items()]
    signals = [name for name in table.columns if name not in roles]
    if not signals and not long:
        raise NotARecording(source, f"it has no signal ({'; '.join(notes)})")
    if len(table) == 1 and any(role.startswith("text") for role in roles.values()):
        raise NotARecording(source, "it has one row, with text in it")
    return Roles(signals, clocks, label, subject, notes)


def _tidy(column: pd.Series) -> pd.Series:
    codes, cells = pd.factorize(column)
    names = [(tidy_name(cell) or None) if isinstance(cell, str) else cell for cell in cells]
    return pd.Series(np.array([*names, None], object)[codes], column.index, object, column.name)


def _one_spelling(names: pd.Series) -> pd.Series:
    spellings = {str(name).casefold(): name for name in names.unique()[::-1]}
    return names.map({name: spellings[str(name).casefold()] for name in names.unique()})


def _find(table: pd.DataFrame, given: str | None, usual: tuple[str, ...]) -> str | None:
    wanted = (plain_name(given),) if given else usual
    return next((name for name in table.columns if plain_name(name) in wanted), None)


def _require(table: pd.DataFrame, source: str, given: str | None) -> str | None:
    found = _find(table, given, ())
    if given and not found:
        raise DoaeError(
            f'{source} has no column "{given}". Choose from: {", ".join(table.columns)}.'
        )
    return found


def _is_counter(column: pd.Series) -> bool:
    if len(column) < 2 or column.iloc[0] % 1:
        return False
    steps = np.diff(column.to_numpy(dtype=float, na_value=np.nan)[:10_000])
    if COUNTER_WORDS.intersection(words_of(str(column.name))):
        return bool(np.mean((steps >= 1) & (steps <= 3) & (steps % 1 == 0)) > 0.5)
    # A counter of seven bits or more may wrap.
    return bool(len(steps) >= 100 and np.all((steps == 1) | (steps < -100)))


def _one_subject(source: str, column: pd.Series) -> str | None:
    names = _one_spelling(_tidy(column).dropna())
    others = names[names != names.iloc[0]] if len(names) else names
    if len(others):
        raise line_error(
            source,
            others.index[0],
            f'the subject changes from "{names.iloc[0]}" to "{others.iloc[0]}". '
            "One DataFrame is one recording, so give a list with one for each subject.",
        )
    return names.iloc[0] if len(names) else None
