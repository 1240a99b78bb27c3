"""The times of arriving lines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.io.live.layout import SOURCE, BadLine, Layout
from doae.io.options import Options
from doae.io.tables.columns import require_column
from doae.io.tables.counters import first_frame
from doae.io.tables.time_columns import Evidence, stamp_column, time_columns
from doae.io.text.stamps import Stamps, from_dates, from_numbers, is_stamp
from doae.io.text.time_units import counts_frames, guess_unit, per_second, without_wraps
from doae.io.text.times_of_day import are_hours_and_minutes, past_midnight
from doae.recordings.clock import DAY, Clock

# A first time up to this is taken for seconds, so that the first label waits for no second line.
SMALL_TIME = 1000
# The usual step, which tells a wrap from a new start, is taken from this many rows.
RECENT_ROWS = 16

Rows = Sequence[Sequence[str]]


class Times:
    """Each batch is read behind the first row, so that all count from one zero."""

    def __init__(
        self,
        layout: Layout,
        units: Sequence[str],
        first: Sequence[str],
        line: int,
        options: Options,
    ) -> None:
        """A `first` row whose time is unreadable is a bad line."""
        self._layout = layout
        self._first = first
        self._options = options
        self.clock: Clock | None = None
        self._latest = 0.0
        self._recent = np.empty(0)
        """The latest numbers, as they came."""
        self._shift = 0.0
        """What is added to them, for the wraps so far or a first frame numbered 1."""
        self._are_dates = False
        self._lacks_seconds = False
        self._per_second: float | None = None
        clocks = self._time_columns()
        self.names = clocks or self._frame_column()
        """The columns that tell time, the one to use first."""
        if not self.names:
            return
        self._column = layout.names.index(self.names[0])
        unit = options.time_unit or (units[self._column] if units else "")
        self._per_second = per_second(f"{unit} {self.names[0]}")
        [number] = self._numbers([first])
        if not clocks:
            self._per_second = options.rate
            self._shift = first_frame(number) - number
        stamp = self._stamp_column([first]).set_axis([line])
        self._are_dates = stamp.dtype.kind == "M" or is_stamp(first[self._column])
        if self._are_dates:
            self._lacks_seconds = are_hours_and_minutes(SOURCE, stamp, unit, None)
        if not np.isfinite(self._dates([]).seconds[0] if self._are_dates else number):
            raise self.unreadable(first)

    @property
    def rows_needed(self) -> int:
        """Two while the unit can only be told from a step."""
        if not self._lacks_unit:
            return 1
        return 2 if self._options.rate or self._numbers([self._first])[0] > SMALL_TIME else 1

    def seconds(self, rows: Rows) -> np.ndarray:
        """NaN where a row has no time."""
        if self._lacks_unit:
            opening = self._numbers(rows[:2])
            self._per_second, notes = guess_unit(SOURCE, self.names[0], opening, self._options.rate)
            self._layout.warnings.give(*notes)
        stamps = self._dates(rows) if self._are_dates else self._counts(rows)
        self._layout.warnings.give(*stamps.notes)
        self.clock = stamps.clock
        known = np.isfinite(stamps.seconds[1:])
        seconds = np.where(known, stamps.seconds[1:], np.nan)
        if self.clock and not self.clock.dated and known.any():
            midnight = (self._latest + self.clock.zero) // DAY * DAY
            seconds[known] = past_midnight(np.append(self._latest, midnight + seconds[known]))[1:]
            self._latest = seconds[known][-1]
        return seconds

    def unreadable(self, row: Sequence[str]) -> BadLine:
        return self._layout.bad_cell(row, self._column, "a time")

    @property
    def _lacks_unit(self) -> bool:
        return bool(self.names) and not self._are_dates and self._per_second is None

    def _time_columns(self) -> list[str]:
        """Judged by the first row, among the columns that are no channels."""
        spare = {}
        for at, (name, cell) in enumerate(zip(self._layout.names, self._first, strict=True)):
            if at not in self._layout.columns:
                number = self._layout.number(cell)
                spare[name] = [cell if number is None else number]
        table = pd.DataFrame(spare)
        found = time_columns(table, require_column(table, SOURCE, self._options.time_column))
        names = [name for name in found if found[name] is not Evidence.STANDING_DATE]
        stamp = stamp_column(table, names) if names else None
        # Hours, minutes and seconds in columns of their own are not read from a stream.
        is_usable = stamp is not None and (stamp.name in names or stamp.dtype.kind == "M")
        return names if is_usable else []

    def _frame_column(self) -> list[str]:
        """With a rate, frame numbers show lost frames as times do."""
        names = [
            name
            for at, name in enumerate(self._layout.names)
            if at not in self._layout.columns and counts_frames(name) and self._first[at].isdigit()
        ]
        return names[:1] if self._options.rate else []

    def _counts(self, rows: Rows) -> Stamps:
        """Of the first row, and then of `rows`; likewise `_dates`."""
        numbers = self._numbers(rows)
        known = np.isfinite(numbers)
        recent = np.append(self._recent, numbers[known])
        continued = without_wraps(recent)
        numbers[known] = continued[len(self._recent) :] + self._shift
        if known.any():
            self._shift += continued[-1] - recent[-1]
            # Counted as if they had come after the last wrap, so that it is not found again.
            self._recent = (continued - continued[-1] + recent[-1])[-RECENT_ROWS:]
        return from_numbers(np.append(self._numbers([self._first]), numbers), self._per_second or 1)

    def _dates(self, rows: Rows) -> Stamps:
        column = self._stamp_column([self._first, *rows])
        if self._lacks_seconds:
            column += ":00"
        return from_dates(column, self._options.day_first)

    def _stamp_column(self, rows: Rows) -> pd.Series:
        """A column holds numbers if it does in the first row."""
        columns = {}
        for name in self.names:
            at = self._layout.names.index(name)
            cells = [row[at] for row in rows]
            if self._first[at] and self._layout.number(self._first[at]) is not None:
                columns[name] = np.array([self._layout.number(cell) for cell in cells], float)
            else:
                columns[name] = cells
        column = stamp_column(pd.DataFrame(columns), self.names)
        assert column is not None
        return column

    def _numbers(self, rows: Rows) -> np.ndarray:
        """NaN for a word."""
        return np.array([self._layout.number(row[self._column]) for row in rows], dtype=float)
