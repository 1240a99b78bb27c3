import numpy as np
import pytest
from small_files import written

import doae
from doae.io import readers


@pytest.mark.parametrize("large", [8, readers.LARGE])
def test_a_folder_takes_its_commonest_units(large, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "LARGE", large)
    monkeypatch.setattr(readers, "SLAB_READERS", {})
    written(tmp_path / "a.csv", "time,x (m),u\ns,m,mV\n0,1.5,0.25\n1,2.5,0.5\n")
    for name in "bc":
        written(tmp_path / f"{name}.csv", "time,x (mm),u\ns,mm,µV\n0,1500,250\n1,2500,500\n")
    for recording in doae.read(tmp_path):
        assert recording.channels == ("x (mm)", "u")
        np.testing.assert_allclose(recording.values, [[1500, 250], [2500, 500]])


def test_files_in_units_that_do_not_convert_are_all_named(tmp_path, caplog):
    for name, unit in zip("abcde", ["N", "N", "N", "V", "V"], strict=True):
        written(tmp_path / f"{name}.csv", f"time,x\ns,{unit}\n0,1.5\n1,2.5\n")
    assert doae.read(tmp_path)[-1].values[0, 0] == 1.5
    assert 'd.csv, e.csv: "x" is in V, where other files have N' in caplog.text


def test_names_that_hold_units_of_different_things_are_different_channels(tmp_path, caplog):
    for name, unit in [("a", "m/s^2"), ("b", "rad/s")]:
        written(tmp_path / f"{name}.csv", f"time,X ({unit})\n0,1.5\n1,2.5\n")
    assert [r.channels for r in doae.read(tmp_path)] == [("X (m/s^2)",), ("X (rad/s)",)]
    assert not caplog.text
