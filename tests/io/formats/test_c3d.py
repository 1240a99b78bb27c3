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
