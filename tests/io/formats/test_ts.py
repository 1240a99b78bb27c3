import numpy as np
import pytest
from small_files import written

import doae
from doae import DoaeError


def test_ts(tmp_path):
    text = "# About\n@timeStamps false\n@classLabel true Up down\n@data\n1,?,3:4,5:Up\n6:7:down\n"
    first, second = doae.read(written(tmp_path / "a.ts", text))
    np.testing.assert_array_equal(first.values, [[1, 4], [np.nan, 5], [3, np.nan]])
    assert (first.labels[0], second.name, second.values.tolist()) == ("Up", "a.ts#2", [[6, 7]])
    with pytest.raises(DoaeError, match=r"a.ts, line 6: .*'six'"):
        doae.read(written(tmp_path / "a.ts", text.replace("6", "six")))


@pytest.mark.parametrize("stamps", [("2020-01-01 10:00:00", "2020-01-01 10:00:02"), (0, 2)])
def test_ts_stamps_are_time(stamps, tmp_path):
    line = "({0},1.5),({1},2.5):({1},7):a".format(*stamps)
    text = f"@timestamps TRUE\n@classLabel true a\n@data\n{line}\n"
    [case] = doae.read(written(tmp_path / "a.ts", text))
    np.testing.assert_array_equal(case.values, [[1.5, np.nan], [2.5, 7]])
    assert (case.rate, case.labels[0]) == (0.5, "a")
