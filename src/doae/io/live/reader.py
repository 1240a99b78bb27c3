"""From arriving lines to frames. A bad line is reported and passed over."""

import io
import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from doae.io.live.layout import SOURCE, BadLine, HeaderSearch, Layout, split_line
from doae.io.live.lines import Line, arriving_lines
from doae.io.live.times import Times
from doae.io.options import Options
from doae.io.text.dialect import line_error
from doae.io.text.header import is_units_row
from doae.recordings.clock import Clock

log = logging.getLogger("doae")


class Row(NamedTuple):
    line: int
    cells: list[str]
    values: list[float]


class Frames(NamedTuple):
    values: np.ndarray
    times: np.ndarray | None
    clock: Clock | None
    is_new: bool
    """Whether time has started again."""


class LiveReader:
    def __init__(self, channels: Sequence[str], options: Options) -> None:
        channels = getattr(channels, "channels", channels)
        self.search, self.options = HeaderSearch(channels, options), options
        self.layout: Layout | None = None
        self.times: Times | None = None
        self.units: list[str] = []
        self.latest = -np.inf
        self.stray: tuple[Row, float] | None = None
        """A row whose time went back. The next one tells a glitch from a new start."""

    def read(self, file: io.BufferedIOBase) -> Iterator[Frames]:
        rows: list[Row] = []
        for lines in arriving_lines(file):
            rows += filter(None, map(self._row, lines))
            if self.times and len(rows) > self.times.needs_two_rows:
                yield from self._frames(rows, self.times)
                rows = []
        if self.layout is None:
            raise self.search.failure()
        if self.times and rows:
            yield from self._frames(rows, self.times)
        self._drop_stray()

    def _row(self, line: Line) -> Row | None:
        if self.layout is None:
            self.layout, is_frame = self.search.layout(line) or (None, False)
            if self.layout is None or not is_frame:
                return None
        try:
            if not (self.times or self.units):
                cells = [cell.strip() for cell in split_line(line[1], self.layout.delimiter)]
                if is_units_row(cells):
                    self.units = cells
                    return None
            cells = self.layout.cells(line[1])
            values = self.layout.values(cells)
            self.times = self.times or Times(self.layout, self.units, cells, self.options)
        except BadLine as problem:
            _report(line[0], problem)
            return None
        return Row(line[0], cells, values)

    def _frames(self, rows: list[Row], times: Times) -> Iterator[Frames]:
        if not times.names:
            yield Frames(np.array([row.values for row in rows]), None, None, False)
            return
        kept, starts = [], []
        for row, time in zip(rows, times.seconds([x.cells for x in rows]).tolist(), strict=True):
            if np.isnan(time):
                _report(row.line, times.unreadable(row.cells))
                continue
            if self.stray and self.stray[1] <= time < self.latest:
                log.warning(
                    "%s",
                    line_error(
                        SOURCE, self.stray[0].line, "time starts again, as a new recording."
                    ),
                )
                starts.append(len(kept))
                kept.append(self.stray)
                self.stray, self.latest = None, time
            self._drop_stray()
            if time < self.latest:
                self.stray = row, time
            else:
                kept.append((row, time))
                self.latest = time
        for start, stop in pairwise(sorted({0, *starts, len(kept)})):
            own, seconds = zip(*kept[start:stop], strict=True)
            values = np.array([row.values for row in own])
            yield Frames(values, np.array(seconds), times.clock, start in starts)

    def _drop_stray(self) -> None:
        if self.stray:
            _report(self.stray[0].line, "time goes back")
        self.stray = None


def _report(line: int, problem: object) -> None:
    log.warning("%s", line_error(SOURCE, line, f"{problem}. The line is skipped."))
