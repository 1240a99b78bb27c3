import struct

import c3d
import numpy as np
import pytest

import doae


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


@pytest.mark.parametrize("first", [0, 1, 300])
def test_padding_is_no_frame_whatever_the_first_frame(first, tmp_path):
    path = write_c3d(tmp_path / "a.c3d", 1)
    data = bytearray(path.read_bytes().replace(b"ACTUAL_", b"UNUSED_"))
    data[6:10] = struct.pack("<HH", first, first + 4)
    path.write_bytes(data)
    [recording] = doae.read(path, rate=50)
    assert (len(recording), recording.times[0]) == (5, max(first - 1, 0) / 50)


def test_a_start_past_16_bits(tmp_path):
    path = write_c3d(tmp_path / "a.c3d", 1)
    data = path.read_bytes()
    for field, frame in ((b"ACTUAL_START_FIELD", 70_001), (b"ACTUAL_END_FIELD", 70_005)):
        # After a name come an offset, the type, the number of dimensions and their sizes.
        at = data.index(field) + len(field) + 5
        data = data[:at] + struct.pack("<I", frame) + data[at + 4 :]
    path.write_bytes(data)
    [recording] = doae.read(path, rate=50)
    assert (len(recording), recording.times[0]) == (5, 1400)


def test_a_scalar_analog_scale_and_units(tmp_path):
    path = write_c3d(tmp_path / "a.c3d", 1)
    data = path.read_bytes()
    name = b"\x05\x01SCALE"  # Behind its length and the number of the group ANALOG.
    # After its name and an offset: floats, in no dimensions, of value 2, with no description.
    at = data.index(name) + len(name) + 2
    path.write_bytes(data[:at] + struct.pack("<bBfB", 4, 0, 2, 0) + data[at + 7 :])
    [recording] = doae.read(path)
    assert recording.values[:, 3].tolist() == list(range(0, 20, 2))
    assert recording.units["toe x"] == "mm"


def test_a_c3d_that_is_cut_short_is_refused(tmp_path):
    path = write_c3d(tmp_path / "a.c3d", 1)
    path.write_bytes(path.read_bytes()[:-450])
    with pytest.raises(doae.DoaeError, match="promises 5 frames and has 2"):
        doae.read(path)
