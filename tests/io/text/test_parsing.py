import pandas as pd
import pytest

from doae import DoaeError
from doae.io.text import parsing
from doae.io.text.plan import plan_table

REGULAR = [
    "time,x,mode,label\n0,1e-3,none,01\n1,NaN,auto,NA\n2,-inf,,\n3,?,auto,2.0\n",
    'Title\n\nx;y;note\nms;g;\n1,5;;\n\n-2;N/A;"a; b"\n',
    "time\tx\tswitch\n2024-05-13 08:00:00\t0.1\tON\n2024-05-13 08:00:01\t7\toff\n",
]


def parsed(text):
    plan = plan_table("a.csv", text, lambda name: name == "label")
    return parsing.parse_table("a.csv", text.encode(), plan).rows


@pytest.mark.parametrize("text", REGULAR)
def test_the_two_parsers_agree(text, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(parsing, "_parse_any")
        quick = parsed(text)
    monkeypatch.setattr(parsing, "_parse_regular", lambda *_: None)
    pd.testing.assert_frame_equal(parsed(text), quick, check_dtype=False)


def test_rows_may_end_in_several_delimiters():
    rows = parsed("x,y,,,\n1.5,2,,,\n3,4,,,\n")
    assert rows.to_dict("index") == {2: {"x": 1.5, "y": 2}, 3: {"x": 3, "y": 4}}


@pytest.mark.parametrize("extra", [",9", ",9,9,9"])
def test_a_row_that_is_too_long_is_named(extra):
    with pytest.raises(DoaeError, match=r"a.csv, line 403: more cells than the header's 2"):
        parsed("Title\nx,y\n" + "1.5,2\n" * 400 + f"1.5,2{extra}\n")


def test_an_unclosed_quote_does_not_swallow_the_rows_below():
    with pytest.raises(DoaeError, match="EOF inside string"):
        parsed("x,label\n" + "1.5,a\n" * 400 + '2.5,"b\n3.5,c\n')


def test_a_point_that_may_mark_thousands_is_asked_about():
    with pytest.raises(DoaeError, match=r'line 3: the point in "1.002" may mark decimals or'):
        parsed("x;rpm\n1;999\n2;1.002\n")
    assert parsed("x;y\n1.5;999\n2;1.002\n").y.tolist() == [999, 1.002]
