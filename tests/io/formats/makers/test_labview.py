import numpy as np
from small_files import written

import doae

OPENING = "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n"


def segment(time, names, rows):
    properties = f"\t\nChannels\t1\t\nDate\t2024/03/04\t\nTime\t{time}\t\nDelta_X\t0,5\t\n"
    return f"{properties}***End_of_Header***\t\n{names}\tComment\n{rows}"


def test_segments_begin_when_their_headers_say(tmp_path):
    first = segment("10:00:00,0", "X_Value\tForce", "\t1,5\tstart\n\t2,5\n\t3,5\n")
    second = segment("10:01:00,0", "X_Value\tForce", "\t4,5\n\t5,5\n")
    [recording] = doae.read(written(tmp_path / "a.lvm", OPENING + first + second))
    assert recording.values[:, 0].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert (recording.times.tolist(), recording.boundaries) == ([0, 0.5, 1, 60, 60.5], (3,))


def test_each_channel_may_have_its_own_times(tmp_path):
    rows = "0\t1.5\t0\t7\n0.5\t2.5\t1\t7\n1\t3.5\n1.5\t4.5\n"
    text = OPENING + segment("10:00:00", "X_Value\tFast\tX_Value\tSlow", rows)
    [recording] = doae.read(written(tmp_path / "a.lvm", text))
    assert (recording.channels, recording.rate) == (("Fast", "Slow"), 2)
    np.testing.assert_allclose(recording.values[:3], [[1.5, 7], [2.5, 7], [3.5, 7]])
