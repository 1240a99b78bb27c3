"""A copy of a delimited file, with its missing values filled and all else as it was."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.io.options import Options
from doae.io.tables.delimited import plan_for
from doae.io.text.decoding import as_text, encoding_of
from doae.io.text.dialect import line_error, padded, raw_cells, split_line
from doae.io.text.numbers import number_of
from doae.recordings.recording import Recording
from doae.recordings.resample import is_switch
from doae.recordings.units import split_unit

# A filled value is an estimate, and single precision holds no more figures.
FIGURES = 8

Filling = tuple[Recording, np.ndarray]


class FilledText(NamedTuple):
    text: str
    """With the line ends of the original."""
    encoding: str
    n_filled: int


class Column(NamedTuple):
    place: int
    """Among a line's cells."""
    lines: np.ndarray
    read: np.ndarray
    filled: np.ndarray


def filled_text(path: Path, fillings: Sequence[Filling], options: Options) -> FilledText:
    """`fillings` are the file's recordings, each with its new values."""
    data = path.read_bytes()
    if path.suffix.lower() == ".gz":
        data = gzip.decompress(data)
    text = as_text(path, data)
    encoding = encoding_of(data) or "utf-8"
    # Looking at the bytes first spares most files a second decoding.
    line_end = "\r\n" if b"\r" in data and "\r\n" in data.decode(encoding) else "\n"
    plan = plan_for(path, text, options)
    lines = text.split("\n")
    if '"' in text:
        _check_quotes(path, lines, plan.first_line)

    def cells(line: int) -> list[str]:
        return padded(split_line(lines[line - 1], plan.delimiter), len(plan.names))

    changed: dict[int, list[str]] = {}
    n_filled = 0
    for column in _columns(plan.names, fillings, options):
        for line, cell in _filled_cells(column, cells, plan.decimal):
            if line not in changed:
                changed[line] = padded(raw_cells(lines[line - 1], plan.delimiter), len(plan.names))
            own = changed[line]
            own[column.place] = _in_style_of(own[column.place], cell, plan.delimiter)
            n_filled += 1
    for line, own in changed.items():
        lines[line - 1] = plan.delimiter.join(own)
    return FilledText(line_end.join(lines), encoding, n_filled)


def _in_style_of(old: str, text: str, delimiter: str) -> str:
    """`text` as a cell, with the spaces and quotes that the `old` one began with."""
    content = old.lstrip(" ")
    if content.startswith('"') or delimiter in text:
        text = f'"{text}"'
    return old.removesuffix(content) + text


def _check_quotes(path: Path, lines: Sequence[str], first_line: int) -> None:
    for number in range(first_line, len(lines) + 1):
        if lines[number - 1].count('"') % 2:
            raise line_error(path, number, "a quote is not closed on its line. Close or remove it.")


def _columns(
    header: Sequence[str], fillings: Sequence[Filling], options: Options
) -> Iterator[Column]:
    """Those with gaps."""
    names = [options.renamed(name) for name in header]
    places = {split_unit(name)[0]: at for at, name in enumerate(names)}
    places |= {name: at for at, name in enumerate(names)}
    for recording, filled in fillings:
        for name, read, new in zip(recording.channels, recording.values.T, filled.T, strict=True):
            place = places.get(name, places.get(split_unit(name)[0]))
            if place is not None and np.isnan(read).any():
                yield Column(place, np.asarray(recording.lines), read, new)


def _filled_cells(
    column: Column, cells: Callable[[int], list[str]], decimal: str
) -> Iterator[tuple[int, str]]:
    """Each filled cell's line and text."""
    is_gap = np.isnan(column.read)
    is_filled = is_gap & ~np.isnan(column.filled)
    fills = column.filled[is_filled]
    spellings = {}
    if not is_gap.all():
        # The cells of the least and the greatest value show the file's unit and spelling.
        extremes = [np.nanargmin(column.read), np.nanargmax(column.read)]
        texts = [cells(line)[column.place] for line in column.lines[extremes].tolist()]
        written = np.array([number_of(text, decimal) for text in texts], dtype=float)
        fills = _in_unit_of(written, column.read[extremes], fills)
        if is_switch(written) and is_switch(column.read):  # It keeps its words, such as "on".
            spellings = dict(zip(written.tolist(), texts, strict=True))
    for line, value in zip(column.lines[is_filled].tolist(), fills.tolist(), strict=True):
        yield line, spellings.get(value) or f"{value:.{FIGURES}g}".replace(".", decimal)


def _in_unit_of(cells: np.ndarray, read: np.ndarray, fills: np.ndarray) -> np.ndarray:
    """Reading may have converted the `cells` to the unit of other files. This converts back."""
    if np.isnan(cells).any() or np.allclose(cells, read, atol=0):
        return fills
    if np.ptp(read) == 0:
        return np.full_like(fills, cells[0])
    return np.polyval(np.polyfit(read, cells, 1), fills)
