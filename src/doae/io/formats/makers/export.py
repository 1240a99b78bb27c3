"""A maker's file as its reader sees it, and the two ways from its table to recordings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.io.formats.tracks import as_tracks, at_frames
from doae.io.options import Options
from doae.io.table import Table
from doae.io.tables.columns import (
    LABEL_NAMES,
    SUBJECT_NAMES,
    Role,
    find_column,
    holds_names,
    is_marker,
)
from doae.io.tables.keys import label_runs, only_subject
from doae.io.tables.recordings import at_given_rate
from doae.io.tables.sensors import align
from doae.io.tables.sentinels import without_sentinels
from doae.io.tables.signals import Signals
from doae.io.text.dialect import Row, padded, split_rows
from doae.io.text.header import Layout
from doae.io.text.numbers import number_of
from doae.io.text.parsing import parse_table
from doae.io.text.plan import HEAD_LINES, head_of, plan_layout
from doae.io.text.stamps import require_rising, require_times
from doae.recordings.clock import Clock
from doae.recordings.details import Assumption, Source
from doae.recordings.recording import Recording
from doae.recordings.timing import find_timing


@dataclass(frozen=True)
class Export:
    source: Source
    options: Options
    head: str
    signature_line: int
    delimiter: str
    text: str
    """The whole file, or a slab of it."""
    line: int
    """The one that `text` begins at."""
    split: Callable[[Table, Options], list[Recording]]
    """What finds the time and the other roles of a table's columns."""

    @cached_property
    def rows(self) -> list[Row]:
        """Those of the head that are not empty, from the signature on."""
        rows = split_rows(self.source, self.head, self.delimiter, self.signature_line + HEAD_LINES)
        return [row for row in rows if row.line >= self.signature_line]

    def cells(self, at: int) -> list[str]:
        if at >= len(self.rows):
            raise DoaeError(f"{self.source} ends within its header. Copy or export it again.")
        return self.rows[at].cells

    def number(self, at: int, column: int) -> float:
        """A cell of the head; NaN if it is no number."""
        return header_number(padded(self.cells(at), column + 1)[column])

    def find(self, pattern: str) -> int:
        """The position of the first row that begins with such a cell."""
        for at, row in enumerate(self.rows):
            if re.fullmatch(pattern, row.cells[0], re.IGNORECASE):
                return at
        raise NotARecording(self.source, "it has a header and no data")

    def stated(self, pattern: str) -> str:
        """What the pattern's group finds in the head; empty if nothing."""
        match = re.search(pattern, self.head.replace('"', ""))
        return match[1] if match else ""

    def positive(self, cell: str, what: str) -> float:
        """A rate or period from the header."""
        number = header_number(cell)
        if not 0 < number < np.inf:
            raise DoaeError(f'{self.source}: its header gives {what} as "{cell}". Correct it.')
        return number

    def section(self, start: int, stop: int) -> "Export":
        """Some characters of the text, as a file of their own whose lines keep their numbers."""
        text = self.text[start:stop]
        line = self.text.count("\n", 0, start) + 1
        head = "\n" * (line - 1) + head_of(text)
        return replace(self, head=head, signature_line=line, text=text, line=line)

    def table(self, names: Sequence[str], at: int, units: Sequence[str] = ()) -> Table:
        """The data, which begins at that position among `rows`."""
        if at >= len(self.rows):
            raise NotARecording(self.source, "it has a header and no data")
        layout = Layout(list(names), list(units), self.rows[at:])
        is_text = partial(holds_names, self.options)
        plan = plan_layout(self.source, self.head, layout, self.delimiter, is_text)
        plan = plan._replace(missing=self.options.missing_words)
        table = parse_table(self.source, self.text.encode(), plan, self.line)
        # A copy with its gaps filled is a plain table, and not an edit of these lines.
        return table._replace(has_lines=False)

    def row_numbers(self, table: Table, at: int) -> np.ndarray:
        """Counted from the file's first row of data, which has that position among `rows`."""
        return max(self.line - self.rows[at].line, 0) + np.arange(len(table.rows))

    def numbers(self, table: Table, name: str) -> np.ndarray:
        """A column that places the rows in time, and so may lack no value."""
        column = table.rows[name]
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        require_times(self.source, column, numbers)
        return numbers

    def stamped(self, table: Table, **facts: object) -> list[Recording]:
        """For a table with a column of times. `facts` are options that the file states."""
        unset = {name: x for name, x in facts.items() if getattr(self.options, name) is None}
        recordings = self.split(table, replace(self.options, **unset))
        return [recording.replace(units=table.units) for recording in recordings]

    def timed(
        self,
        table: Table,
        seconds: np.ndarray,
        rate: float | None,
        clock: Clock | None = None,
        clocks: Sequence[str] = (),
    ) -> list[Recording]:
        """For a table whose rows the maker's layout puts at these `seconds`.

        `clocks` are its columns of times and counts. Where --time-column names one, that rules.
        """
        if self.options.time_column and find_column(table.rows, self.options.time_column, ()):
            return self.stamped(table)
        recording = self.sensor(table, seconds, rate, clocks)
        return [self.joined([recording]).replace(clock=clock)]

    def sensor(
        self, table: Table, seconds: np.ndarray, rate: float | None, clocks: Sequence[str] = ()
    ) -> Recording:
        """Every row is a frame, and every empty cell a missing value, such as a hidden marker."""
        if self.options.split_column or self.options.key_columns or self.options.value_columns:
            raise DoaeError(
                f"{self.source} has its maker's layout, with no columns to split or key it by. "
                "Leave those options out, or read it as a plain table with --header-line."
            )
        rows = table.rows
        times = pd.Series(seconds, rows.index, name="time")
        require_times(self.source, times, seconds)
        require_rising(self.source, times, seconds)
        label = find_column(rows, self.options.label_column, LABEL_NAMES)
        subject = find_column(rows, self.options.subject_column, SUBJECT_NAMES)
        known = {label: Role.LABEL, subject: Role.SUBJECT} | dict.fromkeys(clocks, Role.UNUSED)
        roles = {}
        for name, dtype in zip(rows.columns, rows.dtypes, strict=True):
            if name in known:
                roles[name] = known[name]
            elif is_marker(name, self.options):
                roles[name] = Role.MARKER
            elif dtype.kind not in "fiub":
                roles[name] = Role.UNUSED
        if len(roles) == len(rows.columns) or rows.empty:
            raise NotARecording(self.source, "it has no signal")
        signals, notes = without_sentinels(Signals.of(rows.drop(columns=list(roles))), self.options)
        if self.options.time_unit:
            notes.append(Assumption("--time-unit is not used where a maker's layout gives times"))
        timing = find_timing(seconds)
        return Recording(
            signals.rows,
            rate=rate or timing.rate,
            labels=label_runs(table.cells, label) if label else None,
            subject=only_subject(self.source, table.cells, subject) if subject else None,
            source=self.source,
            times=seconds,
            boundaries=timing.gaps,
            units=table.units,
            notes=[*(role.note(name) for name, role in roles.items()), *notes, *timing.notes],
        )

    def joined(self, sensors: Sequence[Recording]) -> Recording:
        """The sensors at --rate, or else the highest of their rates."""
        first = sensors[0]
        if len(sensors) == 1:
            joined = at_given_rate(first, self.options)
        else:
            joined = align(sensors, self.source, self.options.rate)
        units = {name: unit for sensor in sensors for name, unit in sensor.units.items()}
        return joined.replace(units=units, subject=first.subject)

    def tracks(
        self, table: Table, column: str, animals: Sequence[Sequence[str]]
    ) -> list[Recording]:
        """For a table whose `column` numbers a video's frames. `animals` are as for `as_tracks`."""
        frames = self.numbers(table, column)
        rate = self.options.rate
        recording = self.sensor(table, frames / (rate or 1), rate or 1, clocks=[column])
        return [as_tracks(at_frames(recording, frames, rate), animals, self.options)]


def header_number(cell: str) -> float:
    """With either decimal mark; NaN if it is no number."""
    number = number_of(cell.replace(",", "."), ".")
    return np.nan if number is None else number


def numbered(names: Sequence[str], width: int) -> list[str]:
    """The names that a maker documents, and then positions for any further columns."""
    return [*names[:width], *map(str, range(len(names), width))]


def in_stated_zone(clock: Clock | None, zone: str) -> Clock | None:
    """A local clock, given how far ahead of UTC a header says that it is.

    >>> in_stated_zone(Clock(0), "GMT -05:30")
    Clock(zero=19800, dated=True, offsets=((0, -19800),), set_back=())
    """
    match = re.search(r"(?:GMT|UTC) ?([-+]) ?(\d\d?):?(\d\d)?", zone)
    if not match or clock is None or clock.offsets:
        return clock
    sign, hours, minutes = match.groups("0")
    offset = int(f"{sign}1") * (3600 * int(hours) + 60 * int(minutes))
    return Clock(clock.zero - offset, offsets=((0, offset),))
