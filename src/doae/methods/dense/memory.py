"""The model orders η: how many frames of each signal a layer sees."""

from typing import NamedTuple

import numpy as np


class Wiring(NamedTuple):
    """A layer's visible units, padded to a fixed number so that a new η compiles nothing."""

    signals: np.ndarray
    lags: np.ndarray
    active: np.ndarray


def wire(eta: np.ndarray, budget: int) -> Wiring:
    """The paper's equation 4: signal s at lags 0 to η_s - 1.

    >>> wiring = wire(np.array([2, 1]), budget=4)
    >>> wiring.signals, wiring.lags, wiring.active
    (array([0, 0, 1, 0]), array([0, 1, 0, 0]), array([ True,  True,  True, False]))
    """
    signals = np.repeat(np.arange(len(eta)), eta)
    lags = np.arange(len(signals)) - (np.cumsum(eta) - eta)[signals]
    padding = (0, budget - len(signals))
    return Wiring(np.pad(signals, padding), np.pad(lags, padding), np.arange(budget) < len(signals))


def eta_step(eta: np.ndarray, alpha: np.ndarray, budget: int) -> np.ndarray:
    """Signals whose sum of α is above the mean gain a frame, and the others lose one.

    No signal drops below one frame. Where the gains would pass `budget`, the highest sums win.

    >>> eta_step(np.array([2, 2, 1]), np.array([1, 1, 0.2, 0.2, 0.1]), budget=5)
    array([3, 1, 1])
    """
    sums = np.add.reduceat(alpha, np.cumsum(eta) - eta)
    above = sums > sums.mean()
    result = np.where(above, eta, np.maximum(eta - 1, 1))
    result[np.argsort(-sums, kind="stable")[: min(above.sum(), budget - result.sum())]] += 1
    return result


def matching_units(old: Wiring, new: Wiring) -> np.ndarray:
    """For each unit of `new`, the unit of `old` with the same signal and lag, or -1."""
    places = {(s, lag): unit for unit, (s, lag, on) in enumerate(zip(*old, strict=True)) if on}
    return np.array(
        [places.get((s, lag), -1) if on else -1 for s, lag, on in zip(*new, strict=True)]
    )
