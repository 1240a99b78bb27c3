import numpy as np
import pandas as pd
import pytest
from small_files import noise, read_table

from doae import DoaeError


def long_table(**keys):
    """Signal k is always near k + 1."""
    index = pd.MultiIndex.from_product([np.arange(30), *keys.values()], names=["time", *keys])
    levels = np.resize(np.arange(len(index) // 30) + 1, len(index))
    return pd.DataFrame({"value": levels + noise(len(index)) / 100}, index).reset_index()


def levels(recording):
    return dict(zip(recording.channels, recording.values.mean(axis=0).round(), strict=True))


@pytest.mark.parametrize("second", ["sensor_id", "Raum"])
def test_every_key_that_tells_signals_apart_is_used(second, tmp_path, caplog):
    table = long_table(variable=["flow", "heat"], **{second: ["A", "B"]})
    table["quality"] = np.resize(["Good"] * 6 + ["Uncertain"], len(table))
    recording = read_table(tmp_path, table)
    assert levels(recording) == {"flow A": 1, "flow B": 2, "heat A": 3, "heat B": 4}
    assert (len(recording), caplog.text) == (30, "")
    assert levels(read_table(tmp_path, table.iloc[:, ::-1])) == levels(recording)


def test_options_name_the_keys_and_the_readings(tmp_path):
    table = long_table(Ort=["01", "02"]).rename(columns={"value": "x"})
    table["y"] = -table.x
    recording = read_table(tmp_path, table, key_columns=["ort"])
    assert levels(recording) == {"01 x": 1, "01 y": -1, "02 x": 2, "02 y": -2}
    recording = read_table(tmp_path, table, key_columns=["ort"], value_columns=["y"])
    assert levels(recording) == {"01": -1, "02": -2}
    with pytest.raises(DoaeError, match='has no column "place"'):
        read_table(tmp_path, table, key_columns=["place"])


@pytest.mark.parametrize("order", ["time", "frame"])
def test_sources_in_turn_do_not_pass_for_frames(order, tmp_path):
    table = long_table(who=["hip", "arm"]).rename(columns={"value": "x", "time": order})
    with pytest.raises(DoaeError, match=r"take turns .* --key-columns who .* --split-column who"):
        read_table(tmp_path, table)
    recording = read_table(tmp_path, table, key_columns=["who"], rate=1)
    assert (levels(recording), len(recording)) == ({"arm": 2, "hip": 1}, 30)


def test_readings_under_one_stamp_do_not_overwrite_each_other(tmp_path, caplog):
    table = {"time": np.arange(40) // 4, "tag": "flow", "value": noise(40)}
    recording = read_table(tmp_path, table)
    assert (recording.rate, recording.values[:, 0].tolist()) == (4, noise(40).tolist())
    assert "as on line 3, follow one another" in caplog.text


def test_rows_that_were_exported_twice_count_once(tmp_path, caplog):
    table = long_table(tag=["a", "b"])
    recording = read_table(tmp_path, pd.concat([table, table[20:]]))
    assert (len(recording), recording.rate, caplog.text) == (30, 1, "")
