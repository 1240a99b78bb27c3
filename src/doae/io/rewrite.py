"""A copy of a delimited file, with its missing values filled and all else as it was."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from doae.io.options import Options
from doae.io.tables.columns import holds_names
from doae.io.text.dialect import line_error, read_text
from doae.io.text.parsing import plan_file, read_table
from doae.recordings.intake import channel_key
from doae.recordings.recording import Recording
from doae.recordings.resample import is_switch

Filling = tuple[Recording, np.ndarray]


def filled_text(path: Path, fillings: Sequence[Filling], options: Options) -> tuple[str, int]:
    """The text, and the number of cells filled, given the file's recordings and their values."""
    is_text, lines = partial(holds_names, options), read_text(path).split("\n")
    plan, table = plan_file(path, is_text), read_table(path, is_text)
    for number in range(plan.first_line, len(lines) + 1):
        if lines[number - 1].count('"') % 2:
            raise line_error(path, number, "a quote is not closed on its line. Close or remove it.")

    @cache
    def cells(line: int) -> list[str]:
        [row] = csv.reader([lines[line - 1]], delimiter=plan.delimiter, skipinitialspace=True)
        return row + [""] * (len(plan.names) - len(row))

    changed = []
    for place, old, new in _columns(table, fillings, options):
        # A switch keeps its own spelling, such as "on".
        states = old.dropna().drop_duplicates() if is_switch(old.to_numpy(float)) else {}
        spellings = {value: cells(line)[place] for line, value in states.items()}
        for line, value in new[~np.isfinite(old)].dropna().items():
            cells(line)[place] = spellings.get(value) or f"{value:.8g}".replace(".", plan.decimal)
            changed.append(line)
    for line in set(changed):
        text = io.StringIO()
        csv.writer(text, delimiter=plan.delimiter, lineterminator="").writerow(cells(line))
        lines[line - 1] = text.getvalue()
    return "\n".join(lines), len(changed)


def _columns(
    table: pd.DataFrame, fillings: Sequence[Filling], options: Options
) -> Iterator[tuple[int, pd.Series, pd.Series]]:
    """For each column with gaps: its place, and its old and new values by line."""
    renamed = {channel_key(old): new for old, new in options.rename.items()}
    places = {renamed.get(channel_key(x), x): at for at, x in enumerate(table.columns)}
    columns = [column for _, column in table.items()]
    for recording, filled in fillings:
        for name, values in zip(recording.channels, filled.T, strict=True):
            if name in places and not np.isfinite(columns[places[name]].to_numpy(float)).all():
                new = pd.Series(values, recording.lines)
                yield places[name], columns[places[name]].loc[new.index], new
