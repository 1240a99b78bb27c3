import numpy as np
import pandas as pd
import pytest
from small_files import written

import doae
from doae import DoaeError
from doae.recordings.intake import Intake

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


def test_one_pose_in_two_orders_of_rotation_reads_the_same(tmp_path):
    pose = BVH.replace("4 5 6", "90 60 0")
    other = BVH.replace("3 Yrotation Xrotation Zrotation", "3 Zrotation Yrotation Xrotation")
    written(tmp_path / "a.bvh", pose)
    written(tmp_path / "b.bvh", other.replace("4 5 6", "0 90 60"))
    written(tmp_path / "c.bvh", other.replace("4 5 6", "90 0 60"))
    written(tmp_path / "d.bvh", pose)
    first, same, turned, _ = doae.read(tmp_path)
    assert first.channels == same.channels
    np.testing.assert_allclose(same.values, first.values, atol=1e-6)
    # After a quarter turn about Z, the joint's own X is the parent's Y.
    np.testing.assert_allclose(turned.values[0, -3:], [60, 0, 90], atol=1e-6)
    [alone] = doae.read(tmp_path / "c.bvh")
    np.testing.assert_allclose(Intake.of([first]).values(alone), turned.values)
