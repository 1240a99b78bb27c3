import numpy as np
import pandas as pd
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

import doae
from doae.recordings.resample import interpolated
from doae.workflows.demo import read_trials


@pytest.fixture
def encoder():
    return pump_encoder()


def test_motion_capture_is_filled_at_its_own_rate():
    *train, trial = [trial for trial in read_trials() if trial.labels[0] == "walk"][:12]
    knee = trial.channels.index("ltibia rx")
    holed = changed(trial, np.s_[100:220], [0, knee], np.nan)
    [filled] = doae.SignalEncoder(random_state=0).fit(train).impute(holed)
    errors = [
        abs(x - trial.values)[100:220].mean(axis=0) for x in (filled, interpolated(holed.values))
    ]
    assert errors[0][knee] < 0.3 * errors[1][knee]
    assert errors[0][0] == pytest.approx(errors[1][0])


def test_scores_ignore_company_missing_values_and_saving(encoder, tmp_path):
    encoder.save(tmp_path / "m.doae")
    np.save(tmp_path / "x.npy", pump(1, 40_000).values)
    mapped = doae.Recording(np.load(tmp_path / "x.npy", mmap_mode="r"), pump(1).channels, 1)
    [alone], loaded = encoder.anomaly_score(mapped), doae.load(tmp_path / "m.doae")
    wild = pump(2).replace(values=pump(2).values * 100)
    np.testing.assert_array_equal(loaded.anomaly_score([wild, mapped])[1], alone)
    part = encoder.anomaly_score(mapped.cut(16_000, 17_000))[0]
    np.testing.assert_allclose(part[50:-50], alone[16_050:16_950], rtol=0.01)
    [table] = encoder.alarms(changed(pump(1), np.s_[100:2000], 0, np.nan))
    assert table.alarm.mean() < 0.02


def test_impute_changes_only_the_empty_cells(run, encoder, tmp_path):
    encoder.save(tmp_path / "m.doae")
    table = pd.DataFrame(pump(1, 500).values.round(3), columns=pump(1).channels)
    table = table.assign(note="a; b", t=np.arange(500) * 1.0).rename(columns={"t": "time"})
    holed = table.assign(pressure=table.pressure.mask(table.index.isin(range(200, 210))))
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.csv").write_text(
        "Pump 7\n" + holed.to_csv(sep=";", decimal=",", index=False)
    )
    assert "Filled 10 values" in run("impute m.doae new -o filled").out
    old, new = ((tmp_path / x / "a.csv").read_text().split("\n") for x in ("new", "filled"))
    assert [at for at, line in enumerate(old) if line != new[at]] == list(range(202, 212))
    filled = pd.read_csv(tmp_path / "filled/a.csv", sep=";", decimal=",", skiprows=1)
    pd.testing.assert_frame_equal(filled, table, atol=1)
    assert "is an input of this command" in run("impute m.doae new/a.csv -o new/a.csv", 2).err
    assert "Name a new folder" in run("impute m.doae new -o new", 2).err


def test_a_switch_keeps_its_last_value_through_a_gap():
    def with_valve(recording):
        valve = (recording.values[:, 3] > 1).astype(float)
        return np.column_stack([recording.values, valve])

    holed = with_valve(pump(1))
    holed[500:700, -1] = np.nan
    [filled] = doae.SignalEncoder(random_state=0).fit(with_valve(pump(0))).impute(holed)
    assert set(filled[500:700, -1]) == {holed[499, -1]}
