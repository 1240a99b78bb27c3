import numpy as np
import pytest
from small_files import noise, read_table, read_text

from doae import DoaeError

GAPS = [0, 40, 41]


def with_gaps(values, cell):
    values = np.array(values, dtype=object)
    values[GAPS] = cell
    return {"x": values, "y": noise(len(values), 1)}


def missing(recording):
    return np.flatnonzero(np.isnan(recording.values[:, 0])).tolist()


@pytest.mark.parametrize("number", [-9999, -999.9, -999.25, 9999, -32768, 65535])
def test_a_sentinel_is_missing(number, tmp_path, caplog):
    assert missing(read_table(tmp_path, with_gaps(noise(100), number))) == GAPS
    assert f'assumed that {number} in "x" stands for a missing value' in caplog.text
    assert not missing(read_table(tmp_path, with_gaps(noise(100), number), missing_values=["none"]))


@pytest.mark.parametrize(
    ("values", "number"),
    [
        (-9990 + 3 * noise(100), -9999),
        (np.linspace(0, -9500, 100), -9999),
        (5000 * noise(100), 32767),
        (np.zeros(100), 65535),
    ],
)
def test_the_same_number_among_its_neighbours_is_a_reading(values, number, tmp_path):
    assert not missing(read_table(tmp_path, with_gaps(values, number)))


@pytest.mark.parametrize("cell", [-1, "ERR"])
def test_an_option_names_others(cell, tmp_path):
    columns = with_gaps(noise(100), cell)
    assert missing(read_table(tmp_path, columns, missing_values=[-1, "err"])) == GAPS


def test_a_word_for_missing_is_refused_with_the_option(tmp_path):
    with pytest.raises(DoaeError, match=r'line 2: "ERR" .* --missing-values'):
        read_table(tmp_path, with_gaps(noise(100), "ERR"))


def test_a_log_does_not_hold_a_value_through_a_sentinel(tmp_path):
    log = {"time": [0, 2, 5, 6], "tag": "flow", "value": [1.5, -9999, 2.5, 3]}
    assert missing(read_table(tmp_path, log, rate=1)) == [2, 3, 4]


def test_off_as_a_missing_value_leaves_zeros_alone(tmp_path):
    found = read_text(tmp_path, "x,y\n0,0.5\noff,0\n2.5,1.5\n", missing_values=["off"])
    np.testing.assert_array_equal(found.values, [[0, 0.5], [np.nan, 0], [2.5, 1.5]])
