import numpy as np
import pytest
from pumps import pump_encoder
from synthetic import pump

import doae
from doae.faults.alarms import Alarms


def alarms_at(*runs, boundaries=()):
    """Each run is its frames, their score and their signal. The threshold is 2."""
    model = pump_encoder().with_fault_model()
    score, signal = np.zeros(400), np.zeros(400, dtype=int)
    for frames, value, position in runs:
        score[frames] = value
        signal[frames] = position
    recording = pump(1, 400).replace(boundaries=list(boundaries))
    return Alarms(model.fault_model, model.intake, recording, score, signal, threshold=2.0)


def test_close_alarms_are_one_episode_unless_a_boundary_parts_them():
    runs = [(np.s_[start : start + 10], 3, 0) for start in (0, 40, 81, 200, 215)]
    episodes = alarms_at(*runs, boundaries=[212]).episodes()
    frames = episodes[["first", "stop"]].to_numpy().tolist()
    assert frames == [[0, 50], [81, 91], [200, 210], [215, 225]]
    assert episodes.severity.tolist() == [20, 10, 10, 10]
    assert alarms_at().episodes().empty


def test_blame_goes_to_the_signals_with_a_fifth_of_the_excess():
    alarms = alarms_at((np.s_[:10], 5, 1), (np.s_[10:20], 8, 3), (np.s_[20:30], 3, 2))
    [signals] = alarms.episodes().signals
    assert alarms.names[signals].tolist() == ["speed", "pressure"]


def test_a_rate_that_is_no_share_is_refused():
    with pytest.raises(doae.DoaeError, match=r"rate is 5. Give a share from 1e-06 to 0.5"):
        pump_encoder().alarms(pump(1), false_alarms=5)
