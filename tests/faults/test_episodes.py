import numpy as np
from pumps import changed, pump_encoder
from synthetic import pump

from doae.faults.alarms import Alarms
from doae.faults.episodes import find_episodes


def alarms_at(*runs, boundaries=()):
    """Each run is its frames, their score and their signal. The threshold is 2."""
    model = pump_encoder().with_fault_model()
    score, signal = np.zeros(400), np.zeros(400, dtype=int)
    for frames, value, position in runs:
        score[frames] = value
        signal[frames] = position
    recording = pump(1, 400).replace(boundaries=list(boundaries))
    return Alarms(model.fault_model, model.intake, recording, score, signal, threshold=2.0)


def episodes_of(recording):
    [alarms] = pump_encoder().with_fault_model().alarms([recording], 1e-5)
    return find_episodes(alarms)


def test_close_alarms_are_one_episode_unless_a_boundary_parts_them():
    runs = [(np.s_[start : start + 10], 3, 0) for start in (0, 40, 81, 200, 215)]
    episodes = find_episodes(alarms_at(*runs, boundaries=[212]))
    assert [(x.first, x.stop) for x in episodes] == [(0, 50), (81, 91), (200, 210), (215, 225)]
    assert [x.severity for x in episodes] == [20, 10, 10, 10]
    assert find_episodes(alarms_at()) == []


def test_blame_goes_to_the_channel_that_most_frames_blame_and_not_to_the_loudest():
    alarms = alarms_at((np.s_[:20], 3, 1), (np.s_[20:30], 900, 3), (np.s_[30:32], 3, 2))
    [episode] = find_episodes(alarms)
    assert (episode.blame, episode.signals) == ("pressure", (1, 3))


def test_a_chronic_channel_is_one_episode_and_hides_no_other():
    biased = changed(pump(1), np.s_[:], 0, 30).replace(boundaries=[700])
    chronic, hidden = episodes_of(changed(biased, np.s_[1500:1600], 2, 0.4))
    assert (chronic.blame, chronic.is_chronic, chronic.first, chronic.stop) == (
        "flow",
        True,
        0,
        3000,
    )
    assert (hidden.blame, hidden.is_chronic) == ("current", False)
    np.testing.assert_allclose([hidden.first, hidden.stop], [1500, 1600], atol=6)


def test_nor_does_a_channel_that_fails_halfway():
    failing = changed(pump(1), np.s_[1500:], 0, 30)
    long, hidden = episodes_of(changed(failing, np.s_[2000:2100], 2, 0.4))
    assert (long.blame, long.is_chronic, hidden.blame) == ("flow", False, "current")
    np.testing.assert_allclose([long.first, hidden.first, hidden.stop], [1500, 2000, 2100], atol=6)
