import numpy as np
from small_files import written

import doae


def test_tracks_stand_side_by_side_and_frames_keep_their_times(tmp_path):
    rows = "b,30,5.5\na,30,1.5\na,31,2.5\nb,32,6.5\na,32,3.5\na,90,4.5\n"
    [flies] = doae.read(written(tmp_path / "a.csv", "track,frame_idx,head.x\n" + rows), rate=30)
    assert (flies.channels, flies.boundaries) == (("a head x", "b head x"), (3,))
    np.testing.assert_array_equal(flies.values[:, 1], [5.5, np.nan, 6.5, np.nan])
    assert flies.extent == (1, 3)


def test_a_lone_animal_may_change_its_track(tmp_path):
    path = written(tmp_path / "a.csv", "track,frame_idx,head.x\na,0,1.5\na,1,2.5\nb,2,3.5\n")
    [fly] = doae.read(path)
    assert (fly.channels, fly.values[:, 0].tolist()) == (("head x",), [1.5, 2.5, 3.5])
