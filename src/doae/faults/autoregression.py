"""Filling short gaps with their likeliest values under a vector autoregression (VAR).

A window is written as its first frame and then its steps. With a Gaussian over such windows, the
last step given the rest is a VAR, whose innovation is

    e_t = (P_ll)⁻¹ P_l w_t,  with precision P_ll,

where w_t is the window that ends at t, and P_l the last step's rows of the Gaussian's precision.
Missing values are moved to where Σ_t e_tᵀ P_ll e_t is least: a banded linear system.
"""

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.faults.regimes import Regimes, windows
from doae.recordings.chunks import chunks

# The training data counts for this many of a chunk's own windows.
PRIOR_WINDOWS = 100
# The candidates for shrinking correlations towards zero. The last is linear interpolation.
SHRINKAGES = (0.003, 0.03, 0.2, 1.0)
# With fewer windows than this they cannot be compared, and the usual one is taken.
FEWEST_WINDOWS = 40
USUAL_SHRINKAGE = 0.03
# A signal is interpolated unless the VAR lowers its held-out error by this share.
LEAST_GAIN = 0.03
# Added to variances of steps, so that a signal that stands still divides nothing by zero.
STEP_FLOOR = 1e-10
# The diagonal is raised by this share, so that rounding leaves the system positive definite.
JITTER = 1e-10
# A gap at either end is given this many mirrored frames beyond it: as many as the longest gap.
MIRROR_FRAMES = 300
# A small VAR has windows of about this many values.
SMALL_WINDOW_VALUES = 90
# It serves this many frames, since dynamics change with the activity, and sees a few more.
PART_FRAMES = 1500
PART_MARGIN = 30
# The shrinkage that small VARs share is chosen on about this many windows.
SHRINKAGE_WINDOWS = 1500
# A turn is this many of them, so that few overlap those of the other half.
TURN_WINDOWS = 40
# The banded system is solved in parts of about this many numbers, which bounds memory.
MAX_BAND_VALUES = 2**24


def complete_windows(missing: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the windows with nothing missing, and those of all that fit."""
    centres = np.arange(length // 2, len(missing) - length // 2)
    # Several times as quick as `missing.any(axis=1)`, since few values are missing.
    is_incomplete = np.zeros(len(missing), dtype=bool)
    is_incomplete[np.flatnonzero(missing) // missing.shape[1]] = True
    has_gap = scipy.ndimage.maximum_filter1d(is_incomplete, length)[centres]
    return centres[~has_gap], centres


def fill_by_var(regimes: Regimes, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Improve on the `rough` filling, by a VAR of these frames with the regimes as its prior."""
    prior = _of_steps(regimes.covariance(regimes.weights(rough)), rough.shape[1])
    return _filled(prior, rough, missing)


def fill_by_small_vars(regimes: Regimes, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The same for brief gaps in many frames, at a fraction of the cost.

    Windows are shorter, and the shrinkage is chosen once for all the parts.
    """
    width = rough.shape[1]
    half = int(np.clip((SMALL_WINDOW_VALUES // width - 1) // 2, 1, regimes.length // 2))
    length = 2 * half + 1
    prior = _of_steps(regimes.overall[: length * width, : length * width].astype(float), width)
    centres = _rounds(missing, length)[-1]
    centres = centres[:: 1 + len(centres) // SHRINKAGE_WINDOWS]
    # The halves that test each other take turns, so that both see every activity.
    centres = centres[np.argsort(np.arange(len(centres)) // TURN_WINDOWS % 2, kind="stable")]
    kept = _choose_kept(_steps(rough - rough.mean(axis=0), length, centres), prior, width)
    filled = rough.copy()
    for part in chunks(len(rough), PART_FRAMES, PART_MARGIN, PART_MARGIN):
        if missing[part.own].any():
            own = _filled(prior, rough[part.seen], missing[part.seen], kept)
            filled[part.own] = own[part.inner]
    return filled


def _filled(
    prior: np.ndarray, rough: np.ndarray, missing: np.ndarray, kept: np.ndarray | None = None
) -> np.ndarray:
    """`prior` is the covariance of a window's steps. `kept` is chosen unless it is given."""
    width = rough.shape[1]
    length = len(prior) // width
    for centres in _rounds(missing, length):
        mean = rough.mean(axis=0)
        centred = rough - mean
        steps = _steps(centred, length, centres)
        own_kept = _choose_kept(steps, prior, width) if kept is None else kept
        last = _last_precision(steps.T @ steps, len(steps), prior, own_kept)
        rough = mean + least_innovations(last, centred, missing)
    return rough


def _rounds(missing: np.ndarray, length: int) -> list[np.ndarray]:
    """For each round of fitting and filling, the centres of the windows to learn from."""
    complete, every = complete_windows(missing, length)
    # Where a third or fewer are complete, the filling so far stands in for the missing values.
    return [complete] if 3 * len(complete) > len(every) else [complete, every, every]


def as_steps(rows: np.ndarray, width: int) -> np.ndarray:
    """Windows as their first frame and then their steps."""
    return np.hstack([rows[:, :width], rows[:, width:] - rows[:, :-width]])


def _steps(rows: np.ndarray, length: int, centres: np.ndarray) -> np.ndarray:
    """`as_steps` of the windows around these centres, with each step computed only once."""
    steps = windows(np.diff(rows, axis=0, prepend=rows[:1]), length, centres)
    steps[:, : rows.shape[1]] = rows[centres - length // 2]
    return steps


def _of_steps(covariance: np.ndarray, width: int) -> np.ndarray:
    return as_steps(as_steps(covariance, width).T, width)


def _choose_kept(steps: np.ndarray, prior: np.ndarray, width: int) -> np.ndarray:
    """The share of its correlations that each signal keeps.

    Shrinking the covariance to its diagonal makes each signal a random walk of its own, which
    is linear interpolation. The two halves of the windows test each other for how far to go.
    """
    if len(steps) < FEWEST_WINDOWS:
        return np.full(width, 1 - USUAL_SHRINKAGE)
    halves = np.array_split(steps, 2)
    grams = [half.T @ half for half in halves]
    errors = np.zeros((len(SHRINKAGES), width))
    for error, shrinkage in zip(errors, SHRINKAGES, strict=True):
        for half, gram, other in zip(halves, grams, halves[::-1], strict=True):
            rows = _last_precision(gram, len(half), prior, np.full(width, 1 - shrinkage))
            error += np.mean((other @ rows.T / np.diag(rows[:, -width:])) ** 2, axis=0)
    over_interpolation = (errors + STEP_FLOOR) / (errors[-1] + STEP_FLOOR)
    is_helped = over_interpolation.min(axis=0) < 1 - LEAST_GAIN
    best = np.log(over_interpolation[:, is_helped]).sum(axis=1).argmin()
    return np.where(is_helped, 1 - SHRINKAGES[best], 0)


def _last_precision(
    gram: np.ndarray, count: int, prior: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """P_l from `count` windows' sums of products. Each signal keeps `kept` of its correlations."""
    width = len(kept)
    covariance = (gram + PRIOR_WINDOWS * prior) / (count + PRIOR_WINDOWS)
    deviations = np.sqrt(np.diag(covariance) + STEP_FLOOR)
    factors = np.tile(np.sqrt(kept), len(deviations) // width) / deviations
    correlation = covariance * factors * factors[:, None]
    np.fill_diagonal(correlation, 1)
    last = np.linalg.solve(correlation, np.eye(len(deviations))[:, -width:]).T
    return last / deviations / deviations[-width:, None]


def least_innovations(last: np.ndarray, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Move the missing values to where the sum of squared innovations is least. `last` is P_l."""
    width = len(last)
    length = last.shape[1] // width
    couplings = _couplings(last)
    before = MIRROR_FRAMES if missing[0].any() else 0
    after = MIRROR_FRAMES if missing[-1].any() else 0
    mirror = ((before, after), (0, 0))
    padded = np.pad(np.pad(rough, mirror, "symmetric"), ((length, length), (0, 0)), "edge")
    frames, signals = np.nonzero(np.pad(missing, mirror, "symmetric"))
    for part, _ in chunks(len(frames), max(MAX_BAND_VALUES // (length * width), 1)):
        _newton_step(padded, frames[part] + length, signals[part], couplings)
    return padded[length + before :][: len(rough)]


def _couplings(last: np.ndarray) -> np.ndarray:
    """The cost's Hessian: [k][a, b] ties signal a to signal b, k frames later. The last is 0."""
    width = len(last)
    length = last.shape[1] // width
    on_frames = last - np.pad(last[:, width:], ((0, 0), (0, width)))  # From steps back to frames.
    hessian = on_frames.T @ np.linalg.solve(last[:, -width:], on_frames)
    hessian = hessian.reshape(length, width, length, width)
    return np.array([np.trace(hessian, lag, 0, 2) for lag in range(length + 1)])


def _newton_step(
    values: np.ndarray, frames: np.ndarray, signals: np.ndarray, couplings: np.ndarray
) -> None:
    """Move `values[frames, signals]`, in place. The cost is quadratic, so one step is exact."""
    length = len(couplings) - 1
    distinct, row = np.unique(frames, return_inverse=True)
    gradient = values[distinct] @ couplings[0]
    for lag in range(1, length):
        from_later = values[distinct + lag] @ couplings[lag].T
        from_earlier = values[distinct - lag] @ couplings[lag]
        gradient += from_later + from_earlier
    # The unknowns are in order of time, and each is tied only to those within a window of it.
    order = np.arange(len(frames))
    bandwidth = (np.searchsorted(frames, frames + length) - order).max()
    later = np.minimum(order + np.arange(bandwidth)[:, None], len(frames) - 1)
    band = couplings[np.minimum(frames[later] - frames, length), signals, signals[later]]
    band[0] *= 1 + JITTER
    values[frames, signals] -= scipy.linalg.solveh_banded(band, gradient[row, signals], lower=True)
