"""Every kind of file but CSV and AMC, written here and read back."""

import datetime
import sys

import c3d
import edfio
import numpy as np
import pandas as pd
import pytest

import doae
from doae import DoaeError
from doae.io.folder import READERS
from doae.recordings.intake import Intake

TABLE = pd.DataFrame(
    {
        "time": pd.date_range("2024-05-01 08:00", periods=4, freq="500ms"),
        "x": [1.5, np.nan, 3, 4],
        "label": [1, 1, 2, 2],
    }
)
BVH = """HIERARCHY
ROOT Hips {
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Leg
  {
    OFFSET 0 -1 0
    CHANNELS 3 Yrotation Xrotation Zrotation
    End Site { OFFSET 0 -1 0 }
  }
}
MOTION
Frames: 3
Frame Time: 0.066667
0 9 0 1 2 177 4 5 6
0 9 1 1 2 179 4 5 6
0 9 2 1 2 -179 4 5 6
"""


def written(path, text):
    path.write_text(text)
    return path


def spreadsheet(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame([["About this study"]]).to_excel(writer, sheet_name="about", index=False)
        TABLE.to_excel(writer, sheet_name="walk", index=False, startrow=2, startcol=1)
        writer.sheets["walk"]["A1"] = "Left wrist"


WRITERS = {
    "xlsx": spreadsheet,
    "parquet": lambda path: TABLE.set_index("time").to_parquet(path),
    "tsv": lambda path: TABLE.to_csv(path, sep="\t", index=False),
    "npy": lambda path: np.save(path, TABLE.to_records(index=False)),
    "npz": lambda path: np.savez(path, x=TABLE.x, y=TABLE.label, time=TABLE.time, channels=["x"]),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_table_reads_the_same_from_any_file(suffix, tmp_path):
    WRITERS[suffix](tmp_path / f"a.{suffix}")
    [recording] = doae.read(tmp_path)
    assert (recording.channels, recording.rate) == (("x",), 2)
    np.testing.assert_array_equal(recording.values[:, 0], TABLE.x)
    assert recording.labels.tolist() == ["1", "1", "2", "2"]
    assert recording.stamps(recording.times)[1] == "2024-05-01T08:00:00.500"


def test_a_stray_word_in_a_spreadsheet_has_its_row(tmp_path):
    TABLE.assign(x=[1.5, 2, "oops", 4]).to_excel(tmp_path / "a.xlsx", index=False, startrow=1)
    with pytest.raises(DoaeError, match=r'a.xlsx, line 5: "oops" in the column "x"'):
        doae.read(tmp_path)


def test_arrays(tmp_path):
    cases = np.arange(24).reshape(2, 3, 4)
    np.save(tmp_path / "a.npy", cases[0].T)
    np.savez(tmp_path / "b.npz", X=cases, y=[1, -1], classes=["sit", "run"], rate=5)
    found = doae.read(tmp_path)
    assert [(r.name, r.rate) for r in found] == [("a.npy", None), ("b.npz#1", 5), ("b.npz#2", 5)]
    np.testing.assert_array_equal([r.values.T for r in found], cases[[0, 0, 1]])
    assert (found[1].labels[0], found[2].labels[0]) == ("run", None)
    np.save(tmp_path / "a.npy", np.array([{}]))
    with pytest.raises(DoaeError, match="not a NumPy file of numbers or text"):
        doae.read(tmp_path)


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


def test_bvh_joints_keep_their_own_order_and_turn_the_short_way(tmp_path):
    [motion] = doae.read(written(tmp_path / "a.bvh", BVH))
    first = dict(zip(motion.channels, motion.values[0], strict=True))
    assert (first["Hips Zrotation"], first["Left Leg Zrotation"], motion.rate) == (1, 6, 15)
    intake = Intake.of([motion.replace(rate=30)])
    prepared = pd.DataFrame(intake.segments(motion)[0].values, columns=intake.signals)
    np.testing.assert_allclose(prepared["Hips Yrotation"], [177, 178, 179, 180, 181])
    np.testing.assert_allclose(prepared["ground speed"], 15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("179 4 5 6\n0 9 2", "179 4 5\n0 9 2", "a.bvh, line 16: not the 9 numbers"),
        ("Frames: 3", "Frames: 4", "promises 4 frames and has 3"),
        ("Frames: 3", "Frames: 9999999999", "past the limit of 1,073,741,824 values"),
        ("0.066667", "0", 'the Frame Time is "0"'),
    ],
)
def test_bvh_faults(old, new, message, tmp_path):
    with pytest.raises(DoaeError, match=message):
        doae.read(written(tmp_path / "a.bvh", BVH.replace(old, new)))


def write_edf(path, signals, annotations=()):
    recording = edfio.Recording(startdate=datetime.date(2024, 5, 1))
    edf = edfio.Edf(
        signals, recording=recording, starttime=datetime.time(22), annotations=annotations
    )
    edf.write(path)
    return path


def sine(hertz, rate, label):
    wave = np.sin(2 * np.pi * hertz * np.arange(4 * rate) / rate)
    return edfio.EdfSignal(wave, rate, label=label, physical_range=(-1, 1))


def test_edf_rates_names_and_annotations(tmp_path, caplog):
    signals = [sine(1, 100, "EEG"), sine(45, 100, "EEG"), sine(1, 50, "Resp"), sine(1, 1, "Status")]
    marks = [(1, 2, "Sleep"), (0.5, None, "Lights off"), (9, 1, "Awake")]
    path = write_edf(tmp_path / "a.edf", signals, [edfio.EdfAnnotation(*mark) for mark in marks])
    [recording] = doae.read(path)
    assert (recording.channels, len(recording)) == (("EEG", "EEG (2)", "Resp"), 400)
    np.testing.assert_allclose(recording.values[:-1, 0], recording.values[:-1, 2], atol=0.01)
    assert recording.labels.tolist() == [None] * 100 + ["Sleep"] * 200 + [None] * 100
    assert (
        '1 annotations lie past its frames and are left out, starting with "Awake"' in caplog.text
    )
    assert recording.stamps(np.zeros(1)) == ["2024-05-01T22:00:00"]
    [slow] = doae.read(path, rate=10)
    assert abs(slow.values[5:-5, 1]).max() < 0.01 < 0.9 < slow.values[:, 0].max()


def test_a_pause_in_an_edf_is_a_boundary(tmp_path):
    path = write_edf(tmp_path / "a.edf", [sine(1, 10, "EEG")])
    paused = path.read_bytes().replace(b"EDF+C", b"EDF+D")
    path.write_bytes(
        paused.replace(b"+2\x14\x14", b"+7\x14\x14").replace(b"+3\x14\x14", b"+8\x14\x14")
    )
    [recording] = doae.read(path)
    assert (recording.boundaries, recording.times[20], len(recording)) == ((20,), 7, 40)


def test_an_edf_of_annotations_labels_the_recording_beside_it(tmp_path):
    write_edf(tmp_path / "A0-PSG.edf", [sine(1, 10, "EEG")])
    stages = [edfio.EdfAnnotation(0, 1, "W"), edfio.EdfAnnotation(1, 3, "N1")]
    scoring = write_edf(tmp_path / "AC-Hypnogram.edf", [], stages)
    with pytest.raises(DoaeError, match="is no recording: it has 2 annotations and no signal"):
        doae.read(scoring)
    for labels in (scoring, tmp_path):
        assert doae.read(tmp_path, labels=labels)[0].labels.tolist() == ["W"] * 10 + ["N1"] * 30


def write_c3d(path, n_points):
    writer = c3d.Writer(point_rate=50, analog_rate=100)
    frames = np.empty((5, 2), dtype=object)
    for at in range(5):
        frames[at, 0] = np.tile(np.float32([at, 2, 3, -(at == 2), 0]), (n_points, 1))
        frames[at, 1] = np.float32([[2 * at, 2 * at + 1]])
    writer.add_frames(frames)
    writer.set_point_labels(["toe"])
    writer.set_analog_labels(["force"])
    with path.open("wb") as file:
        writer.write(file)
    return path


def test_a_hidden_c3d_marker_is_missing(tmp_path):
    [recording] = doae.read(write_c3d(tmp_path / "a.c3d", 1), rate=50)
    assert recording.channels == ("toe x", "toe y", "toe z", "force")
    np.testing.assert_array_equal(recording.values[:, 0], [0, 1, np.nan, 3, 4])


@pytest.mark.filterwarnings("ignore:No point data")
def test_c3d_without_markers(tmp_path):
    [recording] = doae.read(write_c3d(tmp_path / "a.c3d", 0))
    assert (recording.rate, recording.values[:, 0].tolist()) == (100, list(range(10)))


@pytest.mark.parametrize("suffix", READERS)
def test_a_damaged_file_gets_a_message(suffix, tmp_path):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(np.random.default_rng(0).bytes(2000))
    with pytest.raises(DoaeError, match=f"a{suffix}"):
        doae.read(path)


def test_a_missing_library_is_named_with_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "edfio", None)
    with pytest.raises(DoaeError, match=r"needs the library edfio. .* '.\[edf\]'"):
        doae.read(written(tmp_path / "a.edf", ""))


def write_sensor(path, times):
    path.parent.mkdir(exist_ok=True)
    stamps = pd.Timestamp("2024-05-01") + pd.to_timedelta(times, "s")
    pd.DataFrame({"time": stamps, "x": 10 * times}).to_csv(path, index=False)


@pytest.mark.parametrize("option", [{"join": True}, {"join_pattern": r"day\d"}])
def test_sensors_are_joined_on_time(option, tmp_path):
    for day in (1, 2):
        write_sensor(tmp_path / f"day{day}/hip_202{day}.csv", np.r_[0:2:0.1, 1e8 : 1e8 + 1 : 0.1])
        write_sensor(tmp_path / f"day{day}/arm_202{day}.csv", np.r_[1:2:0.2])
    _, second = doae.read(tmp_path, **option)
    assert (second.name, second.channels, second.boundaries) == ("day2", ("arm x", "hip x"), (20,))
    assert np.isnan(second.values[:10, 0]).all()
    np.testing.assert_allclose(*second.values[10:19].T)
    assert second.stamps(second.times[:1]) == ["2024-05-01T00:00:00"]


def test_joining_refuses_what_cannot_be(tmp_path):
    write_sensor(tmp_path / "a.csv", np.r_[0:1:0.1])
    write_sensor(tmp_path / "b.csv", np.r_[60:61:0.1])
    with pytest.raises(DoaeError, match=r"b.csv: it starts 59.1 s after a.csv ends"):
        doae.read(tmp_path, join=True)
    write_sensor(tmp_path / "b.csv", np.r_[0:1e9:1e8])
    with pytest.raises(DoaeError, match="past the limit of 1,073,741,824 values"):
        doae.read(tmp_path, join=True)
