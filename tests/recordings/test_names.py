from hypothesis import given
from hypothesis import strategies as st

from doae.recordings.names import escape, unescape


@given(st.text("'=+-@\t1a"))
def test_escaping_is_undone_by_reading(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(("=", "@", "\t"))
