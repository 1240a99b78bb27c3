"""Real files from devices and programs. They may not ship, so `--samples` names their folder."""

import numpy as np
import pytest

import doae

# The first recording's frames, channels and rate, and one channel's first value.
ANSWERS = [
    ("asf_amc", 93, 62, 120, "root TX", 0.4081),
    ("bvh/cmu_*", 240, 96, 120, "Hips Xposition", 9.3722),
    ("bvh/dataset*", 31, 132, 30, "Hips Yposition", 92.1273),
    ("c3d/*_[ir]*[tl].c3d", 356, 124, 200, "RSK1 x", 406.589),
    ("c3d/*_[ir]*[tl].c3d", 356, 124, 200, "FX1", -7.74),
    ("c3d/racing*", 140, 123, 69.5, "Probe1 x", -0.7477),
    ("c3d/basket*", 3678, 78, 120, "WheelchairL:Marker1 x", -3.5247),
    ("devices/ACC.csv", 3000, 3, 32, "x", -32),
    ("devices/ActiGraph*", 990, 4, 1 / 15, "Axis1", 0),
    ("devices/NilsPod*", 424, 7, 256, "acc_x", 13),
    ("devices/metawear.csv", 206, 3, 12.5, "y-axis (g)", 0.964),
    ("devices/short.lvm", 10, 2, 25600, "Excitation (Trigger)", 0.914018),
    ("devices/*.gz", 16841, 6, 1 / 30, "acc", 63.146),
    ("mocap_text/*.trc", 93, 153, 100, "ASISl x", 733.7041),
    ("mocap_text/*.mot", 88, 25, 100, "thorax_tilt", -27.908),
    ("pose/one_mouse", 1800, 12, None, "Snout x", 315.5955),
    ("pose/two_mice", 5700, 28, None, "adult nose x", 606.248),
    ("edf/test_utf8*", 89344, 1, 128, "Fp1", 6.2473),
    ("edf/DERIVED*", 2560, 1, 128, "Fp1", 6.2473),
    ("edf/MB*", 5800, 25, 200, "EEG Fp2-Ref", -193.161),
    ("edf/short*", 30000, 6, 100, "EEG Fpz-Cz", 5.0168),
    ("edf/duplicate*", 2500, 3, 250, "EEG F1-Ref (3)", 17.2),
    ("edf/test_bdf*", 5000, 3, 500, "C3", 9081.949),
    ("edf/test_uneven*", 11000, 2, 100, "0.2Hz Blk 1/0uV", 1),
    ("edf/test_generator*", 15000, 5, 500, "sine 2.5Hz", 31.4106),
    ("openbci/v6*", 1000, 11, 250, "EXG Channel 0", 61379.36),
    ("openbci/v5*", 1000, 11, 250, "1", 61379.36),
    ("openbci/old*", 1000, 11, 250, "1", 61379.36),
    ("phyphox/*comma", 622, 4, 100.74, "Linear Acceleration x (m/s^2)", 0.0075),
    ("phyphox/semicolon_point", 3560, 3, 100.8, "X (m/s^2)", -0.01422),
    ("sensor_logger/android*", 324, 3, 50, "x", -0.783),
    ("sensor_logger/three*", 1000, 3, 99.75, "x", 0.08498),
    ("shimmer/pair*", 1482, 1, 504.1, "SEEMOO_PPG_A13_UNCAL", 0),
    ("shimmer/triax*", 600, 13, 73.14, "Shimmer_0000_Accel_LN_X_CAL", -1.78963),
    ("ts/Basic*", 100, 6, None, "0", 0.079106),
    ("ts/Dodger*", 288, 1, None, "0", 7),
    ("ts/Minimal*", 20, 12, None, "0", 1.860936),
    ("ts/Pickup*", 324, 1, None, "0", 1),
    ("ts/UnitTest*", 4, 1, 1 / 60, "0", 241.97),
    ("xsens_dot", 195, 7, 60, "Quat_W", 0.41183),
    ("xsens_dot/Pelvis*", 382, 7, 60, "Quat_W", -0.679148),
    ("xsens_dot/RFemur*", 381, 7, 60, "Quat_W", 0.455677),
    ("phyphox/semicolon_point/Gyro*", 312, 3, 100.8, "X (rad/s)", -0.02872),
    ("phyphox/semicolon_point/Linear*", 312, 3, 100.8, "X (m/s^2)", 0.18561),
    ("sensor_logger/three*/Gyro*", 1000, 3, 99.75, "x", 0.06214),
    ("sensor_logger/three*/Magnet*", 1000, 3, 103.28, "x", 215.799),
    ("asf_amc/*squat*", 186, 62, 120, "root TX", -0.263083),
]
STARTS = {
    "devices/ACC.csv": "2022-01-18T02:11:12+00:00",
    "devices/ActiGraph13.csv": "2013-08-26T09:00:00",
    "devices/sample-timeSeries.csv.gz": "2014-05-07T13:29:50.439+01:00",
}


@pytest.fixture
def folder(request):
    return request.config.getoption("--samples") or pytest.skip("--samples is not given")


@pytest.mark.parametrize(("pattern", "frames", "width", "rate", "channel", "value"), ANSWERS)
def test_a_sample_reads_to_its_answer(folder, pattern, frames, width, rate, channel, value):
    paths = list(folder.glob(pattern))
    assert paths
    for path in paths:
        recording = doae.read(path)[0]
        assert recording.values.shape == (frames, width)
        assert recording.rate == (rate and pytest.approx(rate, rel=0.005))
        first = recording.values[0, recording.channels.index(channel)]
        np.testing.assert_allclose(first, value, rtol=1e-3)


@pytest.mark.parametrize(("name", "start"), STARTS.items())
def test_a_sample_starts_when_its_maker_says(folder, name, start):
    [recording] = doae.read(folder / name)
    assert recording.stamps(recording.times[:1])[0] == start


def test_boris_labels_the_poses_beside_it(folder):
    [mice] = doae.read(folder / "pose/two_mice", labels=folder / "pose/two_mice")
    bouts = mice.runs.values == "interact"
    assert (mice.rate, bouts.sum()) == (30, 10)
    assert mice.times[mice.runs.starts[bouts][0]] == pytest.approx(29.85, abs=1 / 30)
