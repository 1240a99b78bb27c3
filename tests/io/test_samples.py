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
]


@pytest.mark.parametrize(("pattern", "frames", "width", "rate", "channel", "value"), ANSWERS)
def test_a_sample_reads_to_its_answer(request, pattern, frames, width, rate, channel, value):
    folder = request.config.getoption("--samples") or pytest.skip("--samples is not given")
    paths = list(folder.glob(pattern))
    assert paths
    for path in paths:
        recording = doae.read(path, time_unit="us" if "xsens" in pattern else None)[0]
        assert recording.values.shape == (frames, width)
        assert recording.rate == (rate and pytest.approx(rate, rel=0.005))
        first = recording.values[0, recording.channels.index(channel)]
        np.testing.assert_allclose(first, value, rtol=1e-3)
