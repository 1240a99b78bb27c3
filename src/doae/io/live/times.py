"""The times of arriving lines."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from doae.io.live.layout import SOURCE, BadLine, Layout
from doae.io.options import Options
from doae.io.tables.columns import require_column
from doae.io.tables.time_columns import stamp_column, time_columns
from doae.io.text.stamps import DATE, TIME_OF_DAY, from_dates, from_numbers, guess_unit, per_second
from doae.recordings.clock import DAY, Clock

Rows = Sequence[Sequence[str]]

log = logging.getLogger("doae")


class Times:
    """Each batch is read behind the first row, so that all count from one zero."""

    def __init__(
        self, layout: Layout, units: Sequence[str], first: Sequence[str], options: Options
    ) -> None:
        """A `first` row whose time is unreadable is a bad line."""
        self.layout, self.first, self.options = layout, first, options
        spare = [at for at in range(len(layout.names)) if at not in layout.columns]
        table = pd.DataFrame({layout.names[at]: [self._typed(first, at)] for at in spare})
        self.names = time_columns(table, require_column(table, SOURCE, options.time_column))
        self.clock: Clock | None = None
        self.latest, self.count, self.is_text = 0.0, None, False
        if self.names:
            self.column = layout.names.index(self.names[0])
            self.is_text = bool(re.match(f"{DATE}|{TIME_OF_DAY}", first[self.column].strip()))
            unit = options.time_unit or "".join(units[self.column : self.column + 1])
            self.count = per_second(f"{unit} {self.names[0]}")
            if np.isnan(self._read([first], 1.0)[0]):
                raise self.unreadable(first)

    @property
    def needs_two_rows(self) -> bool:
        """Whether the unit can only be told from a step."""
        is_open = bool(self.names) and not (self.is_text or self.count)
        return is_open and bool(self.options.rate or self._numbers([self.first])[0] > 1000)

    def seconds(self, rows: Rows) -> np.ndarray:
        """NaN where a row has no time."""
        if not (self.is_text or self.count):
            notes, opening = [], self._numbers(rows[:2])
            self.count = guess_unit(SOURCE, self.names[0], opening, self.options.rate, notes)
            for note in notes:
                log.warning("%s: %s.", SOURCE, note)
        seconds = self._read(rows, self.count or 1.0)
        if self.clock and not self.clock.dated and (known := ~np.isnan(seconds)).any():
            seconds[known] = np.unwrap([self.latest, *seconds[known]], period=DAY)[1:]
            self.latest = seconds[known][-1]
        return seconds

    def unreadable(self, row: Sequence[str]) -> BadLine:
        return BadLine(f'"{row[self.column][:40]}" in the column "{self.names[0]}" is not a time')

    def _read(self, rows: Rows, count: float) -> np.ndarray:
        rows = [self.first, *rows]
        if self.is_text:
            places = {name: self.layout.names.index(name) for name in self.names}
            table = pd.DataFrame({name: [x[at] for x in rows] for name, at in places.items()})
            seconds, self.clock = from_dates(
                stamp_column(table, self.names), self.options.day_first, []
            )
        else:
            seconds, self.clock = from_numbers(self._numbers(rows), count)
        return np.where(np.isfinite(seconds), seconds, np.nan)[1:]

    def _numbers(self, rows: Rows) -> np.ndarray:
        cells = (self._typed(row, self.column) for row in rows)
        return np.array([np.nan if isinstance(cell, str) else cell for cell in cells])

    def _typed(self, row: Sequence[str], at: int) -> float | str:
        with suppress(BadLine):
            return self.layout.number(row, at)
        return row[at]
