"""From a table to its recordings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.tables.columns import (
    SUBJECT_NAMES,
    find_column,
    find_roles,
    holds_names,
    require_column,
)
from doae.io.tables.logs import (
    between_reports,
    is_irregular,
    is_sparse,
    long_tags,
    on_grid,
    steady_step,
    wide_tags,
)
from doae.io.tables.states import as_channels
from doae.io.tables.time_columns import stamp_column
from doae.io.text.dialect import line_error
from doae.io.text.header import long_columns
from doae.io.text.parsing import read_table
from doae.io.text.stamps import read_stamps
from doae.io.text.writer import tidy_name
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs, find_runs
from doae.recordings.timing import find_timing

DELIMITED = (".csv", ".tsv", ".txt")
MAX_PARTS = 100_000


def read_csv(path: Path, options: Options) -> list[Recording]:
    return split_table(read_table(path, partial(holds_names, options)), str(path), options)


def key_columns(table: pd.DataFrame, source: str, options: Options) -> tuple[str | None, ...]:
    """The subject and the split column."""
    subject = find_column(table, options.subject_column, SUBJECT_NAMES)
    return subject, require_column(table, source, options.split_column)


def split_table(table: pd.DataFrame, source: str, options: Options) -> list[Recording]:
    """A recording for each subject in the table, and for each value of the split column."""
    subject, split = key_columns(table, source, options)
    # A name may stand only on its first row.
    found = {name: _tidy(table[name], str.casefold) for name in (subject, split) if name}
    keys = [
        pd.Series(names[codes], table.index, "category").ffill().bfill()
        for name, (codes, names) in found.items()
        if len(names) > (1 if name == split else 2)
    ]
    if not keys:
        return [from_table(table, source, options)]
    parts = table.groupby(keys, sort=False, observed=True)
    if len(parts) > MAX_PARTS:
        raise DoaeError(
            f"{source} splits into {len(parts):,} recordings, past the limit of {MAX_PARTS:,}. "
            "Check that the column names recordings, not frames."
        )
    return [from_table(part, "#".join([source, *map(str, key)]), options) for key, part in parts]


def from_table(table: pd.DataFrame, source: str, options: Options) -> Recording:
    if not table.columns.is_unique:
        raise DoaeError(f"{source}: two columns share a name. Give each its own.")
    signals, clocks, label, subject, notes = find_roles(table, source, options)
    labels = None if label is None else _runs(table[label])
    person = None if subject is None else _one_subject(source, table[subject])
    long, values = long_columns(list(table.columns)), table[signals]
    as_frames = partial(
        Recording, labels=labels, subject=person, name=source, lines=table.index.to_numpy()
    )
    if not clocks:
        if long:
            raise DoaeError(f"{source} has tags and values but no times. Give --time-column.")
        return as_frames(_numbers(values), rate=options.rate, notes=notes)
    seen = values.notna().to_numpy().T
    sparse = [name for name, column in zip(signals, seen, strict=True) if is_sparse(column)]
    unit = options.time_unit or table.attrs.get("units", {}).get(clocks[0], "")
    own_rate = None if long or sparse or options.max_gap else options.rate
    column = stamp_column(table, clocks)
    times, clock = read_stamps(source, column, unit, own_rate, options.day_first, notes, not long)
    if long:
        tags = long_tags(table[long[0]], table[long[1]], times, notes)
    elif _is_log(values, sparse, times, options):
        tags = wide_tags(values, times)
    else:
        rate, gaps, remarks = find_timing(times)
        if len(gaps) > max(len(times) / 100, 5) and is_irregular(times):
            remarks.append("assumed that pauses are gaps; if it was logged on change, give --rate")
        values = _numbers(between_reports(values, sparse, times, remarks) if sparse else values)
        notes += remarks
        return as_frames(values, rate=rate, times=times, clock=clock, boundaries=gaps, notes=notes)
    recording = on_grid(tags, source, clock, options)
    if labels is not None:
        order = np.argsort(times, kind="stable")
        latest = np.searchsorted(times[order], recording.times + 1e-6).clip(1) - 1
        labels = labels.at(order[latest])
    return recording.replace(labels=labels, subject=person, notes=[*notes, *recording.notes])


def _is_log(signals: pd.DataFrame, sparse: list[str], times: np.ndarray, options: Options) -> bool:
    """Whether the rows are reports of single signals, and not frames."""
    if options.max_gap is not None:
        return True
    if options.rate:
        return bool(sparse) or is_irregular(times)
    if not sparse or steady_step(times):
        return False
    return len(sparse) == signals.shape[1] or not all(
        steady_step(tag.times) for tag in wide_tags(signals[sparse], times)
    )


def _numbers(signals: pd.DataFrame) -> pd.DataFrame:
    if all(dtype.kind in "fiub" for dtype in signals.dtypes):
        return signals
    return pd.DataFrame(
        {k: x for _, column in signals.items() for k, x in as_channels(column).items()}
    )


def _tidy(column: pd.Series, key: Callable[[str], str] = str) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position among the names, the last of which is None.

    Names with the same `key` take the first one's spelling.
    """
    codes, cells = column.array.factorize()
    places: dict[object, int] = {None: -1}
    names, numbers = [], []
    for cell in cells.tolist():
        name = (tidy_name(cell) or None) if isinstance(cell, str) else cell
        numbers.append(places.setdefault(key(name) if isinstance(name, str) else name, len(names)))
        names += [name] * (numbers[-1] == len(names))
    return np.array([*numbers, -1])[codes], np.array([*names, None], object)


def _runs(column: pd.Series) -> Runs:
    codes, names = _tidy(column)
    runs = find_runs(codes)
    return runs._replace(values=names[runs.values])


def _one_subject(source: str, column: pd.Series) -> str | None:
    codes, names = _tidy(column, str.casefold)
    if len(names) > 2:
        raise line_error(
            source,
            column.index[codes == 1][0],
            f'the subject changes from "{names[0]}" to "{names[1]}". '
            "One DataFrame is one recording, so give a list with one for each subject.",
        )
    return names[0]
