import pytest

from doae.errors import NotARecording
from doae.io.text.dialect import split_rows
from doae.io.text.header import find_layout

DATA = "0,1.5\n1,2.5\n2,3.5\n3,4.5\n"


def layout_of(text):
    header, units, body = find_layout("a.csv", list(split_rows("a.csv", text, ",")))
    return ",".join(header), ",".join(units), body[0].line


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ("", ("", "", 1)),
        ("time,x\n", ("time,x", "", 2)),
        ("# time,x\n", ("time,x", "", 2)),
        ("Trial\n\ntime,x\ns,mV\n", ("time,x", "s,mV", 5)),
        ("50,12\ntime,x\n", ("time,x", "", 3)),
        ("%rate,fast\n", ("", "", 2)),
        ("0,1\n", ("0,1", "", 2)),
    ],
)
def test_what_stands_above_the_data(above, expected):
    assert layout_of(above + DATA) == expected


def test_a_long_table_of_words_is_known_by_its_header():
    assert layout_of("Plant\ntime,tag,value\n08:00,pump,on\n") == ("time,tag,value", "", 3)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("a,b\nc,d\n", "no rows of numbers"), ("rate,50\ngain,2\nbits,8\n", "a list of properties")],
)
def test_other_text_is_no_recording(text, reason):
    with pytest.raises(NotARecording, match=reason):
        layout_of(text)
