"""Judging a stream's rate from its first frames."""

from typing import NamedTuple

import numpy as np

from doae.recordings.intake import MAX_UPSAMPLING, Intake
from doae.recordings.resample import RATE_TOLERANCE
from doae.recordings.timing import GAP_STEPS, find_timing, usual_step

# Too low a rate is refused only after this many frames, since the first steps may be gaps.
FEWEST_FRAMES = 8
# A rate is never surer than this share, because it is rounded to six figures.
LEAST_UNCERTAINTY = 1e-5


class LiveTiming(NamedTuple):
    rate: float | None
    longest_step: float = np.inf
    """In seconds. A longer one is a gap."""


def judge_timing(
    source: str, times: np.ndarray, expected: float | None, intake: Intake
) -> LiveTiming:
    """The `expected` rate, or else a whole number, is preferred wherever the times allow it.

    That keeps the judgement steady as frames arrive, and each change of it costs a restart.
    """
    rate, gaps, _ = find_timing(times)
    if not rate:
        return LiveTiming(expected)
    if len(times) >= FEWEST_FRAMES:
        intake.check_rate(source, rate)
    steps = np.diff(times)
    unbroken = np.delete(steps, gaps - 1)
    uncertainty = max(np.ptp(unbroken) / unbroken.sum(), LEAST_UNCERTAINTY)
    is_too_low = MAX_UPSAMPLING * rate < (intake.rate or 0)
    is_as_expected = expected and abs(rate / expected - 1) <= max(uncertainty, RATE_TOLERANCE)
    if is_too_low or is_as_expected:
        rate = expected
    elif abs(round(rate) / rate - 1) <= uncertainty:
        rate = round(rate)
    rounded_step = float(f"{usual_step(steps):.3g}")  # So that jitter does not change it.
    return LiveTiming(rate, GAP_STEPS * rounded_step)
