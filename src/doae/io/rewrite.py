"""A copy of a delimited file, with its missing values filled and all else as it was."""

import csv
import gzip
import io
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.options import Options
from doae.io.tables.delimited import plan_for
from doae.io.text.decoding import as_text, encoding_of
from doae.io.text.dialect import line_error, padded, split_line
from doae.io.text.parsing import parse_table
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


def filled_text(path: Path, fillings: Sequence[Filling], options: Options) -> FilledText:
    """`fillings` are the file's recordings, each with its new values."""
    data = path.read_bytes()
    if path.suffix.lower() == ".gz":
        data = gzip.decompress(data)
    text = as_text(path, data)
    encoding = encoding_of(data) or "utf-8"
    line_end = "\r\n" if "\r\n" in data.decode(encoding) else "\n"
    plan = plan_for(path, text, options)
    rows = parse_table(path, text, plan).rows
    lines = text.split("\n")
    for number in range(plan.first_line, len(lines) + 1):
        if lines[number - 1].count('"') % 2:
            raise line_error(path, number, "a quote is not closed on its line. Close or remove it.")

    @cache  # So that the changes to one line add up.
    def cells(line: int) -> list[str]:
        return padded(split_line(lines[line - 1], plan.delimiter), len(plan.names))

    changed = []
    for place, old, fills in _columns(rows, fillings, options):
        spellings = {}
        if is_switch(old.to_numpy(float)):  # A switch keeps its own spelling, such as "on".
            examples = old.drop_duplicates()
            spellings = {value: cells(line)[place] for line, value in examples.items()}
        for line, value in fills.items():
            number = f"{value:.{FIGURES}g}".replace(".", plan.decimal)
            cells(line)[place] = spellings.get(value, number)
            changed.append(line)
    for line in set(changed):
        joined = io.StringIO()
        csv.writer(joined, delimiter=plan.delimiter, lineterminator="").writerow(cells(line))
        lines[line - 1] = joined.getvalue()
    return FilledText(line_end.join(lines), encoding, len(changed))


def _columns(
    rows: pd.DataFrame, fillings: Sequence[Filling], options: Options
) -> Iterator[tuple[int, pd.Series, pd.Series]]:
    """For each column with gaps: its place, its observed values by line, and the fills by line."""
    names = [options.renamed(name) for name in rows.columns]
    places = {split_unit(name)[0]: at for at, name in enumerate(names)}
    places |= {name: at for at, name in enumerate(names)}
    for recording, filled in fillings:
        for name, read, new in zip(recording.channels, recording.values.T, filled.T, strict=True):
            place = places.get(name, places.get(split_unit(name)[0]))
            is_gap = np.isnan(read)
            if place is None or not is_gap.any():
                continue
            cells = rows.iloc[:, place].loc[np.asarray(recording.lines)]
            observed = cells[~is_gap]
            fills = _in_unit_of(observed.to_numpy(float), read[~is_gap], new[is_gap])
            yield place, observed, pd.Series(fills, cells.index[is_gap]).dropna()


def _in_unit_of(cells: np.ndarray, read: np.ndarray, fills: np.ndarray) -> np.ndarray:
    """Reading may have converted the `cells` to the unit of other files. This converts back."""
    if np.allclose(cells, read, atol=0):
        return fills
    if np.ptp(read) == 0:
        return np.full_like(fills, cells[0])
    return np.polyval(np.polyfit(read, cells, 1), fills)
