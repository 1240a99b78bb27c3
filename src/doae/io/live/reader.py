"""From arriving lines to frames. A bad line is reported and passed over."""

import io
import logging
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from doae.io.live.header import HeaderSearch
from doae.io.live.layout import SOURCE, BadLine, Layout
from doae.io.live.lines import Line, arriving_lines
from doae.io.live.sentinels import Sentinels
from doae.io.live.times import Times
from doae.io.options import Options
from doae.io.text.dialect import line_error, trimmed
from doae.io.text.header import is_units_row
from doae.recordings.clock import Clock
from doae.recordings.intake import Intake

log = logging.getLogger("doae")


class Row(NamedTuple):
    line: int
    cells: list[str]
    values: list[float]


class Arrivals(NamedTuple):
    """The frames that have just come."""

    values: np.ndarray
    times: np.ndarray | None
    clock: Clock | None
    is_new: bool
    """Whether time has started again."""


class TimedRow(NamedTuple):
    row: Row
    time: float


class LiveReader:
    def __init__(self, intake: Intake, options: Options) -> None:
        self._search = HeaderSearch(intake, options)
        self._options = options
        self._sentinels = Sentinels(intake.channels, options)
        self._layout: Layout | None = None
        self._times: Times | None = None
        self._units: list[str] = []
        self._latest = -np.inf
        self._stray: TimedRow | None = None
        """A row whose time went back. The next one tells a glitch from a new start."""

    def read(self, file: io.BufferedIOBase) -> Iterator[Arrivals]:
        rows: list[Row] = []
        for lines in arriving_lines(file):
            rows += filter(None, map(self._row, lines))
            if self._times and len(rows) >= self._times.rows_needed:
                yield from self._frames(rows, self._times)
                rows = []
        if self._layout is None:
            raise self._search.failure()
        if self._times and rows:
            yield from self._frames(rows, self._times)
        self._drop_stray()

    def _row(self, line: Line) -> Row | None:
        """None for a title, the header, its units or a bad line."""
        if self._layout is None:
            header = self._search.consider(line)
            if header is None:
                return None
            self._layout = header.layout
            if not header.is_frame:
                return None
        try:
            cells = self._layout.cells(line.text)
            is_below_header = self._times is None and not self._units
            if is_below_header and is_units_row(trimmed(cells)):
                self._units = cells
                return None
            values = self._layout.values(cells)
            if self._times is None:
                self._times = Times(self._layout, self._units, cells, line.number, self._options)
        except BadLine as problem:
            _report_skipped(line.number, problem)
            return None
        return Row(line.number, cells, values)

    def _frames(self, rows: list[Row], times: Times) -> Iterator[Arrivals]:
        if not times.names:
            yield Arrivals(self._values(rows), None, None, is_new=False)
            return
        kept: list[TimedRow] = []
        new_starts = []
        seconds = times.seconds([row.cells for row in rows])
        for row, time in zip(rows, seconds.tolist(), strict=True):
            if np.isnan(time):
                _report_skipped(row.line, times.unreadable(row.cells))
                continue
            if self._stray and self._stray.time <= time < self._latest:
                _report(self._stray.row.line, "time starts again, as a new recording.")
                new_starts.append(len(kept))
                kept.append(self._stray)
                self._stray = None
                self._latest = time
            self._drop_stray()
            if time < self._latest:
                self._stray = TimedRow(row, time)
            else:
                kept.append(TimedRow(row, time))
                self._latest = time
        for start, stop in pairwise(sorted({0, *new_starts, len(kept)})):
            values = self._values([timed.row for timed in kept[start:stop]])
            own_times = np.array([timed.time for timed in kept[start:stop]])
            yield Arrivals(values, own_times, times.clock, is_new=start in new_starts)

    def _values(self, rows: list[Row]) -> np.ndarray:
        assert self._layout is not None
        values = np.array([row.values for row in rows])
        return self._sentinels.removed(values, self._layout.warnings)

    def _drop_stray(self) -> None:
        if self._stray:
            _report_skipped(self._stray.row.line, "time goes back")
        self._stray = None


def _report_skipped(line: int, problem: object) -> None:
    _report(line, f"{problem}. The line is skipped.")


def _report(line: int, message: str) -> None:
    log.warning("%s", line_error(SOURCE, line, message))
