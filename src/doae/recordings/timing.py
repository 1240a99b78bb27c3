"""What a recording's times say of its rate, its gaps and its lost frames."""

from typing import NamedTuple

import numpy as np

# A pause longer than this many usual steps is a boundary.
GAP_STEPS = 4.5
SAMPLE = 2**16


class Pace(NamedTuple):
    rate: float | None
    gaps: np.ndarray
    """The frames that follow a gap."""
    notes: list[str]


def find_timing(seconds: np.ndarray) -> Pace:
    """
    >>> find_timing(np.array([0, 0.5, 1, 9, 9.5, 10.5]))
    Pace(rate=2.0, gaps=array([3]), notes=['1 lost frames leave short gaps, which are bridged'])
    """
    steps = np.diff(seconds)
    if not steps.any():
        return Pace(None, np.array([], dtype=int), [])
    gaps = steps > GAP_STEPS * usual_step(steps)
    steps, notes = steps[~gaps], []
    if not steps.all():
        notes.append("stamps repeat, so frames are taken to be evenly spaced between them")
    elif (lost := _lost_frames(steps)).any():
        notes.append(f"{lost.sum():.0f} lost frames leave short gaps, which are bridged")
        steps = steps[lost == 0]
    return Pace(float(f"{1 / steps.mean():.6g}"), np.flatnonzero(gaps) + 1, notes)


def usual_step(steps: np.ndarray) -> float:
    """Stamps often come in bursts, so it is taken from among the longer ones."""
    return _quantile(steps[steps > 0], 0.6)


def _lost_frames(steps: np.ndarray) -> np.ndarray:
    """How many each step lacks, if any does. Losses leave whole multiples of the true step."""
    shortest = _quantile(steps, 0.05)
    single = steps < 1.5 * shortest
    if single.all():
        return np.zeros(0)
    counts = steps / steps[single].mean()
    whole = np.mean(np.abs(counts - np.round(counts)) < 0.15) > 0.98
    # Stamps rounded to milliseconds look the same at high rates, but there most steps vary.
    rounded = shortest < 0.0025 and single.mean() < 0.95
    return np.round(counts).clip(1) - 1 if whole and not rounded else np.zeros(0)


def _quantile(steps: np.ndarray, share: float) -> float:
    sample = np.random.default_rng(0).choice(steps, SAMPLE) if len(steps) > SAMPLE else steps
    rank = int(share * (len(sample) - 1))
    return float(np.partition(sample, rank)[rank])
