import numpy as np
import pytest
from small_files import read_text, write_trial

import doae
from doae import DoaeError
from doae.recordings.intake import Intake


def test_preparation_gives_ground_speed_and_continuous_angles_at_30_hz(tmp_path):
    write_trial(tmp_path, "01_a.amc", 170)
    write_trial(tmp_path, "01_b.amc", -178)
    trials = doae.read(tmp_path, rate=120)
    intake = Intake.of(trials)
    assert (intake.rate, intake.signals[:2]) == (30, ("ground speed", "root TY"))
    first, second = (intake.segments(trial)[0].values for trial in trials)
    np.testing.assert_allclose(first[:, 0], 5)
    np.testing.assert_allclose(np.diff(first[:, 3]), 0.8)
    np.testing.assert_allclose(second[:, 3] - first[:, 3], 12)


def test_a_state_that_never_comes_is_zero(tmp_path):
    both = read_text(tmp_path, "x,mode\n1.5,auto\n2,hand\n")
    intake = Intake.of([both])
    assert intake.states == {"mode = auto": ("mode", "auto"), "mode = hand": ("mode", "hand")}
    one = read_text(tmp_path, "x,mode\n1.5,auto\n2,\n")
    np.testing.assert_array_equal(intake.values(one), [[1.5, 1, 0], [2, np.nan, np.nan]])


def test_a_channel_is_no_state_for_being_spelled_like_one(tmp_path):
    intake = Intake.of([read_text(tmp_path, "v = 1 axis,v = 2 axis\n1.5,2\n3,4\n")])
    with pytest.raises(DoaeError, match='the channel "v = 2 axis" is missing'):
        intake.values(read_text(tmp_path, "x,v = 1 axis\n0.5,1.5\n1,3\n"))
