import numpy as np
import pytest

from doae.recordings.resample import spread
from doae.recordings.timing import find_timing

K = np.arange(1000)
JITTER = np.random.default_rng(0).uniform(0, 0.03, 100)


@pytest.mark.parametrize(
    "stamps",
    [
        K // 10 * 0.4 + K % 10 * 0.001,
        K // 10 * 0.4 + JITTER[K // 10] + K % 10 * 0.002,
        K // 2 * 0.08 + K % 2 * 0.005,
        (K + 13) // 25 * 1.0,
    ],
)
def test_frames_stamped_in_packets_or_whole_seconds_have_their_true_rate(stamps):
    rate, gaps, _ = find_timing(stamps)
    assert (rate, len(gaps)) == (pytest.approx(25, rel=1e-3), 0)
    np.testing.assert_allclose(np.diff(spread(stamps))[25:], 0.04, rtol=0.1)


def test_a_lost_packet_is_a_gap():
    rate, gaps, _ = find_timing(np.delete(K // 10 * 0.4 + K % 10 * 0.001, range(500, 510)))
    assert (rate, gaps.tolist()) == (25, [500])


def test_bursts_that_were_sampled_so_keep_their_gaps():
    rate, gaps, _ = find_timing(K // 100 * 60 + K % 100 * 0.01)
    assert (rate, len(gaps)) == (100, 9)
