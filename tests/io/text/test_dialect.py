import pytest

from doae.io.text.dialect import first_rows, split_rows


@pytest.mark.parametrize("delimiter", [",", "\t", "|"])
def test_rows_split_on_demand_are_those_split_at_once(delimiter):
    text = "Title\n\n a ,b,,\n, ,\n\u00a0\n,1\n2,3".replace(",", delimiter)
    for limit in (3, 100):
        expected = list(split_rows("a.csv", text, delimiter, limit))
        rows = first_rows("a.csv", text, delimiter, limit)
        assert (list(rows), list(rows[1:]), rows[-1]) == (expected, expected[1:], expected[-1])
