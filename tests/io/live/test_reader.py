"""A stream reads text as a file does."""

import io

import numpy as np
import pytest
from small_files import read_text

from doae import DoaeError
from doae.io.live.reader import LiveReader
from doae.io.options import Options
from doae.recordings.intake import Intake

AWKWARD = {
    "grouped": 'time,x,y\n0,"1,200.5",−2\n1,1 300.25,+3e1\n2,.5,4.\n',
    "decimal commas": "time;x;y\n0;999,5;1.200,5\n1;1,250;-2\n2;3;4\n",
    "tabbed commas": "time\tx\ty\n0\t999,5\t1\n1\t1,250\t2\n2\t3\t4\n",
    "missing words": "time,x,y\n0,1.5,2\n1,NA,?\n2, null ,-\n3,4,5\n4,6,7\n5,8,9\n",
    "switches": "time,x,y\n0,1.5,ON\n1,2,false\n2,3,off\n",
    "short rows": "time,x,y\n0,1.5,2\n1,3\n2\n3,4,5\n4,6,7\n5,8,9\n",
    "ragged ends": "# time,x,y,,\r\n0,1.5,2,,\r\n,,\r\n1,3,4,\r\n2,5,6",
    "spaces": "time  x y \n 0 1.5  2 \n 1 3 4\n 2 5 6\n",
    "quotes": 'time, "x", mode\n0, "1.5", "Slow, hot"\n1, 2, fast\n2, 3,\n',
    "a sign in a name": "time,v = 1,v = 2\n0,1.5,2\n1,3,4\n2,5,6\n",
    "sentinels": "time,x,y\n0,-9999,2\n1,3,4\n2,5,-9999\n3,6,7\n",
    "a wrap": "millis,x\n65500,1.5\n65520,2\n4,3\n24,4\n",
    "date and time": "Datum,Uhrzeit,x\n13.5.2024,23:59:59,1.5\n14.5.2024,00:00:00,2\n",
    "compact dates": "time,x\n20240513235959,1.5\n20240514000000,2\n20240514000001,3\n",
    "past midnight": "time,x\n23:59:59,1.5\n00:00:00,2\n00:00:01,3\n00:00:02,3\n",
    "units": "Prüfstand\ntime,T °C,Höhe\nms,°C,µm\n0,1.5,2\n500,3,4\n1000,5,6\n",
}


class Pipe(io.BytesIO):
    size = 2**16

    def read1(self, _=-1):
        return super().read1(self.size)


def streamed(data, intake, size=Pipe.size, **options):
    pipe = Pipe(data)
    pipe.size = size
    found = list(LiveReader(intake, Options(**options)).read(pipe))
    return np.vstack([x.values for x in found]), np.concatenate([x.times for x in found])


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("size", [1, 7, Pipe.size])
def test_awkward_text_reads_the_same_both_ways(kind, size, tmp_path, caplog):
    recording = read_text(tmp_path, AWKWARD[kind])
    of_file = [message.partition(": ")[2] for message in caplog.messages]
    caplog.clear()
    values, times = streamed(AWKWARD[kind].encode(), Intake.of([recording]), size)
    np.testing.assert_array_equal(values, recording.values)
    np.testing.assert_array_equal(times, recording.times)
    assert [message.partition(": ")[2] for message in caplog.messages] == of_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("size", [1, 7, Pipe.size])
def test_signs_in_names_survive(encoding, size):
    intake = Intake(("T °C", "µV", "Höhe"), None, {}, ())
    values, _ = streamed("time,Höhe,T °C,µV\n0,1,2,3\n".encode(encoding), intake, size)
    assert values.tolist() == [[2, 3, 1]]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("time;x\n0;999,5\n1;1.250\n2;3\n", '"1.250" in the column "x" is not a number'),
        ("time\tx\n0\t7\n1\t1,250\n2\t3\n", 'the comma in "1,250" may mark decimals or thousands'),
        ("time,x\n0,7\n1,1_0\n2,3\n", '"1_0" in the column "x" is not a number'),
    ],
)
def test_what_a_file_refuses_a_stream_skips(text, problem, tmp_path, caplog):
    with pytest.raises(DoaeError, match=f"line 3: {problem}"):
        read_text(tmp_path, text)
    _, times = streamed(text.encode(), Intake(("x",), None, {}, ()))
    assert times.tolist() == [0, 2]
    assert f"stdin, line 3: {problem}. The line is skipped." in caplog.text


def test_a_column_of_states_is_renamed_both_ways(tmp_path):
    text, rename = "time,x,Mode\n0,1.5,auto\n1,2,off\n2,3,hand\n", {"mode": "drive"}
    recording = read_text(tmp_path, text, rename=rename)
    assert recording.channels == ("x", "drive = auto", "drive = hand", "drive = off")
    values, _ = streamed(text.encode(), Intake.of([recording]), rename=rename)
    np.testing.assert_array_equal(values, recording.values)


def test_frame_numbers_show_lost_frames():
    text = b"frame,x\n1,1.5\n2,2\n11,3\n"
    assert streamed(text, Intake(("x",), None, {}, ()), rate=10)[1].tolist() == [0, 0.1, 1]


def test_hours_and_minutes_are_asked_for():
    text, intake = b"time,x\n08:00,1.5\n08:01,2\n", Intake(("x",), None, {}, ())
    with pytest.raises(DoaeError, match=r'stdin, line 2: "08:00" .* may be hours and minutes'):
        streamed(text, intake)
    assert streamed(text, intake, time_unit="min")[1].tolist() == [0, 60]


def test_unclear_dates_and_new_states_are_warned_of_once(tmp_path, caplog):
    intake = Intake.of([read_text(tmp_path, "time,x,mode\n0,1.5,auto\n1,2,off\n")])
    rows = "".join(f"01/02/2024 10:00:0{k},1.5,Hand\n" for k in range(4))
    streamed(f"time,x,mode\n{rows}".encode(), intake, size=7)
    assert caplog.messages == [
        'stdin: the state "mode = hand" was not seen in training.',
        'stdin: assumed that "time" gives the month first; if not, use --day-first.',
    ]
