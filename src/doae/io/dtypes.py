"""Columns of Arrow's and pandas' richer types, as plain numbers and times."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow.compute import call_function

from doae.io.tables.typed import with_index
from doae.recordings.recording import MAX_CHANNELS


def plain_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """A struct's fields, and the entries of lists of one length, become columns of their own.

    >>> plain_columns(pd.DataFrame({"acc": [{"x": 1, "y": 2}], "q": [[3, 4]]})).columns.tolist()
    ['acc x', 'acc y', 'q 0', 'q 1']
    """
    if isinstance(rows.index.dtype, pd.ArrowDtype):
        rows = rows.set_axis(pd.Index(pa.array(rows.index).to_pandas(), name=rows.index.name))
    rows = with_index(rows)
    if not any(map(_is_rich, rows.dtypes)):
        return rows
    columns = [plain for _, column in rows.items() for plain in _plain(column)]
    return pd.concat([column.set_axis(rows.index) for column in columns], axis=1)


def _is_rich(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) or pd.api.types.is_object_dtype(dtype)


def _plain(column: pd.Series) -> list[pd.Series]:
    if not _is_rich(column.dtype):
        return [column]
    try:
        cells = pa.array(column)
    except pa.ArrowException:  # Cells of mixed types are text.
        return [column]
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return list(_unnested(str(column.name), cells))


def _unnested(name: str, cells: pa.Array) -> Iterator[pd.Series]:
    if pa.types.is_struct(cells.type):
        for field, inner in zip(cells.type, cells.flatten(), strict=True):
            yield from _unnested(f"{name} {field.name}", inner)
    elif length := _common_length(cells):
        for at in range(length):
            yield from _unnested(f"{name} {at}", call_function("list_element", [cells, at]))
    elif pa.types.is_decimal(cells.type):
        yield cells.cast(pa.float64()).to_pandas().rename(name)
    else:
        yield cells.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get).rename(name)


def _common_length(cells: pa.Array) -> int:
    """That of a column's lists, if they could be channels; else 0."""
    if not isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return 0
    lengths = cells.value_lengths().drop_null().unique().to_pylist()
    return lengths[0] if len(lengths) == 1 and lengths[0] <= MAX_CHANNELS else 0
