"""Tables whose cells already have types: Parquet, NumPy's and pandas'."""

import pandas as pd

from doae.io.options import Options
from doae.io.table import Cells, Table
from doae.io.tables.columns import holds_names


def typed_table(rows: pd.DataFrame, options: Options, first_row: int = 1) -> Table:
    """Labels become text, as in every other file, and rows are numbered."""
    rows = with_index(rows).rename(columns=str)
    for name in rows.columns:
        if holds_names(options, name):
            rows[name] = rows[name].astype("str")
    return Table(Cells.of(rows.set_axis(pd.RangeIndex(first_row, first_row + len(rows)))))


def with_index(rows: pd.DataFrame) -> pd.DataFrame:
    """An index of times, or one with a name, becomes a column."""
    if isinstance(rows.index, pd.DatetimeIndex | pd.TimedeltaIndex) and "time" not in rows:
        return rows.rename_axis("time").reset_index()
    is_named = all(name is not None and name not in rows for name in rows.index.names)
    return rows.reset_index() if is_named else rows
