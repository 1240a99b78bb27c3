import numpy as np
import pandas as pd
import pytest
from small_files import written

import doae
from doae import DoaeError


def write_sensor(path, times):
    path.parent.mkdir(exist_ok=True)
    stamps = pd.Timestamp("2024-05-01") + pd.to_timedelta(times, "s")
    pd.DataFrame({"time": stamps, "x": 10 * times}).to_csv(path, index=False)


@pytest.mark.parametrize("option", [{"join": True}, {"join_pattern": r"day\d"}])
def test_sensors_are_joined_on_time(option, tmp_path):
    for day in (1, 2):
        write_sensor(tmp_path / f"day{day}/hip_202{day}.csv", np.r_[0:2:0.1, 1e8 : 1e8 + 1 : 0.1])
        write_sensor(tmp_path / f"day{day}/arm_202{day}.csv", np.r_[1:2:0.2])
    _, second = doae.read(tmp_path, **option)
    assert (second.name, second.channels, second.boundaries) == ("day2", ("arm x", "hip x"), (20,))
    assert np.isnan(second.values[:10, 0]).all()
    np.testing.assert_allclose(*second.values[10:19].T)
    assert second.stamps(second.times[:1]) == ["2024-05-01T00:00:00"]


def test_joining_refuses_what_cannot_be(tmp_path):
    write_sensor(tmp_path / "a.csv", np.r_[0:1:0.1])
    write_sensor(tmp_path / "b.csv", np.r_[60:61:0.1])
    with pytest.raises(DoaeError, match=r"b.csv: it starts 59.1 s after a.csv ends"):
        doae.read(tmp_path, join=True)
    write_sensor(tmp_path / "b.csv", np.r_[0:1e9:1e8])
    with pytest.raises(DoaeError, match="past the limit of 1,073,741,824 values"):
        doae.read(tmp_path, join=True)


def test_joined_states_keep_their_own_columns(tmp_path):
    for name in ("left", "right"):
        written(tmp_path / f"{name}.csv", "time,x,mode\n0,1.5,auto\n1,2,hand\n")
    [recording] = doae.read(tmp_path, join=True, channels=["left mode"])
    assert list(recording.states.values()) == [("left mode", "auto"), ("left mode", "hand")]
