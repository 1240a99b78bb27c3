import numpy as np
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

import doae
from doae.recordings.resample import interpolated


@pytest.fixture
def encoder():
    return pump_encoder()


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


def test_a_signal_that_stands_still_around_a_gap_stood_still_in_it(encoder):
    holed = pump(1)
    holed.values[450:600, 0] = 40
    holed.values[500:530, 0] = np.nan
    [filled] = encoder.impute(holed)
    np.testing.assert_allclose(filled[500:530, 0], 40)


def test_a_long_gap_meets_a_signal_whose_offset_has_changed(encoder):
    shifted = changed(pump(1), np.s_[:], 0, 20)
    holed = changed(shifted, np.s_[1000:1700], 0, np.nan)
    [filled] = encoder.impute(holed)
    assert error(filled, holed.values, shifted.values) < 0.2


def test_brief_gaps_follow_dynamics_that_change_within_a_recording():
    rng = np.random.default_rng(0)
    waves = np.sin(np.cumsum(np.repeat([0.4, 1.1, 1.9], 1500)))[:, None]
    waves = waves + 0.01 * rng.standard_normal(waves.shape)
    holed = np.where(np.isin(np.arange(4500) % 50, [20, 21, 22])[:, None], np.nan, waves)
    [filled] = doae.SignalEncoder(random_state=0).fit(waves[:1500]).impute(holed)
    assert error(filled, holed, waves) < 0.1
