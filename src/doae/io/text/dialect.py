"""From delimited text to rows of cells, for files and streams alike."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, count, islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError

DELIMITERS = [",", ";", "\t", "|", " "]
# The delimiter is judged from a few lines, since the detector is slow. Even so few can be long.
JUDGED_LINES = 6
JUDGED_CHARACTERS = 20_000
LINE = re.compile(r".*\n|.+")


class Row(NamedTuple):
    line: int
    """As an editor counts it."""
    cells: list[str]


class LazyRows(Sequence[Row]):
    """Rows that are split only when they are looked at, as few of a file's head are."""

    def __init__(self, lines: list[int], row_at: Callable[[int], Row]) -> None:
        self._lines = lines
        self._row_at = row_at

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Row]:
        return map(self._row_at, self._lines)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return LazyRows(self._lines[at], self._row_at)
        return self._row_at(self._lines[at])


def find_delimiter(text: str, choices: Sequence[str] = DELIMITERS) -> str:
    """Judged from the last lines, where no title can mislead."""
    lines = text.rstrip()[-JUDGED_CHARACTERS:].split("\n")[-JUDGED_LINES:]
    sample = "\n".join(line.strip(" ") for line in lines if line.strip())
    if not any(mark in sample for mark in choices if mark != ","):
        return ","
    # With all numbers alike, the files of one logger give one sample, and are judged once.
    return _detected(re.sub(r"-?\d+", "10", sample), tuple(choices))


@lru_cache(256)
def _detected(sample: str, choices: tuple[str, ...]) -> str:
    from clevercsv import Detector  # It takes about as long to import as NumPy.

    dialect = Detector().detect(sample, delimiters=list(choices))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, untrimmed."""
    return next(_reader([line], delimiter))


def raw_cells(line: str, delimiter: str) -> list[str]:
    """The same cells with their spaces and quotes, so that joining them gives the line again.

    >>> raw_cells('1, "a,b",', ",")
    ['1', ' "a,b"', '']
    """
    mark = re.escape(delimiter)
    return re.findall(rf'{mark}( *(?:"(?:[^"]|"")*")?[^{mark}]*)', delimiter + line)


def split_rows(
    source: object, text: str, delimiter: str, limit: int | None = None
) -> Iterator[Row]:
    """The trimmed rows that are not empty, among the first `limit`. A row may span lines."""
    reader = _reader(map(itemgetter(0), LINE.finditer(text)), delimiter)
    line = 1
    try:
        for row in islice(reader, limit):
            if cells := trimmed(row):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as cause:
        problem = f"{cause}. Look for an unclosed quote."
        raise line_error(source, reader.line_num, problem) from cause


def first_rows(source: object, text: str, delimiter: str, limit: int) -> Sequence[Row]:
    """Those of `split_rows`. Where each line is plainly a row, they are split on demand."""
    if '"' in text or "\r" in text or delimiter == " " or len(text) > csv.field_size_limit():
        return list(split_rows(source, text, delimiter, limit))
    lines = text.split("\n", limit)[:limit]
    has_cell = re.compile(rf"[^\s{re.escape(delimiter)}]").search
    filled = list(compress(count(1), map(has_cell, lines)))
    return LazyRows(filled, cache(lambda at: Row(at, trimmed(lines[at - 1].split(delimiter)))))


def count_of(mark: str, data: bytes | memoryview) -> int:
    """Several times quicker than `data.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))


def trimmed(row: Iterable[str]) -> list[str]:
    """The cells without outer spaces, and without the empty ones at the end."""
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def padded(cells: list[str], width: int) -> list[str]:
    """A short row ends in empty cells."""
    return cells + [""] * (width - len(cells))


def line_error(source: object, line: object, problem: str) -> DoaeError:
    return DoaeError(f"{source}, line {line}: {problem}")


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
