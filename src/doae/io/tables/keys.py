"""Columns of names: labels, subjects, and those that part a table into recordings."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.table import Cells
from doae.io.tables.columns import SUBJECT_NAMES, find_column, require_column
from doae.io.text.dialect import line_error
from doae.recordings.details import Source
from doae.recordings.labels import subject_key
from doae.recordings.names import tidy_name
from doae.recordings.runs import Runs, find_runs

# More than this points to a column that numbers frames.
MAX_PARTS = 100_000


def key_columns(cells: Cells, source: Source, options: Options) -> tuple[str | None, str | None]:
    """The subject and the split column."""
    subject = find_column(cells, options.subject_column, SUBJECT_NAMES)
    return subject, require_column(cells, source, options.split_column)


def parts_of(cells: Cells, source: Source, options: Options) -> list[tuple[Source, Cells]]:
    """The rows of each subject, and of each value of the split column."""
    subject, split = key_columns(cells, source, options)
    keys = []
    for column in dict.fromkeys(filter(None, [subject, split])):
        codes, names = _factorized(
            cells, column, subject_key if column == subject else str.casefold
        )
        # A lone subject does not name a part of the file.
        if len(names) > 1 or (names and column == split):
            key = pd.Series(_named(codes, names), cells.index, "category")
            keys.append(key.ffill().bfill())  # A name may stand only on its first row.
    if not keys:
        return [(source, cells)]
    parts = cells.frame.groupby(keys, sort=False, observed=True)
    if len(parts) > MAX_PARTS:
        raise DoaeError(
            f"{source} splits into {len(parts):,} recordings, past the limit of {MAX_PARTS:,}. "
            "Check that the column names recordings, not frames."
        )
    return [(source.within(*key), Cells.of(part)) for key, part in parts]


def label_runs(cells: Cells, column: str) -> Runs:
    codes, names = _factorized(cells, column)
    runs = find_runs(codes)
    return runs._replace(values=_named(runs.values, names))


def only_subject(source: Source, cells: Cells, column: str) -> str | None:
    codes, names = _factorized(cells, column, subject_key)
    if len(names) > 1:
        raise line_error(
            source,
            cells.index[codes == 1][0],
            f'the subject changes from "{names[0]}" to "{names[1]}". '
            "One DataFrame is one recording, so give a list with one for each subject.",
        )
    return str(names[0]) if names else None


def _factorized(
    cells: Cells, column: str, key: Callable[[str], str] = str
) -> tuple[np.ndarray, list[Any]]:
    """Each cell's position among the tidied names, or -1 if it is blank; and those names.

    Names with the same `key` take the first one's spelling.
    """
    codes, different = cells.factorized(column)
    names = []
    positions: dict[object, int] = {"": -1}
    recoded = []
    for cell in different:
        name = tidy_name(cell) if isinstance(cell, str) else cell
        identity = key(name) if isinstance(name, str) else name
        if identity not in positions:
            positions[identity] = len(names)
            names.append(name)
        recoded.append(positions[identity])
    return np.array([*recoded, -1])[codes], names


def _named(codes: np.ndarray, names: list[Any]) -> np.ndarray:
    return np.array([*names, None], dtype=object)[codes]
