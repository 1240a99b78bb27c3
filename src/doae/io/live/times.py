"""The times of arriving lines."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.io.live.layout import SOURCE, BadLine, Layout
from doae.io.options import Options
from doae.io.tables.columns import require_column
from doae.io.tables.time_columns import stamp_column, time_columns
from doae.io.text.stamps import Stamps, from_dates, from_numbers, is_stamp
from doae.io.text.time_units import guess_unit, per_second
from doae.recordings.clock import DAY, Clock

# A first time up to this is taken for seconds, so that the first label waits for no second line.
SMALL_TIME = 1000

Rows = Sequence[Sequence[str]]

log = logging.getLogger("doae")


class Times:
    """Each batch is read behind the first row, so that all count from one zero."""

    def __init__(
        self, layout: Layout, units: Sequence[str], first: Sequence[str], options: Options
    ) -> None:
        """A `first` row whose time is unreadable is a bad line."""
        self._layout = layout
        self._first = first
        self._options = options
        self.names = self._time_columns()
        """The columns that tell time, the one to use first."""
        self.clock: Clock | None = None
        self._latest = 0.0
        self._is_text = False
        self._per_second: float | None = None
        if not self.names:
            return
        self._column = layout.names.index(self.names[0])
        self._is_text = is_stamp(first[self._column])
        stated_unit = units[self._column] if units else ""
        self._per_second = per_second(f"{options.time_unit or stated_unit} {self.names[0]}")
        if not np.isfinite(self._stamps([first]).seconds[0]):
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
            for note in notes:
                log.warning("%s: %s.", SOURCE, note)
        stamps = self._stamps([self._first, *rows])
        self.clock = stamps.clock
        known = np.isfinite(stamps.seconds[1:])
        seconds = np.where(known, stamps.seconds[1:], np.nan)
        if self.clock and not self.clock.dated and known.any():
            # Times of day start again at midnight.
            seconds[known] = np.unwrap([self._latest, *seconds[known]], period=DAY)[1:]
            self._latest = seconds[known][-1]
        return seconds

    def unreadable(self, row: Sequence[str]) -> BadLine:
        return self._layout.bad_cell(row, self._column, "a time")

    @property
    def _lacks_unit(self) -> bool:
        return bool(self.names) and not self._is_text and self._per_second is None

    def _time_columns(self) -> list[str]:
        """Judged by the first row, among the columns that are no channels."""
        spare = {}
        for at, (name, cell) in enumerate(zip(self._layout.names, self._first, strict=True)):
            if at not in self._layout.columns:
                number = self._layout.number(cell)
                spare[name] = [cell if number is None else number]
        table = pd.DataFrame(spare)
        return time_columns(table, require_column(table, SOURCE, self._options.time_column))

    def _stamps(self, rows: Rows) -> Stamps:
        if not self._is_text:
            return from_numbers(self._numbers(rows), self._per_second or 1.0)
        places = {name: self._layout.names.index(name) for name in self.names}
        table = pd.DataFrame({name: [row[at] for row in rows] for name, at in places.items()})
        return from_dates(stamp_column(table, self.names), self._options.day_first)

    def _numbers(self, rows: Rows) -> np.ndarray:
        """NaN for a word."""
        return np.array([self._layout.number(row[self._column]) for row in rows], dtype=float)
