import numpy as np
import pytest
from animals import animal, write_boris, write_deeplabcut
from small_files import written

import doae
from doae.io.live.reader import LiveReader
from doae.io.options import Options
from doae.recordings.intake import Intake

HEADER = "scorer,n,n,n\nbodyparts,ear,ear,ear\ncoords,x,y,likelihood\n"
EAR = HEADER + "0,1.5,2.5,0.9\n1,3.5,4.5,0.5\n2,5.5,6.5,0.1\n"


@pytest.mark.parametrize(
    ("threshold", "x"),
    [(None, [1.5, np.nan, np.nan]), (0.3, [1.5, 3.5, np.nan]), (0, [1.5, 3.5, 5.5])],
)
def test_an_unlikely_point_is_missing_and_the_likelihood_is_no_signal(tmp_path, threshold, x):
    [ear] = doae.read(written(tmp_path / "a.csv", EAR), min_likelihood=threshold)
    assert ear.channels == ("ear x", "ear y")
    np.testing.assert_array_equal(ear.values, np.column_stack([x, np.add(x, 1)]))


def test_sleaps_scores_likewise(tmp_path):
    header = "track,frame_idx,instance.score,ear.x,ear.y,ear.score\n"
    rows = "a,0,0.9,1.5,2.5,0.5\na,1,0.9,3.5,4.5,0.21\na,2,,5.5,6.5,\n"
    [ear] = doae.read(written(tmp_path / "a.csv", header + rows))
    assert ear.channels == ("ear x", "ear y")
    np.testing.assert_array_equal(ear.values[:, 0], [1.5, np.nan, 5.5])


def test_a_wrong_or_useless_threshold_is_named(tmp_path, caplog):
    with pytest.raises(doae.DoaeError, match=r"The least likelihood is 60\. Give 0 to 1"):
        doae.read(tmp_path, min_likelihood=60)
    doae.read(written(tmp_path / "a.csv", "u,v\n1.5,2\n0.5,7\n"), min_likelihood=0.5)
    assert "--min-likelihood is not used" in caplog.text


def test_a_model_that_learned_from_likelihoods_still_gets_them_and_every_point(tmp_path):
    likelihoods = np.random.default_rng(0).random((600, 7))
    path = write_deeplabcut(tmp_path / "a.csv", animal(0), likelihoods)
    columns = [name.replace(" x", " likelihood") for name in animal(0).channels[::2]]
    [whole] = doae.read(path, keep_columns=columns, rate=30)
    assert whole.values.shape == (600, 21) and not np.isnan(whole.values).any()
    model = doae.SignalEncoder(points="none", random_state=0).fit(whole)
    [usual] = doae.read(path, rate=30)
    expected = model.transform(whole.cut(100, 400))
    np.testing.assert_array_equal(model.transform(usual.cut(100, 400)), expected)


def test_one_video_is_read_once(tmp_path, caplog):
    for name in ("aDLC_net.csv", "aDLC_net.h5", "aDLC_net_filtered.csv", "b.csv", "b.h5"):
        written(tmp_path / name, EAR)
    assert [x.name for x in doae.read(tmp_path)] == ["aDLC_net_filtered.csv", "b.csv"]
    assert "b.h5 is skipped, since b.csv has its tracks." in caplog.text


def test_annotations_find_their_videos_tracks_and_give_the_rate(tmp_path):
    files = {
        "day1.avi": "day1DLC_resnet50_studyMay1shuffle1_1000.csv",
        "day10_reencode.avi": "day10DLC_Resnet50_studyMay1shuffle1_snapshot_200_filtered.csv",
        "day2.mp4": "labels.v001.000_day2.analysis.csv",
        "day3.mp4": "day3_superanimal_topviewmouse_hrnet.csv",
    }
    videos = {video: animal(seed) for seed, video in enumerate(files)}
    for video, name in files.items():
        write_deeplabcut(tmp_path / "tracks" / name, videos[video])
    boris = write_boris(tmp_path / "boris.csv", videos)
    found = {x.name: x for x in doae.read(tmp_path / "tracks", labels=boris)}
    for video, name in files.items():
        assert found[name].rate == 30
        assert [x or "rest" for x in found[name].labels] == videos[video].labels.tolist()


def test_a_stream_reads_deeplabcuts_lines_as_the_file_is_read(tmp_path):
    likelihoods = np.random.default_rng(0).random((600, 7))
    path = write_deeplabcut(tmp_path / "a.csv", animal(0), likelihoods)
    [tracks] = doae.read(path)
    with path.open("rb") as lines:
        live = [frames.values for frames in LiveReader(Intake.of([tracks]), Options()).read(lines)]
    np.testing.assert_allclose(np.concatenate(live), tracks.values)
