import pytest
from small_files import write_trial

import doae
from doae import DoaeError


def test_amc_is_read_as_recorded_and_says_what_it_assumed(tmp_path, caplog):
    write_trial(tmp_path, "01_a.amc", 170)
    [trial] = doae.read(tmp_path)
    assert trial.channels[::3] == ("root TX", "root RX", "shin rx")
    assert trial.values[0].tolist() == [0, 9, 0, 0, 170, 0, 20]
    assert trial.rate == 120
    assert "assumed 120 Hz" in caplog.text


def test_amc_faults(tmp_path):
    write_trial(tmp_path, "01_a.amc", 0)
    motion = tmp_path / "01_a.amc"
    motion.write_text(motion.read_text().removesuffix(" 20\n"))
    with pytest.raises(DoaeError, match=r'01_a.amc, line 366: "shin" does not fit the skeleton'):
        doae.read(tmp_path)
    (tmp_path / "01.asf").unlink()
    with pytest.raises(DoaeError, match=r'no skeleton names its channels.*"01.asf"'):
        doae.read(tmp_path)
