"""The model orders η: how many frames of each signal a layer sees."""

from typing import NamedTuple

import numpy as np


class Wiring(NamedTuple):
    """A layer's visible units, padded to a fixed number so that a new η compiles nothing."""

    signals: np.ndarray
    lags: np.ndarray
    active: np.ndarray
    """False for the units that are padding."""


def wire(eta: np.ndarray, budget: int) -> Wiring:
    """The paper's equation 4: signal s at lags 0 to η_s - 1.

    >>> wiring = wire(np.array([2, 1]), budget=4)
    >>> wiring.signals, wiring.lags, wiring.active
    (array([0, 0, 1, 0]), array([0, 1, 0, 0]), array([ True,  True,  True, False]))
    """
    signals = np.repeat(np.arange(len(eta)), eta)
    lags = np.arange(len(signals)) - _first_units(eta)[signals]
    padding = (0, budget - len(signals))
    active = np.arange(budget) < len(signals)
    return Wiring(np.pad(signals, padding), np.pad(lags, padding), active)


def sum_by_signal(values: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """Each signal's sum of `values`, which has one for each active unit."""
    return np.add.reduceat(values, _first_units(eta))


def eta_step(eta: np.ndarray, alpha: np.ndarray, budget: int) -> np.ndarray:
    """Signals whose sum of α is above the mean gain a frame, and the others lose one.

    No signal drops below one frame. Where the gains would pass `budget`, the highest sums win.

    >>> eta_step(np.array([2, 2, 1]), np.array([1, 1, 0.2, 0.2, 0.1]), budget=5)
    array([3, 1, 1])
    """
    sums = sum_by_signal(alpha, eta)
    above = sums > sums.mean()
    result = np.where(above, eta, np.maximum(eta - 1, 1))
    n_gains = min(above.sum(), budget - result.sum())
    highest_first = np.argsort(-sums, kind="stable")
    result[highest_first[:n_gains]] += 1
    return result


def matching_units(old: Wiring, new: Wiring) -> np.ndarray:
    """For each unit of `new`, the unit of `old` with the same signal and lag, or -1.

    >>> matching_units(wire(np.array([2, 1]), 4), wire(np.array([1, 2]), 4))
    array([ 0,  2, -1, -1])
    """
    old_units = {(old.signals[unit], old.lags[unit]): unit for unit in np.flatnonzero(old.active)}
    matches = [old_units.get(pair, -1) for pair in zip(new.signals, new.lags, strict=True)]
    return np.where(new.active, np.array(matches), -1)


def _first_units(eta: np.ndarray) -> np.ndarray:
    """The position of each signal's unit at lag 0."""
    return np.cumsum(eta) - eta
