from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

import doae
from doae.io.objects import as_recordings


def test_rich_parquet_columns_are_signals(tmp_path):
    columns = {
        "time": [Decimal("0.0"), Decimal("0.5"), Decimal("1.0")],
        "contact": [True, None, False],
        "acc": [{"x": 1.5, "y": 2.5}, None, {"x": 3.5, "y": 4.5}],
        "q": [[1.5, 2.5], None, [5.5, 6.5]],
    }
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    [recording] = doae.read(tmp_path)
    assert (recording.channels, recording.rate) == (("contact", "acc x", "acc y", "q 0", "q 1"), 2)
    np.testing.assert_array_equal(recording.values[1:], [[np.nan] * 5, [0, 3.5, 4.5, 5.5, 6.5]])


def test_times_backed_by_arrow_keep_their_zone():
    times = pd.date_range("2024-03-04 10:00", periods=3, freq="s", tz="Europe/Berlin")
    rows = pd.DataFrame({"time": times, "x": [1.5, 2, 3]}).convert_dtypes(dtype_backend="pyarrow")
    for recording in as_recordings([rows, rows.set_index("time")]):
        assert recording.stamps(recording.times)[1] == "2024-03-04T10:00:01+01:00"
