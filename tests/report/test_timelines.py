import numpy as np
from matplotlib.colors import to_rgb

import doae
from doae.report.palette import PALE, WHITE, colour
from doae.report.timelines import INK, timeline, traces
from doae.workflows.guesses import Guess

CLASSES = np.array(["a", "b"], dtype=object)


def test_each_band_shows_its_own_frames_and_a_gap_is_white():
    times = np.r_[0:40, 60:100].astype(float)
    labels = np.repeat(["a", None, "b"], [15, 25, 40])
    recording = doae.Recording(np.zeros(80), rate=1, labels=labels, times=times, boundaries=[40])
    guess = Guess(np.repeat([1, 0], 40), np.repeat([1.0, 0.5], 40), np.zeros(80, bool))
    bands = dict(timeline(recording, CLASSES, guess, "", columns=5).rows)
    a, b, pale, white = to_rgb(colour(0)), to_rgb(colour(1)), [PALE] * 3, [WHITE] * 3
    np.testing.assert_allclose(bands["given"][0], [a, pale, white, b, b])
    np.testing.assert_allclose(bands["predicted"][0], [b, b, white, a, a])
    assert (bands["confidence"][..., 0] < PALE).mean(axis=0).tolist() == [1, 1, 0, 0.5, 0.5]


def test_one_frame_among_many_still_shows():
    values, labels = np.zeros(90_000), np.full(90_000, None)
    values[45_050] = 1
    labels[9_050] = "b"
    recording = doae.Recording(values, rate=1, labels=labels)
    (_, given), (_, trace) = traces(recording, CLASSES, "").rows
    assert np.flatnonzero(given[0, :, 0] != PALE).tolist() == [90]
    assert np.flatnonzero(trace[0, :, 0] == INK).tolist() == [450]
