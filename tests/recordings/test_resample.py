import numpy as np

from doae.recordings.resample import resample


def test_lowering_the_rate_filters_first_and_keeps_gaps():
    times = np.arange(1201) / 120
    values = np.sin(2 * np.pi * times[:, None] * [1, 29, 1])
    values[400:440, 2] = np.nan
    grid = np.arange(301) / 30
    slow, fast, holed = resample(values, times, grid).T
    np.testing.assert_allclose(slow, np.sin(2 * np.pi * grid), atol=0.01)
    assert np.abs(fast).max() < 0.02
    assert np.flatnonzero(np.isnan(holed)).tolist() == list(range(100, 110))
