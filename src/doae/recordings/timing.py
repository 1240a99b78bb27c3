"""What a recording's times say of its rate, its gaps and its lost frames."""

from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError

# A pause longer than this many usual steps is a boundary, so three lost frames are bridged.
# It lies between two whole numbers, so that jitter does not decide.
GAP_STEPS = 4.5
# Stamps often come in bursts, so the usual step is taken from a little above the median.
USUAL_QUANTILE = 0.6
# A step between frames with none lost: among the shortest, but not a freak.
SHORT_QUANTILE = 0.05
# Lost frames leave steps of whole multiples. This share must be within this much of one.
WHOLE_SHARE = 0.98
WHOLE_TOLERANCE = 0.15
# In seconds. Stamps rounded to milliseconds make steps of 1 and 2 ms, which look like losses.
# They are told apart by how many steps are single: with losses, nearly all.
ROUNDED_STEP = 0.0025
SINGLE_SHARE = 0.95
# Quantiles are taken from this many steps, which bounds their cost.
SAMPLED_STEPS = 2**16
# Times that differ by less than this, in seconds, are the same time but for rounding.
SAME_TIME = 1e-6


class Timing(NamedTuple):
    rate: float | None
    gaps: np.ndarray
    """The frames that follow a gap."""
    notes: list[str]


def check_given_rate(rate: float | None) -> None:
    if rate is not None and not 0 < rate < np.inf:
        raise DoaeError(f"The rate is {rate}. Give the frames a second as a positive number.")


def find_timing(seconds: np.ndarray) -> Timing:
    """
    >>> find_timing(np.array([0, 0.5, 1, 9, 9.5, 10.5]))
    Timing(rate=2.0, gaps=array([3]), notes=['1 lost frames leave short gaps, which are bridged'])
    """
    steps = np.diff(seconds)
    if not steps.any():
        return Timing(None, np.array([], dtype=int), [])
    is_gap = steps > GAP_STEPS * usual_step(steps)
    steps = steps[~is_gap]
    notes = []
    if not steps.all():
        notes.append("stamps repeat, so frames are taken to be evenly spaced between them")
    elif (lost := _lost_frames(steps)).any():
        notes.append(f"{lost.sum():.0f} lost frames leave short gaps, which are bridged")
        steps = steps[lost == 0]
    return Timing(rate_of(steps.mean()), np.flatnonzero(is_gap) + 1, notes)


def rate_of(period: float) -> float:
    """To six figures, so that a period of 0.02 s gives 50 Hz and not 49.999999."""
    return float(f"{1 / period:.6g}")


def usual_step(steps: np.ndarray) -> float:
    return _quantile(steps[steps > 0], USUAL_QUANTILE)


def _lost_frames(steps: np.ndarray) -> np.ndarray:
    """How many frames each step lacks; empty if the steps do not look like losses."""
    shortest = _quantile(steps, SHORT_QUANTILE)
    is_single = steps < 1.5 * shortest  # Nearer to one step than to two.
    if is_single.all():
        return np.zeros(0)
    multiples = steps / steps[is_single].mean()
    is_whole = np.abs(multiples - np.round(multiples)) < WHOLE_TOLERANCE
    is_rounding = shortest < ROUNDED_STEP and is_single.mean() < SINGLE_SHARE
    if is_whole.mean() <= WHOLE_SHARE or is_rounding:
        return np.zeros(0)
    return np.round(multiples).clip(1) - 1


def _quantile(steps: np.ndarray, share: float) -> float:
    if len(steps) > SAMPLED_STEPS:
        steps = np.random.default_rng(0).choice(steps, SAMPLED_STEPS)
    rank = int(share * (len(steps) - 1))
    return float(np.partition(steps, rank)[rank])
