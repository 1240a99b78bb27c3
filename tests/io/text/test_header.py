import pytest
from small_files import read_text

from doae.errors import DoaeError, NotARecording
from doae.io.text.dialect import split_rows
from doae.io.text.header import find_layout

DATA = "0,1.5\n1,2.5\n2,3.5\n3,4.5\n"


def layout_of(text):
    header, units, body = find_layout("a.csv", text, list(split_rows("a.csv", text, ",")))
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
    assert layout_of("time,tag,value\nms,,V\n0,pump,1\n") == ("time,tag,value", "ms,,V", 3)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("a,b\nc,d\n", "no rows of numbers"), ("rate,50\ngain,2\nbits,8\n", "a list of properties")],
)
def test_other_text_is_no_recording(text, reason):
    with pytest.raises(NotARecording, match=reason):
        layout_of(text)


def test_numbers_can_name_the_columns_beside_dates():
    rows = "".join(f"2024-05-01 08:00:0{k},1.5,2\n" for k in range(4))
    assert layout_of("time,450,550\n" + rows) == ("time,450,550", "", 2)


def test_an_option_names_the_header_line(tmp_path):
    text = 'A "title\ngain,offset\n450,550\nmV,mV\n' + DATA
    recording = read_text(tmp_path, text, header_line=3)
    assert (recording.channels, recording.lines.tolist()) == (("450", "550"), [5, 6, 7, 8])
    assert len(read_text(tmp_path, "0,1\n" + DATA, header_line=0)) == 5
    with pytest.raises(DoaeError, match="line 2 is no header"):
        read_text(tmp_path, "Title\n\nx,y\n" + DATA, header_line=2)
