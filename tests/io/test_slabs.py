"""A file reads the same in slabs as whole, also where a slab needs the rows before it."""

import numpy as np
import pandas as pd
import pytest
from small_files import noise, read_table

from doae.io import readers

K = np.arange(4000)
NIGHT = pd.date_range("2024-10-26 22:00", periods=len(K), freq="5s", tz="UTC")
LOCAL = NIGHT.tz_convert("Europe/Berlin").tz_localize(None)


@pytest.mark.parametrize(
    ("clock", "options", "is_in_slabs"),
    [
        ({"frame": K + 1}, {"rate": 30}, True),
        ({"frame": K + 50}, {"rate": 30}, True),
        ({"frame": K + 500 * (K > 3100)}, {"rate": 30}, False),
        ({"time": 629_980_000 + 10 * K}, {"rate": 100}, True),
        ({"millis": 20 * K % 2**16}, {}, False),
        ({"time": LOCAL}, {}, False),
    ],
)
def test_slabs_agree_with_the_whole(clock, options, is_in_slabs, tmp_path, monkeypatch, caplog):
    columns = clock | {"x": noise(len(K))}
    whole = read_table(tmp_path, columns, **options)
    monkeypatch.setattr(readers, "LARGE", 20_000)
    stored = read_table(tmp_path, columns, **options)
    assert (stored.rate, stored.boundaries) == (pytest.approx(whole.rate), whole.boundaries)
    np.testing.assert_allclose(stored.times, whole.times, atol=1e-6)
    assert ("is read whole" not in caplog.text) == is_in_slabs


@pytest.mark.parametrize("every", [1, 7, 1900])
def test_quoted_newlines(every, tmp_path, monkeypatch, caplog):
    labels = np.where(K % every == 0, "sit\nstill", "walk")
    columns = {"time": K / 10, "x": noise(len(K)), "label": labels}
    whole = read_table(tmp_path, columns)
    monkeypatch.setattr(readers, "LARGE", 20_000)
    stored = read_table(tmp_path, columns)
    assert "is read whole" not in caplog.text
    np.testing.assert_array_equal(stored.values, whole.values)
    np.testing.assert_array_equal(stored.labels, whole.labels)
