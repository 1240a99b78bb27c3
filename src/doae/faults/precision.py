"""How finely a signal is recorded, in training and afterwards. Rounding is no fault.

A value that was rounded to a step q is off by up to q / 2, which is noise of variance q² / 12.
"""

import numpy as np

from doae.recordings.resample import is_switch

# The numbers below are part of the model file format: changing one changes what old models score.
# A signal counts as rounded to a step if its last this many frames show it. A sensor that sticks
# at a round number therefore raises its alarm before it can pass for a rounded one.
EVIDENCE_FRAMES = 60
# One value in this many may be off the step, since a lost frame is interpolated.
STRAY_ONE_IN = 5
# A value is on a step if it is within this share of itself: a few times float32's own error.
TOLERANCE = 1e-6

# The steps that values are rounded to. Each is a multiple of the one before.
ROUND_STEPS = np.outer(10.0 ** np.arange(-12, 13), [1, 5]).ravel()
# No step is above this many deviations, since the signal would then hardly ever move,
COARSEST_DEVIATIONS = 3
# except that a steady one may lack decimals worth this share of its value, as 14.6 does of 14.62.
COARSEST_SHARE = 0.05
# New data may lose any of these decimals, so long as the signal does not become 0.
DECIMAL_STEPS = 10.0 ** np.arange(-12, 1)
# A step below this many deviations adds less noise than the detector allows in any case.
FINEST_DEVIATIONS = 0.03
# A constant shows no step. Its own is at most this share of it, so that 50 differs from 51.
CONSTANT_SHARE = 0.01
# The least gap between a signal's values is its step if the signal changes this often.
FEWEST_CHANGES = 10
# A step that this share of the training values lie on is no news. Half may do so by chance.
FAMILIAR_SHARE = 0.6
# Steps are judged on about this many training frames.
JUDGED_FRAMES = 2**12


def rounding_variance(steps: np.ndarray) -> np.ndarray:
    return steps**2 / 12


def is_on_step(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """
    >>> is_on_step(np.array([14.6, 14.62, np.nan]), np.array(0.1))
    array([ True, False, False])
    """
    return abs(values - np.rint(values / steps) * steps) <= TOLERANCE * abs(values)


def rounded_to(values: np.ndarray, candidates: np.ndarray) -> np.ndarray | None:
    """(frames, signals): the coarsest of `candidates` that the recent values lie on, or else 0.

    `candidates` is (steps, signals), the finest first. None if no signal is ever rounded.
    """
    found = None
    signals = np.flatnonzero(~np.isnan(candidates[0]))
    for steps in candidates:
        own = values.T[signals].astype(np.float64)
        # Zero lies on every step, and is what a dead sensor gives, so it is no evidence.
        is_evidence = abs(own) > 0
        is_on = is_evidence & is_on_step(own, steps[signals, None])
        is_off = is_evidence & ~is_on
        is_rounded = _recent_sums(is_on - (STRAY_ONE_IN - 1) * is_off.astype(np.int8)) > 0
        if not is_rounded.any():
            break
        if found is None:
            found = np.zeros(values.T.shape)
        found[signals] = np.where(is_rounded, steps[signals, None], found[signals])
        signals = signals[is_rounded.any(axis=1)]  # What is off one step is off the coarser ones.
    return None if found is None else found.T


def _recent_sums(series: np.ndarray) -> np.ndarray:
    sums = np.cumsum(series, axis=1, dtype=np.int32)
    sums[:, EVIDENCE_FRAMES:] -= sums[:, :-EVIDENCE_FRAMES].copy()
    return sums


def find_steps(
    values: np.ndarray, mean: np.ndarray, deviation: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each signal's step in training, or 0; and the candidates that `rounded_to` takes."""
    own_steps = []
    coarser = []
    for column, centre, spread in zip(values.T, abs(mean), deviation, strict=True):
        coarsest = max(COARSEST_DEVIATIONS * spread, min(COARSEST_SHARE * centre, 1))
        last_decimal = DECIMAL_STEPS[centre > DECIMAL_STEPS / 2].max(initial=0)
        steps = ROUND_STEPS[FINEST_DEVIATIONS * spread <= ROUND_STEPS]
        steps = steps[steps <= max(coarsest, last_decimal)]
        seen = column[~np.isnan(column)]
        if is_switch(seen):  # On and off are not rounded. One that never moved has no step.
            own_steps.append(float(0 < seen.sum() < len(seen)))
            coarser.append(steps[:0])
            continue
        sample = seen[:: 1 + len(seen) // JUDGED_FRAMES]
        shares = is_on_step(sample, steps[:, None]).mean(axis=1)
        step = steps[(shares == 1) & (steps <= coarsest)].max(initial=0)
        n_changes = np.count_nonzero(np.diff(seen))
        if n_changes == 0:
            step = min(step, CONSTANT_SHARE * centre)
        elif n_changes >= FEWEST_CHANGES:  # A converter's step is seldom a round number.
            step = max(step, np.diff(np.unique(seen)).min())
        own_steps.append(step)
        coarser.append(steps[(shares < FAMILIAR_SHARE) & (steps > step)])
    candidates = np.full((max(1, *map(len, coarser)), len(coarser)), np.nan)
    for signal, steps in enumerate(coarser):
        candidates[: len(steps), signal] = steps
    return np.array(own_steps), candidates
