"""A table's signals in one array, so that each check looks at all of them at once."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.table import Cells


class Signals(NamedTuple):
    cells: Cells
    """May have further columns."""
    names: list[str]
    values: np.ndarray
    """(rows, names), with NaN where a cell is empty. Any cell of `states` counts as 0."""
    states: list[str]
    """The columns of text, or of true and false."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Signals":
        return cls.among(Cells.of(rows), rows.columns.tolist())

    @classmethod
    def among(cls, cells: Cells, names: list[str]) -> "Signals":
        states = [name for name in names if cells.kind(name) not in "fiu"]
        values = cells.side_by_side(names)
        if values is None:
            values = np.empty((len(names), len(cells))).T
            for name, column in zip(names, values.T, strict=True):
                if name in states:
                    column[:] = np.where(cells[name].isna(), np.nan, 0)
                else:
                    column[:] = cells.numbers(name)
        return cls(cells, names, values, states)

    @property
    def rows(self) -> pd.DataFrame:
        return self.cells.frame[self.names]
