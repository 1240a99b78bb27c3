from dataclasses import replace

import numpy as np
import pytest
from pumps import changed, pump_encoder
from synthetic import pump

from doae.faults.detector import signal_features


@pytest.fixture
def encoder():
    return pump_encoder()


@pytest.mark.parametrize("channel", range(6))
def test_a_fault_is_blamed_on_its_channel(encoder, channel):
    size = [1, 1, 1, 1, 4, 0][channel] * pump(0).values[:, channel].std() + 0.01
    [table] = encoder.alarms(changed(pump(1), np.s_[1000:1100], channel, size))
    assert np.mean(table.blame[1000:1100] == pump(1).channels[channel]) > 0.95
    assert table.alarm.drop(range(980, 1120)).mean() < 0.02


def test_a_score_is_the_mahalanobis_length_of_the_conditional_residual(encoder):
    fault_model = encoder.with_fault_model().fault_model
    detector = replace(fault_model.detector, alpha=np.float32([0.5, 1, 1, 1, 1, 1]))
    rows = fault_model.scaled(pump(1, 100).values)
    offsets = signal_features(rows)[0] - detector.mean[:, None]
    covariance = np.linalg.inv(detector.precision)
    own = np.arange(len(offsets)) % 6 == 0
    slopes = covariance[own][:, ~own] @ np.linalg.inv(covariance[~own][:, ~own])
    residuals = offsets[own] - slopes @ offsets[~own]
    left = covariance[own][:, own] - slopes @ covariance[~own][:, own]
    lengths = np.sqrt(np.sum(residuals * np.linalg.solve(left, residuals), axis=0))
    np.testing.assert_allclose(detector(rows)[:, 0], 0.5 * lengths, atol=0.01)
    np.testing.assert_allclose(detector.expected(rows)[:, 0], rows[:, 0] - residuals[0], atol=1e-3)
