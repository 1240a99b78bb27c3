"""A table as its reader hands it over: columns of cells, and what their file says of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore

TEXT = pd.StringDtype(na_value=np.nan)


class Column:
    """A column of any type, as one of pandas' arrays."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.kind: str = array.dtype.kind

    @cached_property
    def factorized(self) -> tuple[np.ndarray, list[Any]]:
        """Each cell's position among the different ones, or -1 if it is empty; and those."""
        codes, different = self.array.factorize()
        return codes, different.tolist()


class ColumnPart:
    """One file's rows of a column that was parsed for many, and is factorized once for all."""

    def __init__(self, whole: Column, rows: slice) -> None:
        self._whole = whole
        self._rows = rows
        self.kind = whole.kind

    @cached_property
    def array(self) -> Any:
        return self._whole.array[self._rows]

    @cached_property
    def factorized(self) -> tuple[np.ndarray, list[Any]]:
        codes, different = self._whole.factorized
        codes = codes[self._rows]
        present = [code for code in dict.fromkeys(codes.tolist()) if code >= 0]
        recoded = np.full(len(different) + 1, -1)
        recoded[present] = range(len(present))
        return recoded[codes], [different[code] for code in present]


class Cells:
    """Named columns as plain arrays, which become a Series or a DataFrame only on demand.

    Each call to pandas costs as much as parsing dozens of rows, which a folder of short files
    cannot afford. `floats` is (rows, columns), for all the `names` that are not among `others`.
    """

    def __init__(
        self,
        names: Sequence[str],
        index: pd.Index,
        floats: np.ndarray,
        others: Mapping[str, Column | ColumnPart],
    ) -> None:
        self.names = list(names)
        self.index = index
        """What messages call each row."""
        self.floats = floats
        self.others = others
        self._places = {x: at for at, x in enumerate(x for x in names if x not in others)}
        self._series: dict[str, pd.Series] = {}

    @classmethod
    def of(cls, rows: "pd.DataFrame | Cells") -> "Cells":
        if isinstance(rows, Cells):
            return rows
        names = rows.columns.tolist()
        is_float = np.array([dtype == np.float64 for dtype in rows.dtypes], dtype=bool)
        places = np.flatnonzero(~is_float).tolist()
        others = {names[at]: Column(rows.iloc[:, at].array) for at in places}
        floats = rows.take(np.flatnonzero(is_float), axis=1).to_numpy(dtype=float)
        cells = cls(names, rows.index, floats, others)
        cells.frame = rows
        return cells

    def __len__(self) -> int:
        return len(self.floats)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> pd.Series:
        if name not in self._series:
            values = self.others[name].array if name in self.others else self.numbers(name)
            dtype = object if pd.api.types.is_object_dtype(values.dtype) else None
            self._series[name] = pd.Series(values, self.index, dtype, name, copy=False)
        return self._series[name]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The same cells, not to be changed in place."""
        places = {name: at for at, name in enumerate(self.names)}
        blocks = [(x.array, np.array([places[name]])) for name, x in self.others.items()]
        if self._places:
            blocks.append((self.floats.T, np.array([places[name] for name in self._places])))
        # As objects, since Arrow's strings would be converted at each look.
        return create_dataframe_from_blocks(blocks, self.index, pd.Index(self.names, dtype=object))

    def replaced(self, columns: Mapping[str, Any]) -> "Cells":
        rows = self.frame.copy(deep=False)
        for name, column in columns.items():
            rows[name] = column
        return Cells.of(rows)

    def kind(self, name: str) -> str:
        """NumPy's letter for the column's type."""
        return self.others[name].kind if name in self.others else "f"

    def numbers(self, name: str, limit: int | None = None) -> np.ndarray:
        """The first cells of a numeric column, with NaN where they are empty."""
        if name in self.others:
            return self.others[name].array[:limit].to_numpy(dtype=float, na_value=np.nan)
        return self.floats[:limit, self._places[name]]

    def side_by_side(self, names: Sequence[str]) -> np.ndarray | None:
        """(rows, names) without a copy, if they are neighbours among `floats`."""
        start = self._places.get(names[0], 0) if names else 0
        span = slice(start, start + len(names))
        return self.floats[:, span] if list(self._places)[span] == list(names) else None

    def factorized(self, name: str) -> tuple[np.ndarray, list[Any]]:
        return (self.others.get(name) or Column(self[name].array)).factorized


class Table(NamedTuple):
    cells: Cells
    units: Mapping[str, str] = {}
    decimal: str = "."
    """The mark in any numbers that are still text."""
    has_lines: bool = False
    """Whether the index is the line numbers of a text file."""

    @property
    def rows(self) -> pd.DataFrame:
        return self.cells.frame

    @property
    def lines(self) -> np.ndarray | None:
        return self.cells.index.to_numpy() if self.has_lines else None

    def with_rows(self, rows: pd.DataFrame) -> "Table":
        return self._replace(cells=Cells.of(rows))
