"""Judging a stream's rate from its first frames, and following it afterwards."""

from typing import NamedTuple

import numpy as np

from doae.recordings.intake import MAX_UPSAMPLING, Intake
from doae.recordings.resample import RATE_TOLERANCE
from doae.recordings.timing import (
    FEWEST_PACKETS,
    GAP_STEPS,
    find_timing,
    is_in_packets,
    packet_times,
    rate_of,
    usual_step,
)

# The rate is judged from this many frames: the first ones, and later the latest.
JUDGED_FRAMES = 256
# Frames in packets take more. These hold four whole seconds at 1 kHz.
JUDGED_PACKET_FRAMES = 4096
# It is judged again after this many, so no more are misread when it changes.
REVIEW_FRAMES = 32
# Too low a rate is refused only after this many frames, since the first steps may be gaps.
FEWEST_FRAMES = 8
# A rate is never surer than this share, because it is rounded to six figures.
LEAST_UNCERTAINTY = 1e-5


class LiveTiming(NamedTuple):
    rate: float | None
    """Of the frames that arrive. Lost ones lower it, so that the rest are resampled."""
    longest_step: float = np.inf
    """In seconds. A longer one is a gap."""
    in_packets: bool = False
    """Whether frames are evenly spaced, whatever their stamps say."""


def judge_opening(
    source: str, times: np.ndarray, expected: float | None, intake: Intake
) -> LiveTiming:
    timing = _judge(times, expected)
    if not _is_too_low(timing, intake):
        return timing
    if len(times) >= FEWEST_FRAMES:
        intake.check_rate(source, timing.rate)
    return timing._replace(rate=expected)


class RateTracker:
    """Finds where the timing changes, at the same frames however they are fed."""

    def __init__(self, intake: Intake, opening: np.ndarray) -> None:
        self._intake = intake
        self._recent = opening
        self._n_frames = 0

    def changes(self, times: np.ndarray, timing: LiveTiming) -> dict[int, LiveTiming]:
        """The new timings among the next `times`, by the first frame of each."""
        known = np.concatenate([self._recent, times])
        changes = {}
        for at in range(-self._n_frames % REVIEW_FRAMES, len(times), REVIEW_FRAMES):
            count = JUDGED_PACKET_FRAMES if timing.in_packets else JUDGED_FRAMES
            latest = known[: len(self._recent) + at][-count:]
            expected_steps = (latest[-1] - latest[0]) * (timing.rate or 0)
            if abs(expected_steps / (len(latest) - 1) - 1) <= RATE_TOLERANCE:
                continue
            judged = _judge(latest, timing.rate)
            # A device that idles may send a frame now and then. Each of those is a segment.
            if judged != timing and not _is_too_low(judged, self._intake):
                timing = judged
                changes[at] = timing
        self._recent = known[-JUDGED_PACKET_FRAMES:].copy()
        self._n_frames += len(times)
        return changes


def _judge(times: np.ndarray, expected: float | None) -> LiveTiming:
    """The `expected` rate, or else a whole number, is preferred wherever the times allow it.

    That keeps the judgement steady as frames arrive, and in the opening a change costs a restart.
    """
    steps = np.diff(packet_times(times))
    in_packets = is_in_packets(steps)
    rate, gaps, _ = find_timing(times)
    if not rate or (in_packets and np.count_nonzero(steps) < FEWEST_PACKETS):
        return LiveTiming(expected, in_packets=in_packets)
    unbroken = np.delete(steps, gaps - 1)
    if in_packets:
        uncertainty = 1 / len(unbroken)
    else:
        rate = rate_of(unbroken.mean())
        uncertainty = max(np.ptp(unbroken) / unbroken.sum(), LEAST_UNCERTAINTY)
    if expected and abs(rate / expected - 1) <= max(uncertainty, RATE_TOLERANCE):
        rate = expected
    elif round(rate) and abs(round(rate) / rate - 1) <= uncertainty:
        rate = round(rate)
    rounded_step = float(f"{usual_step(steps):.3g}")  # So that jitter does not change it.
    return LiveTiming(rate, GAP_STEPS * rounded_step, in_packets)


def _is_too_low(timing: LiveTiming, intake: Intake) -> bool:
    return bool(timing.rate and MAX_UPSAMPLING * timing.rate < (intake.rate or 0))
