"""A table's signals in one array, so that each check looks at all of them at once."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Signals(NamedTuple):
    rows: pd.DataFrame
    names: list[str]
    values: np.ndarray
    """(rows, names), with NaN where a cell is empty. Any cell of `states` counts as 0."""
    states: list[str]
    """The columns of text, or of true and false."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Signals":
        names = rows.columns.tolist()
        dtypes = zip(names, rows.dtypes.tolist(), strict=True)
        states = [name for name, dtype in dtypes if dtype.kind not in "fiu"]
        numbers = rows.copy(deep=False) if states else rows
        for name in states:
            numbers[name] = np.where(rows[name].isna(), np.nan, 0)
        return cls(rows, names, numbers.to_numpy(dtype=float, na_value=np.nan), states)

    @classmethod
    def among(cls, rows: pd.DataFrame, names: list[str]) -> "Signals":
        # Several times quicker than `rows[names]`, which makes an index of the names.
        places = {name: at for at, name in enumerate(rows.columns.tolist())}
        return cls.of(rows.take([places[name] for name in names], axis=1))
