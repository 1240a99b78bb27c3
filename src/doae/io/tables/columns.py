"""Deciding which columns of a table are time, labels, subject and signals."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.options import Options
from doae.io.tables.logs import is_sparse
from doae.io.tables.states import has_states, is_named_as_state
from doae.io.tables.time_columns import TIME_NAMES, time_columns
from doae.io.text.dialect import plain_name, words_of
from doae.io.text.header import long_columns
from doae.io.text.stamps import per_second

LABEL_NAMES = ("label", "labels")
SUBJECT_NAMES = ("subject", "subject id", "participant", "participant id")
COUNTER_WORDS = {"index", "idx", "frame", "sample", "counter", "packet", "row", "seq", "unnamed"}
MARKER = re.compile(r"(event )?(status|markers?|triggers?|stim)( channel)?")


class Roles(NamedTuple):
    signals: list[str]
    clocks: list[str]
    """The one to use first."""
    label: str | None
    subject: str | None
    notes: list[str]


def holds_names(options: Options, name: str) -> bool:
    """Whether a column is text, even if it looks like numbers."""
    given = (options.label_column, options.subject_column, options.split_column)
    return plain_name(name) in (*map(plain_name, filter(None, given)), *LABEL_NAMES, *SUBJECT_NAMES)


def is_marker(name: str, options: Options) -> bool:
    """Codes that a device or experimenter sent, which would give the labels away."""
    return bool(MARKER.fullmatch(plain_name(name))) and not _is_chosen(name, options)


def _is_chosen(name: str, options: Options) -> bool:
    return plain_name(name) in map(plain_name, options.channels or ())


def find_roles(table: pd.DataFrame, source: str, options: Options) -> Roles:
    if table.empty:
        raise NotARecording(source, "it is empty")
    if _lists_labels(list(map(plain_name, table.columns.tolist()))):
        raise OnlyLabels(source, "it lists labels, which --labels attaches to recordings")
    label = find_column(table, options.label_column, LABEL_NAMES)
    subject = find_column(table, options.subject_column, SUBJECT_NAMES)
    columns = {str(name): column for name, column in table.items()}
    clocks = time_columns(columns, require_column(table, source, options.time_column))
    named = {label: "the label", subject: "the subject"} | dict.fromkeys(clocks[:1], "the time")
    roles = {}
    if long := long_columns(list(columns)):
        named |= dict(zip(long, ("the tag", "its value"), strict=True))
    for name, column in columns.items():
        if name in named:
            roles[name] = named[name]
        elif name in clocks:
            roles[name] = "another time, set aside"
        elif long or holds_names(options, name):
            roles[name] = "set aside"
        elif column.dtype.kind not in "fiub":
            chosen = is_named_as_state(name) or _is_chosen(name, options)
            chosen = chosen or (options.rate and is_sparse(column.notna().to_numpy()))
            if not (chosen and has_states(column)):
                roles[name] = "text, set aside; --channels can name it as a state"
        elif is_marker(name, options):
            roles[name] = "a marker, set aside"
        elif _is_counter(column) or (name.startswith("unnamed") and column.isna().all()):
            roles[name] = "a counter or empty, set aside"
    notes = [f'"{name}" is {role}' for name, role in roles.items()]
    signals = [name for name in columns if name not in roles]
    if not signals and not long:
        raise NotARecording(source, f"it has no signal ({'; '.join(notes)})")
    if len(table) == 1 and any(role.startswith("text") for role in roles.values()):
        raise NotARecording(source, "it has one row, with text in it")
    return Roles(signals, clocks, label, subject, notes)


def _lists_labels(names: list[str]) -> bool:
    """Intervals, or one of doae's own outputs."""
    bare = {
        " ".join(x for x in name.split() if x != "time" and not per_second(x)) for name in names
    }
    spans = bare & {"start", "begin", "onset"} and bare & {"end", "stop", "offset", "duration"}
    is_output = "file" in names and bare & {"confidence", "blame"}
    return bool(is_output or (spans and not set(names) & set(TIME_NAMES)))


def find_column(table: pd.DataFrame, given: str | None, usual: tuple[str, ...]) -> str | None:
    wanted = (plain_name(given),) if given else usual
    return next((name for name in table.columns.tolist() if plain_name(name) in wanted), None)


def require_column(table: pd.DataFrame, source: str, given: str | None) -> str | None:
    found = find_column(table, given, ())
    if given and not found:
        raise DoaeError(
            f'{source} has no column "{given}". Choose from: {", ".join(table.columns)}.'
        )
    return found


def _is_counter(column: pd.Series) -> bool:
    values = np.asarray(column.array[:10_000], dtype=float)
    if len(values) < 2 or not values[0].is_integer():
        return False
    steps = np.diff(values)
    if COUNTER_WORDS.intersection(words_of(str(column.name))):
        return bool(np.mean((steps >= 1) & (steps <= 3) & (steps % 1 == 0)) > 0.5)
    # A counter of seven bits or more may wrap.
    return bool(len(steps) >= 100 and np.all((steps == 1) | (steps < -100)))
