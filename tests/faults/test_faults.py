"""Filling gaps, and finding and blaming faults."""

import io

import numpy as np
import pandas as pd
import pytest
from browser import in_chromium
from synthetic import pump, write_folder

import doae
from doae.faults import autoregression
from doae.recordings.resample import interpolated
from doae.workflows.demo import read_trials


@pytest.fixture(scope="module")
def encoder():
    return doae.SignalEncoder(random_state=0).fit(pump(0))


def changed(recording, frames, channel, change):
    values = recording.values.copy()
    values[frames, channel] += change
    return recording.replace(values=values)


def error(filled, holed, truth):
    return np.sqrt(np.mean(((filled - truth) / (truth.std(axis=0) + 1e-9))[np.isnan(holed)] ** 2))


HOLES = {
    "one channel": (np.s_[500:530], 1),
    "every channel": (np.s_[500:515], np.s_[:4]),
    "long": (np.s_[1000:1700], 0),
    "dead": (np.s_[:], 2),
    "at both ends": (np.r_[:20, -20:0], 3),
    "scattered": (np.s_[::3], 1),
}


@pytest.mark.parametrize("holes", HOLES)
def test_gaps_are_filled_and_the_rest_is_left(encoder, holes):
    truth, holed = pump(1).values, changed(pump(1), *HOLES[holes], np.nan)
    holed.values.flags.writeable = False
    [filled] = encoder.impute(holed)
    seen = ~np.isnan(holed.values)
    np.testing.assert_array_equal(filled[seen], truth[seen])
    assert error(filled, holed.values, truth) < (0.1 if holes == "scattered" else 0.2)


@pytest.mark.parametrize("length", [1, 25, 400])
def test_where_interpolation_is_best_it_is_matched(length):
    walks = np.random.default_rng(0).standard_normal((2, 3000, 4)).cumsum(axis=1)
    holed = walks[1].copy()
    for channel, start in enumerate(range(100, 2500, 600)):
        holed[start : start + length, channel] = np.nan
    [filled] = doae.SignalEncoder(random_state=0).fit(walks[0]).impute(holed)
    np.testing.assert_allclose(filled, interpolated(holed), atol=0.1)


def test_the_banded_solve_is_least_squares():
    rng = np.random.default_rng(0)
    rough, missing = rng.standard_normal((30, 2)), rng.random((30, 2)) < 0.4
    missing[:2] = missing[-2:] = False
    last = np.linalg.inv(np.cov(rng.standard_normal((6, 20))))[-2:]

    def innovations(values):
        steps = autoregression.as_steps(np.hstack([values[:-2], values[1:-1], values[2:]]), 2)
        return np.linalg.solve(np.linalg.cholesky(last[:, -2:]), last @ steps.T).ravel()

    units = np.eye(60).reshape(60, 30, 2)[missing.ravel()]
    moves = np.linalg.lstsq(np.array([innovations(x) for x in units]).T, -innovations(rough))[0]
    np.testing.assert_allclose(
        (autoregression.least_innovations(last, rough, missing) - rough)[missing], moves, atol=1e-6
    )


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


@pytest.mark.parametrize("channel", range(6))
def test_a_fault_is_blamed_on_its_channel(encoder, channel):
    size = [1, 1, 1, 1, 4, 0][channel] * pump(0).values[:, channel].std() + 0.01
    [table] = encoder.alarms(changed(pump(1), np.s_[1000:1100], channel, size))
    assert np.mean(table.blame[1000:1100] == pump(1).channels[channel]) > 0.95
    assert table.alarm.drop(range(980, 1120)).mean() < 0.02


def test_false_alarms_are_near_their_stated_rate(encoder):
    alarms = pd.concat(encoder.alarms([pump(seed) for seed in range(1, 5)], false_alarms=0.05))
    assert 0.025 < alarms.alarm.mean() < 0.1


def test_faults_in_training_do_not_blind_it():
    spoiled = changed(changed(pump(0), np.s_[700:730], 0, 60), np.s_[2000:2030], 0, 9999)
    model = doae.SignalEncoder(random_state=0).fit(spoiled)
    [table] = model.alarms(changed(pump(1), np.s_[1000:1100], 0, 10))
    assert np.mean(table.blame[1000:1100] == "flow") > 0.95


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


def test_episodes_are_ranked_and_drawn(run, tmp_path):
    day = changed(changed(pump(0, 6000), np.s_[4000:4050], 2, 1), np.s_[5000:5200], 1, 8)
    write_folder(tmp_path / "plant", [day], labelled=False)
    run("fit plant --to 3000 -o m.doae --no-report")
    frames = pd.read_csv(io.StringIO(run("score m.doae plant --from 50min").out))
    assert (frames.columns.tolist(), len(frames)) == (
        ["file", "time", "score", "alarm", "blame"],
        3000,
    )
    run("score m.doae plant --from 3000 --segments -o alarms.csv")
    episodes = pd.read_csv(tmp_path / "alarms.csv")
    assert episodes.blame[:2].tolist() == ["pressure", "current"]
    np.testing.assert_allclose(
        episodes[["start", "end"]][:2], [[5000, 5200], [4000, 4050]], atol=10
    )
    *checks, text = in_chromium(tmp_path / "alarms.html")
    assert (checks[:3], "The worst episodes" in text) == (["0 broken", "0 fetched", "fits"], True)
    assert "Give a share from" in run("score m.doae plant --false-alarms 5", 2).err
