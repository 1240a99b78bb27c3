"""What holds for every maker: names, units, rate and start, however the file was saved."""

import gzip
from typing import NamedTuple

import numpy as np
import pytest
from small_files import written

import doae
from doae import DoaeError
from doae.io import readers
from doae.io.formats.makers.signatures import MAKERS


class Case(NamedTuple):
    """A file whose first channel holds `FIRST`."""

    header: str
    row: str
    """With the frame's number n, its time t at 4 Hz, and its value v."""
    channels: tuple[str, ...]
    unit: str | None = None
    start: str | float = 0
    rate: float | None = 4
    name: str = "a.csv"

    def text(self):
        rows = (self.row.format(n=n, t=n / 4, v=v) for n, v in enumerate(FIRST))
        return "\n".join([self.header, *rows, ""])


FIRST = np.sin(np.arange(1, 41)).round(3)
ACTIGRAPH = """------------ Data File Created By ActiGraph GT3X+ date format {} Filter Normal ---
Serial Number: X
Start Time 10:00:00
Start Date 3/4/2024
Epoch Period (hh:mm:ss) {}
Current Battery Voltage: 4.1     Mode = {}
--------------------------------------------------"""
CASES = {
    "ActiGraph": Case(
        ACTIGRAPH.format("M/d/yyyy at 4 Hz", "00:00:00", 12),
        "{v},1.5,2.5",
        ("Accelerometer X", "Accelerometer Y", "Accelerometer Z"),
        "g",
        "2024-03-04T10:00:00",
    ),
    "ActiGraph epochs": Case(
        ACTIGRAPH.format("d/M/yyyy", "00:00:10", 21),
        "{v},1,2,3",
        ("Axis1", "Axis2", "Steps", "Lux"),
        start="2024-04-03T10:00:00",
        rate=0.1,
    ),
    "ActiGraph stamped": Case(
        ACTIGRAPH.format("dd/MM/yyyy at 4 Hz", "00:00:00", 12) + "\nTimestamp,Accelerometer X",
        "03/04/2024 10:00:{t:06.3f},{v}",
        ("Accelerometer X",),
        "g",
        "2024-04-03T10:00:00",
    ),
    "Campbell Scientific": Case(
        '"TOA5","Hut","CR1000","1"\n"TIMESTAMP","RECORD","Air","Rain"\n"TS","RN","Deg C","mm"\n'
        '"","","Avg","Tot"',
        '"2024-03-04 10:00:{t:05.2f}",{n},{v},"NAN"',
        ("Air", "Rain"),
        "Deg C",
        "2024-03-04T10:00:00",
        name="a.dat",
    ),
    "DeepLabCut": Case(
        "scorer,net,net,net\nindividuals,pup,pup,pup\nbodyparts,ear,ear,ear\ncoords,x,y,likelihood",
        "{n},{v},2.5,0.9",
        ("pup ear x", "pup ear y"),
        rate=None,
    ),
    "Empatica": Case(
        "1700000000.000000\n4.000000",
        "{v}",
        ("EDA",),
        "µS",
        "2023-11-14T22:13:20+00:00",
        name="s1_EDA.csv",
    ),
    "GENEActiv": Case(
        "Device Type,GENEActiv\nMeasurement Frequency,4 Hz\nTime Zone,GMT +01:00\n\nRange,1 or 0",
        "2024-03-04 10:00:{t:06.3f},{v},0.5,0.25,12,0,24.5",
        ("x", "y", "z", "light", "temperature"),
        "g",
        "2024-03-04T10:00:00+01:00",
    ),
    "LabVIEW": Case(
        "LabVIEW Measurement,\nWriter_Version,2\n***End_of_Header***,\n,\nChannels,1,\n"
        "Date,2024/03/04,\nTime,10:00:00.5,\nY_Unit_Label,N,\nX0,0.0E+0,\nDelta_X,2.5E-1,\n"
        "***End_of_Header***,\nX_Value,Force,Comment",
        ",{v}",
        ("Force",),
        "N",
        "2024-03-04T10:00:00.500",
        name="a.lvm",
    ),
    "NilsPod": Case(
        "samplingrate,4.0\ntimestamp,acc_x",
        "{n},{v}",
        ("acc_x",),
        start="2024-03-04T10:00:00",
        name="NilsPodX-1A2B_20240304_100000.csv",
    ),
    "OpenSim": Case(
        "Coordinates\nversion=1\ninDegrees=no\n\nUnits are S.I. units\nendheader\ntime,knee,locked",
        "{t},{v},0",
        ("knee", "locked"),
        "rad",
        name="a.mot",
    ),
    "SLEAP": Case("track,frame_idx,head.x,head.y", ",{n},{v},2.5", ("head x", "head y"), rate=None),
    "TRC": Case(
        "PathFileType,4,(X/Y/Z),a.trc\nDataRate,CameraRate,Units\n4,4,mm\nFrame#,Time,TOE,,\n"
        ",,X1,Y1,Z1\n",
        "{n},{t:.1f},{v},2.5,3.5",
        ("TOE x", "TOE y", "TOE z"),
        "mm",
        name="a.trc",
    ),
    "Vicon": Case(
        "Trajectories\n4\n,,Ann:TOE,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm",
        "{n},0,{v},2.5,3.5",
        ("TOE X", "TOE Y", "TOE Z"),
        "mm",
        start=-0.25,
    ),
    "Xsens": Case(
        "// Update Rate: 4.0Hz\nPacketCounter,SampleTimeFine,Acc_X",
        "{n},,{v}",
        ("Acc_X",),
        name="a.txt",
    ),
}


def plain(path, text, monkeypatch):
    return written(path, text)


def tabs_from_windows(path, text, monkeypatch):
    path.write_bytes(text.replace(",", "\t").replace("\n", "\r\n").encode("utf-8-sig"))
    return path


def titled_and_quoted(path, text, monkeypatch):
    rows = [[cell.strip('"') for cell in line.split(",")] for line in text.splitlines()]
    lines = [";".join(f'"{cell}"' for cell in [*row, ""]) for row in rows]
    return written(path, "\n".join(["sep=;", "Study 7", "", *lines, ""]))


def gzipped(path, text, monkeypatch):
    path = path.with_name(f"{path.name}.gz")
    path.write_bytes(gzip.compress(text.encode()))
    return path


def in_slabs(path, text, monkeypatch):
    monkeypatch.setattr(readers, "LARGE", len(text) - 1)
    monkeypatch.setattr(readers, "SLABS_IN_LARGE", 1.1)
    return written(path, text)


def test_every_maker_of_recordings_has_a_case():
    assert MAKERS.keys() - CASES.keys() == {"BORIS"}


@pytest.mark.parametrize("save", [plain, tabs_from_windows, titled_and_quoted, gzipped, in_slabs])
@pytest.mark.parametrize("maker", CASES)
def test_a_layout_is_read_as_meant(maker, save, tmp_path, monkeypatch):
    case = CASES[maker]
    save(tmp_path / case.name, case.text(), monkeypatch)
    [recording] = doae.read(tmp_path)
    assert (recording.channels, recording.rate) == (case.channels, case.rate)
    np.testing.assert_array_equal(recording.values[:, 0], FIRST)
    np.testing.assert_allclose(np.diff(recording.times), 1 / (case.rate or 1))
    assert recording.units.get(case.channels[0]) == case.unit
    assert recording.stamps(recording.times[:1])[0] == case.start


@pytest.mark.parametrize("maker", CASES)
def test_a_file_cut_within_its_header_is_read_or_refused_plainly(maker, tmp_path):
    case = CASES[maker]
    lines = case.header.split("\n")
    for count in range(2, len(lines) + 1):
        path = written(tmp_path / case.name, "\n".join([*lines[:count], ""]))
        try:
            [recording] = doae.read(path)
        except DoaeError as error:
            assert case.name in str(error)
        else:
            assert len(recording) < count


def test_a_given_rate_resamples_a_stated_one(tmp_path):
    [recording] = doae.read(written(tmp_path / "a.csv", CASES["ActiGraph"].text()), rate=2)
    assert (len(recording), recording.rate, recording.duration) == (20, 2, 10)


def test_a_zone_places_a_stated_start(tmp_path):
    path = written(tmp_path / "a.csv", CASES["ActiGraph"].text())
    [recording] = doae.read(path, timezone="Europe/Paris")
    assert recording.stamps(recording.times[:1])[0] == "2024-03-04T10:00:00+01:00"


def test_a_column_of_labels_may_be_added(tmp_path):
    case = CASES["NilsPod"]
    case = case._replace(header=case.header + ",label", row=case.row + ",walk")
    [recording] = doae.read(written(tmp_path / "a.csv", case.text()))
    assert (recording.channels, set(recording.labels)) == (("acc_x",), {"walk"})


def test_options_are_used_or_refused(tmp_path):
    path = written(tmp_path / "a.csv", CASES["NilsPod"].text() + "40,-9999\n41,7\n")
    [recording] = doae.read(path, missing_values=[7, -9999])
    assert np.isnan(recording.values[-2:]).all()
    with pytest.raises(DoaeError, match="no columns to split or key it by"):
        doae.read(path, split_column="trial")


def test_boris_events_are_no_recording(tmp_path):
    text = "Observation id,a\n\nTime,FPS,Behavior,Status\n1.5,30,walk,START\n4.5,30,walk,STOP\n"
    with pytest.raises(DoaeError, match="BORIS's events, which --labels attaches"):
        doae.read(written(tmp_path / "a.csv", text))
