import numpy as np
import pytest

import doae
from doae import DoaeError
from doae.recordings.intake import Intake
from doae.recordings.resample import resample

SKELETON = ":root\n order TX TY TZ RX RY RZ\n:bonedata\n begin\n name shin\n dof rx\n end\n"


def write_trial(folder, name, first_heading):
    """A second of walking at 5 units a second, while turning 24° through ±180°."""
    (folder / "01.asf").write_text(SKELETON)
    headings = (first_heading + np.arange(121) / 5 + 180) % 360 - 180
    frames = (
        f"{n + 1}\nroot {n / 40} 9 {n / 30} 0 {h} 0\nshin 20\n" for n, h in enumerate(headings)
    )
    (folder / name).write_text("# note\n:FULLY-SPECIFIED\n:DEGREES\n" + "".join(frames))


def test_amc_is_read_as_recorded_and_says_what_it_assumed(tmp_path, caplog):
    write_trial(tmp_path, "01_a.amc", 170)
    [trial] = doae.read(tmp_path)
    assert trial.channels[::3] == ("root TX", "root RX", "shin rx")
    assert trial.values[0].tolist() == [0, 9, 0, 0, 170, 0, 20]
    assert trial.rate == 120
    assert "assumed 120 Hz" in caplog.text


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


def test_amc_faults(tmp_path):
    write_trial(tmp_path, "01_a.amc", 0)
    motion = tmp_path / "01_a.amc"
    motion.write_text(motion.read_text().removesuffix(" 20\n"))
    with pytest.raises(DoaeError, match=r'01_a.amc, line 366: "shin" does not fit the skeleton'):
        doae.read(tmp_path)
    (tmp_path / "01.asf").unlink()
    with pytest.raises(DoaeError, match=r'no skeleton names its channels.*"01.asf"'):
        doae.read(tmp_path)


def test_lowering_the_rate_filters_first_and_keeps_gaps():
    times = np.arange(1201) / 120
    values = np.sin(2 * np.pi * times[:, None] * [1, 29, 1])
    values[400:440, 2] = np.nan
    grid = np.arange(301) / 30
    slow, fast, holed = resample(values, times, grid).T
    np.testing.assert_allclose(slow, np.sin(2 * np.pi * grid), atol=0.01)
    assert np.abs(fast).max() < 0.02
    assert np.flatnonzero(np.isnan(holed)).tolist() == list(range(100, 110))
