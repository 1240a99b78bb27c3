"""Results as the plain data that JSON holds. It has no NaN, so None stands for that."""

import json
from typing import Any, Literal

import numpy as np
import pandas as pd


def none_if_nan(number: Any) -> float | None:
    return None if np.isnan(number) else float(number)


def table_as_json(table: pd.DataFrame, orient: Literal["records", "index"] = "records") -> Any:
    """A list of the rows or, by "index", a dict of them.

    >>> table_as_json(pd.DataFrame({"f1": [0.5, np.nan]}))
    [{'f1': 0.5}, {'f1': None}]
    """
    return json.loads(table.to_json(orient=orient) or "")
