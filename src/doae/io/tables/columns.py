"""Deciding which columns of a table are time, labels, subject and signals."""

import re
from enum import Enum
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.options import Options
from doae.io.tables.logs import is_sparse
from doae.io.tables.states import has_states, is_named_as_state
from doae.io.tables.time_columns import TIME_NAMES, time_columns
from doae.io.text.header import long_columns
from doae.io.text.time_units import per_second
from doae.recordings.names import plain_name, words_of

LABEL_NAMES = ("label", "labels")
SUBJECT_NAMES = ("subject", "subject id", "participant", "participant id")
COUNTER_WORDS = {"index", "idx", "frame", "sample", "counter", "packet", "row", "seq", "unnamed"}
MARKER = re.compile(r"(event )?(status|markers?|triggers?|stim)( channel)?")

# A counter is told from this many of its first values.
COUNTER_ROWS = 10_000
# Under a counter's name, steps may skip a lost frame or two.
LONGEST_COUNTER_STEP = 3
# Under any other name, it takes this many steps of one. A counter of seven bits or more may
# wrap, which is a fall of more than this too.
NAMELESS_COUNTER_STEPS = 100


class Role(Enum):
    """What a column is, if it is no signal. The values are what notes say."""

    LABEL = "the label"
    SUBJECT = "the subject"
    TIME = "the time"
    TAG = "the tag"
    VALUE = "its value"
    OTHER_TIME = "another time, set aside"
    UNUSED = "set aside"
    TEXT = "text, set aside; --channels can name it as a state"
    MARKER = "a marker, set aside"
    COUNTER = "a counter or empty, set aside"

    def note(self, name: str) -> str:
        return f'"{name}" is {self.value}'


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


def find_roles(table: pd.DataFrame, source: object, options: Options) -> Roles:
    if table.empty:
        raise NotARecording(source, "it is empty")
    if _lists_labels(list(map(plain_name, table.columns.tolist()))):
        raise OnlyLabels(source, "it lists labels, which --labels attaches to recordings")
    label = find_column(table, options.label_column, LABEL_NAMES)
    subject = find_column(table, options.subject_column, SUBJECT_NAMES)
    columns = {str(name): column for name, column in table.items()}
    clocks = time_columns(columns, require_column(table, source, options.time_column))
    long = long_columns(list(columns))
    known = dict.fromkeys(clocks[1:], Role.OTHER_TIME) | {label: Role.LABEL, subject: Role.SUBJECT}
    if clocks:
        known[clocks[0]] = Role.TIME
    if long:
        tag, value = long
        known |= {tag: Role.TAG, value: Role.VALUE}
    roles = {}
    for name, column in columns.items():
        role = known.get(name) or (Role.UNUSED if long else _role_of(name, column, options))
        if role:
            roles[name] = role
    notes = [role.note(name) for name, role in roles.items()]
    signals = [name for name in columns if name not in roles]
    if not signals and not long:
        raise NotARecording(source, f"it has no signal ({'; '.join(notes)})")
    if len(table) == 1 and Role.TEXT in roles.values():
        raise NotARecording(source, "it has one row, with text in it")
    return Roles(signals, clocks, label, subject, notes)


def _role_of(name: str, column: pd.Series, options: Options) -> Role | None:
    """Why a column that is not the time, label or subject is set aside; None for a signal."""
    if holds_names(options, name):
        return Role.UNUSED
    if column.dtype.kind not in "fiub":
        return None if _is_state(name, column, options) else Role.TEXT
    if is_marker(name, options):
        return Role.MARKER
    if _is_counter(column) or (name.startswith("unnamed") and column.isna().all()):
        return Role.COUNTER
    return None


def _is_state(name: str, column: pd.Series, options: Options) -> bool:
    is_logged_on_change = bool(options.rate) and is_sparse(column.notna().to_numpy())
    is_meant = is_named_as_state(name) or _is_chosen(name, options) or is_logged_on_change
    return is_meant and has_states(column)


def _lists_labels(names: list[str]) -> bool:
    """Whether these are the plain names of a table of intervals, or of one of doae's outputs."""
    bare = {_without_time_words(name) for name in names}
    if "file" in names and bare & {"confidence", "blame"}:
        return True
    has_start = bool(bare & {"start", "begin", "onset"})
    has_end = bool(bare & {"end", "stop", "offset", "duration"})
    return has_start and has_end and set(names).isdisjoint(TIME_NAMES)


def _without_time_words(name: str) -> str:
    return " ".join(word for word in name.split() if word != "time" and not per_second(word))


def find_column(table: pd.DataFrame, given: str | None, usual: tuple[str, ...]) -> str | None:
    wanted = (plain_name(given),) if given else usual
    return next((name for name in table.columns.tolist() if plain_name(name) in wanted), None)


def require_column(table: pd.DataFrame, source: object, given: str | None) -> str | None:
    found = find_column(table, given, ())
    if given and not found:
        raise DoaeError(
            f'{source} has no column "{given}". Choose from: {", ".join(table.columns)}.'
        )
    return found


def _is_counter(column: pd.Series) -> bool:
    values = np.asarray(column.array[:COUNTER_ROWS], dtype=float)
    if len(values) < 2 or not values[0].is_integer():
        return False
    steps = np.diff(values)
    if COUNTER_WORDS.intersection(words_of(str(column.name))):
        is_count = (steps >= 1) & (steps <= LONGEST_COUNTER_STEP) & (steps % 1 == 0)
        return bool(is_count.mean() > 0.5)
    is_wrap = steps < -NAMELESS_COUNTER_STEPS
    return len(steps) >= NAMELESS_COUNTER_STEPS and bool(np.all((steps == 1) | is_wrap))
