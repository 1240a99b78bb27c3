import numpy as np
import pytest
from small_files import CLEAN, read_text, with_times

import doae

DATED = with_times([f"2024-05-01 08:00:0{second}" for second in range(4)])


@pytest.mark.parametrize(
    ("text", "option", "remark"),
    [
        (CLEAN, {"timezone": "UTC"}, "--timezone is not used, since no recording has dates"),
        (CLEAN, {"day_first": False}, "--month-first is not used"),
        (DATED, {"time_unit": "ms"}, "--time-unit is not used"),
        ("x,y\n1.5,2\n3,4\n", {"max_gap": 5}, "--max-gap is not used"),
    ],
)
def test_an_option_that_makes_no_difference_is_named(text, option, remark, tmp_path, caplog):
    read_text(tmp_path, text, **option)
    assert remark in caplog.text


def test_an_array_has_no_header(tmp_path, caplog):
    np.save(tmp_path / "a.npy", np.ones((5, 2)))
    doae.read(tmp_path, header_line=2, rate=10)
    assert caplog.messages == ["--header-line is not used, since no file is text or a spreadsheet."]
