"""From a table to its recordings."""

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.tables.columns import Roles, find_roles
from doae.io.tables.keys import label_runs, only_subject, parts_of
from doae.io.tables.logs import (
    between_reports,
    is_irregular,
    is_log,
    long_tags,
    sparse_columns,
    wide_tags,
)
from doae.io.tables.on_grid import on_grid
from doae.io.tables.states import as_channels
from doae.io.tables.time_columns import stamp_column
from doae.io.text.header import long_columns
from doae.io.text.parsing import Table
from doae.io.text.stamps import Stamps, read_stamps, require_rising
from doae.recordings.details import Assumption, Source, State
from doae.recordings.recording import Recording
from doae.recordings.timing import SAME_TIME, find_timing

# With gaps after more than this share of the frames, and more than a few, it may be a log.
MANY_GAPS_SHARE = 0.01
FEW_GAPS = 5


def split_table(table: Table, source: Source, options: Options) -> list[Recording]:
    """A recording for each subject in the table, and for each value of the split column."""
    return [
        from_table(table._replace(rows=rows), part, options)
        for part, rows in parts_of(table.rows, source, options)
    ]


def from_table(table: Table, source: Source, options: Options) -> Recording:
    """One recording. Its rows are frames, or else reports of single signals as in a log."""
    rows = table.rows
    if not rows.columns.is_unique:
        raise DoaeError(f"{source}: two columns share a name. Give each its own.")
    roles = find_roles(rows, source, options)
    labels = None if roles.label is None else label_runs(rows[roles.label])
    subject = None if roles.subject is None else only_subject(source, rows[roles.subject])
    signals = rows[roles.signals]
    long = long_columns(list(rows.columns))
    lines = rows.index.to_numpy() if table.has_lines else None

    if not roles.clocks:
        if long:
            raise DoaeError(f"{source} has tags and values but no times. Give --time-column.")
        values, states = _numbers(signals)
        recording = Recording(values, rate=options.rate, source=source, states=states, lines=lines)
        return recording.replace(labels=labels, subject=subject, notes=roles.notes)

    sparse = sparse_columns(signals)
    stamps = _read_times(table, source, roles, options, bool(long), bool(sparse))
    if long:
        tag, value = long
        tags, notes = long_tags(rows[tag], rows[value], stamps.seconds, table.decimal)
    elif is_log(signals, sparse, stamps.seconds, options):
        tags, notes = wide_tags(signals, stamps.seconds), []
    else:
        recording = _timed_frames(signals, sparse, stamps, source, lines)
        notes = [*roles.notes, *stamps.notes, *recording.notes]
        return recording.replace(labels=labels, subject=subject, notes=notes)

    recording = on_grid(tags, source, stamps.clock, options)
    if labels is not None:
        labels = labels.at(_latest_rows(stamps.seconds, recording.times))
    notes = [*roles.notes, *stamps.notes, *notes, *recording.notes]
    return recording.replace(labels=labels, subject=subject, notes=notes)


def _read_times(
    table: Table, source: Source, roles: Roles, options: Options, is_long: bool, is_sparse: bool
) -> Stamps:
    column = stamp_column(table.rows, roles.clocks)
    unit = options.time_unit or table.units.get(roles.clocks[0], "")
    # For a log, --rate is that of the frames to be made, and says nothing of its rows.
    may_be_log = is_long or is_sparse or options.max_gap
    rate = None if may_be_log else options.rate
    stamps = read_stamps(source, column, unit, rate, options.day_first)
    if not is_long:  # A long table may be sorted by tag.
        require_rising(source, column, stamps.seconds)
    return stamps


def _timed_frames(
    signals: pd.DataFrame,
    sparse: list[str],
    stamps: Stamps,
    source: Source,
    lines: np.ndarray | None,
) -> Recording:
    times = stamps.seconds
    rate, gaps, notes = find_timing(times)
    if len(gaps) > max(MANY_GAPS_SHARE * len(times), FEW_GAPS) and is_irregular(times):
        notes.append(
            Assumption("assumed that pauses are gaps; if it was logged on change, give --rate")
        )
    if sparse:
        signals, filled = between_reports(signals, sparse, times)
        notes += filled
    values, states = _numbers(signals)
    return Recording(
        values,
        rate=rate,
        source=source,
        times=times,
        clock=stamps.clock,
        boundaries=gaps,
        states=states,
        lines=lines,
        notes=notes,
    )


def _numbers(signals: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, State]]:
    if all(dtype.kind in "fiub" for dtype in signals.dtypes):
        return signals, {}
    values, states = as_channels(column for _, column in signals.items())
    return pd.DataFrame(values), states


def _latest_rows(row_times: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each of `times`, the last row until then; the first if there is none yet."""
    order = np.argsort(row_times, kind="stable")
    return order[np.searchsorted(row_times[order], times + SAME_TIME).clip(1) - 1]
