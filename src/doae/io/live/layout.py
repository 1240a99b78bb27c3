"""Finding the header, by the names of the channels that are wanted, and reading lines under it."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.live.lines import LONGEST_LINE, Line
from doae.io.options import Options
from doae.io.tables.states import spelled
from doae.io.text.dialect import DELIMITERS, distinct
from doae.io.text.header import NUMBER
from doae.io.text.numbers import number_of
from doae.recordings.intake import STATE, channel_key, name_columns, state_of

SOURCE = "stdin"
MOST_TITLE_LINES, MOST_NUMBER_LINES = 100, 5


class BadLine(ValueError):
    """Why one line cannot be used."""


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    columns: list[int]
    """Each channel's."""
    states: list[str]
    """Each channel's, if it stands for one word of a text column; else empty."""
    last_column: int

    def cells(self, line: str) -> list[str]:
        cells = split_line(line, self.delimiter)
        if len(cells) <= self.last_column or any(map(str.strip, cells[len(self.names) :])):
            raise BadLine(f"it has {len(cells)} cells, and the header has {len(self.names)}")
        return cells + [""] * (len(self.names) - len(cells))

    def values(self, cells: Sequence[str]) -> list[float]:
        if not any(self.states):
            with suppress(ValueError):
                return [float(cells[at]) for at in self.columns]
        return [
            self._state(cells[at], state) if state else self.number(cells, at)
            for at, state in zip(self.columns, self.states, strict=True)
        ]

    def number(self, cells: Sequence[str], at: int) -> float:
        cell = cells[at]
        number = number_of(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
        if number is None:
            raise BadLine(f'"{cell[:40]}" in the column "{self.names[at]}" is not a number')
        return number

    @staticmethod
    def _state(cell: str, state: str) -> float:
        return float(channel_key(word) == state) if (word := spelled(cell)) else float("nan")


def split_line(line: str, delimiter: str) -> list[str]:
    if len(line) > LONGEST_LINE:
        raise BadLine(f"it is past the limit of {LONGEST_LINE:,} characters")
    if '"' not in line and delimiter != " ":
        return line.split(delimiter)
    return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))


class HeaderSearch:
    def __init__(self, channels: Sequence[str], options: Options) -> None:
        self.channels, self.wanted = channels, {channel_key(state_of(x)) for x in channels}
        self.renamed = {channel_key(old): new for old, new in options.rename.items()}
        self.closest: list[str] = []
        self.number_lines = 0

    def layout(self, line: Line) -> tuple[Layout, bool] | None:
        """If this line settles it: the layout, and whether the line is itself a frame."""
        number, text = line[0], line[1][:LONGEST_LINE]
        readings = {x: [cell.strip() for cell in split_line(text, x)] for x in DELIMITERS}
        # A lone column may have decimal commas, so the comma comes last among equals.
        delimiter = max([*DELIMITERS[1:], ","], key=lambda x: self._matches(readings[x]))
        if self._matches(readings[delimiter]) == len(self.wanted):
            return self._layout(delimiter, readings[delimiter]), False
        self.closest = max(self.closest, readings[delimiter], key=self._matches)
        delimiter = max(DELIMITERS, key=lambda x: _count_numbers(readings[x]))
        is_data = _count_numbers(readings[delimiter]) >= len(self.wanted)
        if is_data and all(map(str.isdigit, self.channels)):
            return self._layout(delimiter, list(map(str, range(len(readings[delimiter]))))), True
        self.number_lines = (self.number_lines + 1) * is_data
        if self.number_lines > MOST_NUMBER_LINES or number > MOST_TITLE_LINES:
            raise self.failure()
        return None

    def failure(self) -> DoaeError:
        if self.closest:
            self._layout(",", self.closest)
        return DoaeError(
            f"{SOURCE} has no header that names the model's channels. Begin with a line such as "
            f"time,{','.join(dict.fromkeys(map(state_of, self.channels)))}"
        )

    def _names(self, cells: Sequence[str]) -> list[str]:
        names = distinct([*(cell.lstrip("# ") for cell in cells[:1]), *cells[1:]])
        return [self.renamed.get(channel_key(name), name) for name in names]

    def _matches(self, cells: Sequence[str]) -> int:
        return len(self.wanted & {channel_key(state_of(name)) for name in self._names(cells)})

    def _layout(self, delimiter: str, cells: Sequence[str]) -> Layout:
        names = self._names(cells)
        own = [name if name in names else state_of(name) for name in self.channels]
        places = dict(
            zip(dict.fromkeys(own), name_columns(SOURCE, names, [*dict.fromkeys(own)]), strict=True)
        )
        states = [
            channel_key(x.removeprefix(y).removeprefix(STATE))
            for x, y in zip(self.channels, own, strict=True)
        ]
        return Layout(delimiter, names, [places[x] for x in own], states, max(places.values()))


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
