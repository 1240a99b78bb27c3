"""A copy of a delimited file, with its missing values filled and all else as it was."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from doae.io.options import Options
from doae.io.tables.delimited import plan_for
from doae.io.text.decoding import read_text
from doae.io.text.dialect import line_error, padded, split_line
from doae.io.text.parsing import parse_table
from doae.recordings.recording import Recording
from doae.recordings.resample import is_switch

# A filled value is an estimate, and single precision holds no more figures.
FIGURES = 8

Filling = tuple[Recording, np.ndarray]


def filled_text(path: Path, fillings: Sequence[Filling], options: Options) -> tuple[str, int]:
    """The text, and the number of cells filled, given the file's recordings and their values."""
    text = read_text(path)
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
    for place, old, new in _columns(rows, fillings, options):
        spellings = {}
        if is_switch(old.to_numpy(float)):  # A switch keeps its own spelling, such as "on".
            examples = old.dropna().drop_duplicates()
            spellings = {value: cells(line)[place] for line, value in examples.items()}
        for line, value in new[~np.isfinite(old)].dropna().items():
            number = f"{value:.{FIGURES}g}".replace(".", plan.decimal)
            cells(line)[place] = spellings.get(value, number)
            changed.append(line)
    for line in set(changed):
        joined = io.StringIO()
        csv.writer(joined, delimiter=plan.delimiter, lineterminator="").writerow(cells(line))
        lines[line - 1] = joined.getvalue()
    return "\n".join(lines), len(changed)


def _columns(
    rows: pd.DataFrame, fillings: Sequence[Filling], options: Options
) -> Iterator[tuple[int, pd.Series, pd.Series]]:
    """For each column with gaps: its place, and its old and new values by line."""
    places = {options.renamed(name): at for at, name in enumerate(rows.columns)}
    columns = [column for _, column in rows.items()]
    for recording, filled in fillings:
        for name, values in zip(recording.channels, filled.T, strict=True):
            if name not in places:
                continue
            old = columns[places[name]]
            if not np.isfinite(old.to_numpy(float)).all():
                new = pd.Series(values, recording.lines)
                yield places[name], old.loc[new.index], new
