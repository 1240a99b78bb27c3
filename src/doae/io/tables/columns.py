"""Deciding which columns of a table are time, labels, subject and signals."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.options import Options
from doae.io.table import Cells, Table
from doae.io.tables.counters import COUNTER_ROWS, is_counter
from doae.io.tables.logs import is_sparse
from doae.io.tables.long import find_keys
from doae.io.tables.states import has_states, is_named_as_state
from doae.io.tables.time_columns import SHORT_NAMES, TIME_NAMES, Evidence, time_columns
from doae.io.text.header import TAG, VALUE, long_columns
from doae.io.text.time_units import counts_frames, per_second
from doae.recordings.details import Assumption
from doae.recordings.names import CACHED_HEADERS, channel_key, plain_name

LABEL_NAMES = ("label", "labels")
# Of several, the first here is the subject.
SUBJECT_NAMES = (
    *("subject", "subject id", "subjectid", "subj", "participant", "participant id"),
    *("patient id", "user id", "userid", "person id", "animal id"),
    *("patient", "user", "animal", "volunteer"),
)
IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|serial)( number| no)?|(trial|session|recording|take|experiment)( number| no)?"
)
MARKER = re.compile(r"(event )?(status|markers?|triggers?|stim)( channel)?")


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
    COUNTER = "a counter, set aside; --keep-columns makes it a signal"
    IDENTIFIER = "an id, set aside; --subject-column or --split-column can name it"
    EMPTY = "empty, set aside"

    def note(self, name: str) -> str:
        return f'"{name}" is {self.value}'


class Roles(NamedTuple):
    signals: list[str]
    """In a long table, the columns of readings."""
    set_aside: dict[str, Role]
    """All the other columns."""
    clocks: list[str]
    """The one to use first."""
    likely_clocks: list[str]
    """Signals that could also be clocks, to judge by themselves."""
    keys: list[str]
    """The columns that name a long table's signals; none in a wide table."""
    label: str | None
    subject: str | None
    notes: list[str]

    @property
    def has_frame_numbers(self) -> bool:
        return counts_frames(self.clocks[0])

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.set_aside.items() if role in roles]


def holds_names(options: Options, name: str) -> bool:
    """Whether a column is text, even if it looks like numbers."""
    name = plain_name(name)
    return name in options.text_columns or name in LABEL_NAMES or name in SUBJECT_NAMES


def is_marker(name: str, options: Options) -> bool:
    """Codes that a device or experimenter sent, which would give the labels away."""
    return bool(MARKER.fullmatch(plain_name(name))) and not is_chosen(name, options)


def is_chosen(name: str, options: Options) -> bool:
    if name in SHORT_NAMES:  # To choose a temperature T is not to choose the time t.
        return name in (*(options.channels or ()), *options.keep_columns)
    return bool(options.chosen_keys) and channel_key(options.renamed(name)) in options.chosen_keys


def find_roles(table: Table, source: object, options: Options) -> Roles:
    cells = table.cells
    columns = cells.names
    if not len(cells) or not columns:
        raise NotARecording(source, "it is empty")
    if _lists_labels(tuple(columns)):
        raise OnlyLabels(source, "it lists labels, which --labels attaches to recordings")
    label = find_column(columns, options.label_column, LABEL_NAMES)
    subject = find_column(columns, options.subject_column, SUBJECT_NAMES)
    keys, readings = _long_columns(columns, source, options)
    chosen = {name for name in columns if is_chosen(name, options) or holds_names(options, name)}
    evidence = time_columns(
        cells,
        given=require_column(columns, source, options.time_column),
        signals={name for name in chosen if plain_name(name) not in TIME_NAMES}.union(
            keys, readings
        ),
        is_unit_given=bool(options.time_unit or options.rate or table.units),
    )
    if keys and not evidence:
        evidence = dict.fromkeys(filter(counts_frames, columns), Evidence.GIVEN)
    # Beside a surer clock, a column that only looks like one has yet to keep pace with it.
    likely = [name for name in list(evidence)[1:] if evidence[name].may_be_signal]
    times = [name for name in evidence if name not in likely]
    clocks = [name for name in times if evidence[name] is not Evidence.STANDING_DATE]

    known = dict.fromkeys(times, Role.OTHER_TIME) | dict.fromkeys(clocks[:1], Role.TIME)
    known |= {label: Role.LABEL, subject: Role.SUBJECT} | dict.fromkeys(readings, Role.VALUE)
    if keys and not options.key_columns:
        spare = [name for name in columns if name not in known and name not in keys]
        keys = find_keys(table.rows, keys[0], clocks, spare)
    known |= dict.fromkeys(keys, Role.TAG)
    roles = {}
    for name in columns:
        role = known.get(name) or (Role.UNUSED if readings else _role_of(cells, name, options))
        if role:
            roles[name] = role
    notes = [role.note(name) for name, role in roles.items()]
    if clocks and evidence[clocks[0]] is Evidence.FIRST_COLUMN and not clocks[0].isdigit():
        doubt = (
            f'assumed that "{clocks[0]}" is the time; if it is a signal, name it in --keep-columns'
        )
        notes.append(Assumption(doubt))
    signals = readings or [name for name in columns if name not in roles]
    if not signals:
        raise NotARecording(source, f"it has no signal ({'; '.join(notes)})")
    if len(cells) == 1 and Role.TEXT in roles.values():
        raise NotARecording(source, "it has one row, with text in it")
    return Roles(signals, roles, clocks, likely, keys, label, subject, notes)


def is_long(names: list[str], options: Options) -> bool:
    return bool(options.key_columns or options.value_columns or long_columns(names))


def _long_columns(names: list[str], source: object, options: Options) -> tuple[list, list]:
    """A long table's keys and columns of readings, as far as options and names tell."""
    if not is_long(names, options):
        return [], []
    keys = [require_column(names, source, name) for name in options.key_columns]
    readings = [require_column(names, source, name) for name in options.value_columns]
    keys = keys or [name for name in names if TAG.fullmatch(plain_name(name))][:1]
    if not keys:
        raise DoaeError(f"{source}: no column names the signal of each row. Give --key-columns.")
    return keys, readings or [name for name in names if VALUE.fullmatch(plain_name(name))]


def _role_of(cells: Cells, name: str, options: Options) -> Role | None:
    """Why a column that is not the time, label or subject is set aside; None for a signal."""
    if holds_names(options, name):
        return Role.UNUSED
    if cells.kind(name) not in "fiub":
        return None if _is_state(name, cells[name], options) else Role.TEXT
    if is_chosen(name, options):
        return None
    if is_marker(name, options):
        return Role.MARKER
    # A motor's current Id is no whole number.
    is_id = IDENTIFIER.fullmatch(plain_name(name)) and (cells[name].dropna() % 1 == 0).all()
    if is_id and not counts_frames(name):
        return Role.IDENTIFIER
    if is_counter(name, cells.numbers(name, COUNTER_ROWS)):
        return Role.COUNTER
    if name.startswith("unnamed") and cells[name].isna().all():
        return Role.EMPTY
    return None


def _is_state(name: str, column: pd.Series, options: Options) -> bool:
    is_logged_on_change = bool(options.rate) and is_sparse(column.notna().to_numpy())
    is_meant = is_named_as_state(name) or is_chosen(name, options) or is_logged_on_change
    return is_meant and has_states(column)


@lru_cache(CACHED_HEADERS)
def _lists_labels(columns: tuple[str, ...]) -> bool:
    """Whether these are the columns of a table of intervals, or of one of doae's outputs."""
    names = list(map(plain_name, columns))
    bare = {_without_time_words(name) for name in names}
    if "file" in names and bare & {"confidence", "blame"}:
        return True
    has_start = bool(bare & {"start", "begin", "onset"})
    has_end = bool(bare & {"end", "stop", "offset", "duration"})
    return has_start and has_end and set(names).isdisjoint(TIME_NAMES)


def _without_time_words(name: str) -> str:
    return " ".join(word for word in name.split() if word != "time" and not per_second(word))


def find_column(names: Iterable[Any], given: str | None, usual: tuple[str, ...]) -> str | None:
    return _found_column(tuple(names), given, usual)


@lru_cache(CACHED_HEADERS)
def _found_column(names: tuple[str, ...], given: str | None, usual: tuple[str, ...]) -> str | None:
    wanted = (plain_name(given),) if given else usual
    found = [name for name in names if plain_name(name) in wanted]
    if given in found:
        return given
    return min(found, key=lambda name: wanted.index(plain_name(name)), default=None)


def require_column(names: Iterable[Any], source: object, given: str | None) -> str | None:
    if not given:
        return None
    found = find_column(names, given, ())
    if not found:
        raise DoaeError(f'{source} has no column "{given}". Choose from: {", ".join(names)}.')
    return found
