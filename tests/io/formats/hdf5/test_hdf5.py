import pickle
from itertools import product

import h5py
import numpy as np
import pytest

import doae

FRAMES = np.array([0, 1, 2, 20, 21])
COLUMNS = list(product(["net"], ["pup", "dam"], ["ear", "tête"], ["x", "y", "likelihood"]))
VALUES = np.arange(1.0, 61).reshape(5, 12)
VALUES[1, 2] = 0.1


def write_table_format(path, pickled, frames=FRAMES):
    """As pandas does for DeepLabCut."""
    rows = np.zeros(5, [("index", frames.dtype), ("values_block_0", float, 12)])
    rows["index"], rows["values_block_0"] = frames, VALUES
    with h5py.File(path, "w") as file:
        group = file.create_group("df_with_missing")
        group.attrs["pandas_type"] = np.bytes_("frame_table")
        group.create_dataset("table", data=rows).attrs["values_block_0_kind"] = np.bytes_(pickled)
    return path


def write_fixed_format(path):
    with h5py.File(path, "w") as file:
        group = file.create_group("tracks")
        group.attrs["pandas_type"] = np.bytes_("frame")
        group["axis1"], group["block0_values"] = FRAMES, VALUES
        for level, names in enumerate(zip(*COLUMNS, strict=True)):
            distinct, positions = np.unique([name.encode() for name in names], return_inverse=True)
            for owner in ("axis0", "block0_items"):
                group[f"{owner}_level{level}"] = distinct
                group[f"{owner}_label{level}"] = positions
    return path


def write_sleap(path, points, tracks=(b"a", b"b"), order=(1, 3, 2, 0), scores=None):
    """`points` are (frames, tracks, nodes, 2)."""
    with h5py.File(path, "w") as file:
        file["tracks"] = points.transpose(order)
        file["node_names"] = np.array([b"head", b"thorax", b"wing.L"])
        file["track_names"] = np.array(tracks)
        if scores is not None:
            file["point_scores"] = scores.transpose([x for x in order if x != 3])
    return path


def flies():
    return np.arange(1.0, 121).reshape(10, 2, 3, 2)


@pytest.mark.parametrize("protocol", [0, 2, 4, "fixed"])
def test_deeplabcut_gives_names_animals_gaps_and_missing_points(tmp_path, protocol):
    path = tmp_path / "a.h5"
    if protocol == "fixed":
        write_fixed_format(path)
    else:
        write_table_format(path, pickle.dumps(COLUMNS, protocol))
    [mice] = doae.read(path, rate=10)
    assert mice.channels[:4] == ("pup ear x", "pup ear y", "pup tête x", "pup tête y")
    assert [own[0] for own in mice.motion.tracks] == ["pup ear x", "dam ear x"]
    np.testing.assert_array_equal(mice.values[:, 0], [1, np.nan, 25, 37, 49])
    np.testing.assert_allclose(mice.times, FRAMES / 10)
    assert mice.boundaries == (3,)


def test_no_pickle_is_run(tmp_path):
    marker = tmp_path / "made"
    makes_folder = b"cos\nmkdir\n(V%b\ntR." % str(marker).encode()
    with pytest.raises(doae.DoaeError, match="named by Python objects, which doae does not load"):
        doae.read(write_table_format(tmp_path / "a.h5", makes_folder))
    assert not marker.exists()


@pytest.mark.parametrize(
    ("frames", "message"),
    [(FRAMES[::-1], "not in rising order"), (FRAMES.astype("S9"), "training images")],
)
def test_rows_that_are_no_frames_in_order_are_refused(tmp_path, frames, message):
    with pytest.raises(doae.DoaeError, match=message):
        doae.read(write_table_format(tmp_path / "a.h5", pickle.dumps(COLUMNS, 0), frames))


@pytest.mark.parametrize("order", [(1, 3, 2, 0), (0, 2, 3, 1), (0, 1, 2, 3)])
def test_sleap_gives_names_gaps_and_missing_points(tmp_path, order):
    points, scores = flies(), np.ones((10, 2, 3))
    points[3:8] = np.nan
    scores[1, 1, 0] = 0.2
    [found] = doae.read(write_sleap(tmp_path / "a.h5", points, order=order, scores=scores))
    assert found.channels[4:7] == ("a wing L x", "a wing L y", "b head x")
    np.testing.assert_array_equal(found.values[:, 6], [7, np.nan, 31, 103, 115])
    assert (found.times.tolist(), found.boundaries) == ([0, 1, 2, 8, 9], (3,))


def test_a_lone_animal_may_change_its_track_or_have_none(tmp_path):
    points = flies()
    points[:5, 0] = points[5:, 1] = np.nan
    [fly] = doae.read(write_sleap(tmp_path / "a.h5", points))
    assert (fly.channels[0], fly.values[4:6, 0].tolist()) == ("head x", [55, 61])
    [fly] = doae.read(write_sleap(tmp_path / "a.h5", flies()[:, :1], tracks=()))
    assert fly.values.shape == (10, 6)


def test_more_tracks_than_animals_are_warned_of(tmp_path, caplog):
    points = flies()[:, [0, 1, 1]]
    points[:5, 1] = points[5:, 2] = np.nan
    doae.read(write_sleap(tmp_path / "a.h5", points, tracks=(b"a", b"b", b"c")))
    assert "its 3 tracks are as many animals, though no frame has more than 2" in caplog.text


def test_other_files_get_one_message(tmp_path):
    path = write_sleap(tmp_path / "a.h5", flies()[:, :, :2])
    with pytest.raises(doae.DoaeError, match="does not fit 3 nodes and 2 tracks"):
        doae.read(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(doae.DoaeError, match=r"a\.h5 is damaged"):
        doae.read(path)
    write_sleap(tmp_path / "b.h5", flies())
    with h5py.File(path, "w") as file:
        for name in ("tracks", "node_names"):
            file[name] = h5py.ExternalLink(tmp_path / "b.h5", name)
    with pytest.raises(doae.DoaeError, match="neither DeepLabCut's tracks nor SLEAP's analysis"):
        doae.read(path)
