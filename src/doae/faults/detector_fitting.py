"""Fitting the anomaly detector: a robust Gaussian, each signal's α, and the thresholds.

Features are (3 × signals, frames), as `signal_features` gives them. The defaults were chosen on
half of SKAB's runs and on planted faults.
`benchmarks/plant.py --validate` shows what a change does.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import chdtri

from doae.faults.conditional import leave_one_out_residuals
from doae.faults.detector import FALSE_ALARM_RATES, N_FEATURES, POOL_FRAMES, AnomalyDetector
from doae.faults.precision import rounding_variance

# α and the thresholds come from this many blocks of time, each scored by a model of the others.
FOLDS = 5
# Added to each feature's variance, in squared deviations, so that a constant can be inverted.
LEAST_VARIANCE = 1e-4
# Variances are raised by this × features / frames of themselves,
SHRINKAGE = 0.3
# and by at least this share.
LEAST_SHRINKAGE = 0.002

# Faults in the training data are taken to be rarer than this share of its frames.
SUSPECT_SHARE = 0.05
# How often the Gaussian is fitted again without the suspect frames.
TRIMMING_ROUNDS = 2
# Those fits take about this many frames, to save time.
TRIMMING_FRAMES = 2**14
# A frame is left out for good if its score is this many times the highest unsuspected one.
GROSS_RATIO = 5
# So is one in which a signal passes its own limit, and makes this share of what is odd.
LONE_SHARE = 0.55
# The limit is the ninth decile of its scores, times the square of their rise from the median.
# These are the median, decile and limit of a Gaussian signal. No signal's count as lower.
GAUSSIAN_QUANTILES = (1.54, 2.5)
LEAST_LIMIT = 6.5
# A signal whose limit is above this comes in bursts, among which a mild fault cannot be told.
STEADY_LIMIT = 10
# The signal's value itself must also be off by this many deviations.
ODD_VALUE = 3
# The median and decile are estimated from about this many frames.
QUANTILE_FRAMES = 2**13
# Fewer frames than this hold too few independent ones to tell faults from the rest.
FEWEST_TRIMMED_FRAMES = 300
# With fewer than this, a mild fault cannot be told from the first sight of something normal.
FEWEST_LONE_FRAMES = 1000

# A signal's tail is this quantile of its held-out scores.
TAIL_QUANTILE = 0.995
# α falls below 1 for a signal whose tail is more than this many times the median signal's,
TAIL_RATIO = 2
# which counts as at least this. That of a Gaussian is about 3.6.
LEAST_USUAL_TAIL = 3

# A signal that takes the share s of the training time to change has (DRIFT_GAIN s)⁴ times its
# variance added. So the allowance sets in steeply, at a little over 1% of that time.
DRIFT_GAIN = 85
# The allowance stops here, at a hundred deviations.
MAX_DRIFT_RATIO = 1e4
# A signal gets none if the others explain this share of its level's variance.
EXPLAINED_SHARE = 0.9
# The ridge penalty of that regression, for each frame. It keeps constant signals invertible.
DRIFT_RIDGE = 1e-3

# Quantiles are trusted while this many frames lie above them: a dozen independent windows.
TAIL_FRAMES = 150


def fit_detector(features: np.ndarray, steps: np.ndarray, is_switch: np.ndarray) -> AnomalyDetector:
    """`steps` are the least by which each signal moves, in deviations."""
    floor = _least_variances(features, steps, is_switch)
    features = features[:, _inliers(features, floor)]
    blocks = [block for block in np.array_split(features, FOLDS, axis=1) if block.size]
    drift = _drift_variance(blocks)
    moments = np.array([_moments(block) for block in blocks])
    total = moments.sum(axis=0)
    held_out = []
    for block, own in zip(blocks, moments, strict=True):
        others = total - own if len(blocks) > 1 else total
        held_out.append(_gaussian(others, floor, drift).scores(block))
    scores = np.vstack(held_out)
    alpha = _alpha(scores)
    thresholds = _thresholds((scores * alpha).max(axis=1))
    return replace(_gaussian(total, floor, drift), alpha=alpha, thresholds=thresholds)


def _least_variances(features: np.ndarray, steps: np.ndarray, is_switch: np.ndarray) -> np.ndarray:
    """What each feature is allowed beyond what training shows, so that one step is no fault."""
    # Both a value and what it is compared with are rounded.
    rounding = 2 * rounding_variance(steps)
    # A signal that moves by more than its rounding has shown what that does to its energy.
    is_still = np.expm1(features[-len(steps) :].mean(axis=1)) < np.sqrt(rounding)
    of_rounded = [rounding, rounding, rounding * is_still]
    # A switch's value is exact. One change moves its level and its energy by two deviations.
    of_switch = [0 * steps, (steps / 2) ** 2, (np.log1p(steps / POOL_FRAMES) / 2) ** 2]
    return LEAST_VARIANCE + np.where(is_switch, of_switch, of_rounded).ravel()


def _inliers(features: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Fit without the oddest frames, and let back in all that do not look like faults."""
    everything = np.ones(features.shape[1], dtype=bool)
    if len(everything) < FEWEST_TRIMMED_FRAMES:
        return everything
    sample = features[:, :: 1 + len(everything) // TRIMMING_FRAMES].copy()
    total = _moments(sample)
    gaussian = _gaussian(total, floor, 0.0)
    for _ in range(TRIMMING_ROUNDS):
        highest = gaussian.scores(sample).max(axis=1)
        is_suspect = highest > np.quantile(highest, 1 - SUSPECT_SHARE)
        gaussian = _gaussian(total - _moments(sample[:, is_suspect]), floor, 0.0)
    scores = gaussian.scores(features)
    highest = scores.max(axis=1)
    is_fault = highest > GROSS_RATIO * np.quantile(highest, 1 - SUSPECT_SHARE)
    if len(is_fault) >= FEWEST_LONE_FRAMES:
        is_fault |= _is_lone_fault(gaussian, features, scores)
    is_outlier = maximum_filter1d(is_fault, POOL_FRAMES)  # A fault spoils its neighbours' means.
    if is_outlier.mean() >= 0.5:  # What most frames are near is no fault.
        return everything
    return ~is_outlier


def _is_lone_fault(
    gaussian: AnomalyDetector, features: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """The frames in which one steady signal is far off, and the others are much as usual.

    A rare normal event, such as a heartbeat or a step, moves many signals or comes in one that
    is always unsteady. To leave those out would turn each into a false alarm.
    """
    sample = scores[:: 1 + len(scores) // QUANTILE_FRAMES]
    median, decile = np.maximum(np.quantile(sample, [0.5, 0.9], axis=0).T, GAUSSIAN_QUANTILES).T
    limits = np.maximum(decile * (decile / median) ** 2, LEAST_LIMIT)
    limits[limits > STEADY_LIMIT] = np.inf
    highest = scores.max(axis=1)
    offsets = features - gaussian.mean[:, None]
    gradient = gaussian.precision.astype(np.float32) @ offsets
    # A frame's squared distance is one signal's squared score, plus that of the others without it.
    distances = np.einsum("sf,sf->f", offsets, gradient)
    is_alone = highest**2 > LONE_SHARE * (distances - np.median(distances))
    oddest = scores.argmax(axis=1)
    is_fault = is_alone & (highest > limits[oddest])
    # A valve that opens has an odd level and energy for a moment, but an ordinary value.
    frames = np.flatnonzero(is_fault)
    signals = oddest[frames]
    residuals = leave_one_out_residuals(gaussian.precision, gradient[:, frames], gaussian.groups)
    value_errors = residuals[signals, 0, np.arange(len(frames))] / gaussian.roots[signals, 0, 0]
    is_fault[frames] = abs(value_errors) > ODD_VALUE
    return is_fault


def _with_ones(columns: np.ndarray) -> np.ndarray:
    return np.vstack([columns, np.ones((1, columns.shape[1]))])


def _moments(columns: np.ndarray) -> np.ndarray:
    """Sums of products, with a last row and column for the sums and the count."""
    extended = _with_ones(columns)
    return extended @ extended.T


def _gaussian(moments: np.ndarray, floor: np.ndarray, drift: np.ndarray | float) -> AnomalyDetector:
    """A detector with α = 1 and no thresholds. `drift` is each signal's extra variance."""
    count = moments[-1, -1]
    width = len(moments) // N_FEATURES
    mean = moments[-1, :-1] / count
    covariance = moments[:-1, :-1] / count - np.outer(mean, mean)
    shrinkage = np.clip(SHRINKAGE * len(mean) / count, LEAST_SHRINKAGE, 1)
    covariance += np.diag(shrinkage * np.diag(covariance) + floor)
    moved = [1, 1, 0]  # Drift moves a signal's value and level alike, but not its energy.
    covariance += np.kron(np.outer(moved, moved), drift * np.eye(width))
    return AnomalyDetector(
        mean=mean.astype(np.float32),
        precision=np.linalg.inv(covariance),
        alpha=np.ones(width, np.float32),
        thresholds=np.empty(0),
        pool=POOL_FRAMES,
    )


def _alpha(scores: np.ndarray) -> np.ndarray:
    """The weights that bring unusually long tails of held-out scores back among the others."""
    tails = np.maximum(np.quantile(scores, TAIL_QUANTILE, axis=0), 1)
    allowed = TAIL_RATIO * max(np.median(tails), LEAST_USUAL_TAIL)
    return np.minimum(allowed / tails, 1).astype(np.float32)


def _drift_variance(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """The variance to allow each signal beyond what training showed.

    One that took much of the training time to change has not shown its range, unless the other
    signals account for it. Time to change is judged by its steps, and by its blocks' means.
    """
    width = len(blocks[0]) // N_FEATURES
    if len(blocks) < FOLDS:
        return np.zeros(width)
    value_blocks = [block[:width].astype(float) for block in blocks]
    level_blocks = [block[width : 2 * width].astype(float) for block in blocks]
    values = np.hstack(value_blocks)
    variance = values.var(axis=1) + LEAST_VARIANCE
    # For an autoregression of order 1, this is the correlation time (1 + ρ) / (1 - ρ), in frames.
    mean_squared_step = np.mean(np.diff(values) ** 2, axis=1) + LEAST_VARIANCE
    correlation_frames = 4 * variance / mean_squared_step - 1
    between_blocks = np.var([block.mean(axis=1) for block in value_blocks], axis=0) / variance
    share = np.minimum(correlation_frames / values.shape[1], between_blocks / (FOLDS - 2))
    allowance = variance * np.minimum((DRIFT_GAIN * share) ** 4, MAX_DRIFT_RATIO)
    return np.where(_is_explained(level_blocks), 0, allowance)


def _is_explained(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """For each signal, whether a regression on the others predicts it in held-out blocks."""
    width = len(blocks[0])
    groups = np.arange(width)[:, None]
    moments = np.array([_moments(block) for block in blocks])
    errors = np.zeros(width)
    for block, own in zip(blocks, moments, strict=True):
        others = moments.sum(axis=0) - own
        count = others[-1, -1]
        precision = np.linalg.inv(others + DRIFT_RIDGE * count * np.eye(len(others)))
        residuals = leave_one_out_residuals(precision, precision @ _with_ones(block), groups)
        errors += np.sum(residuals**2, axis=(1, 2))
    whole = np.hstack(blocks)
    return errors < (1 - EXPLAINED_SHARE) * whole.shape[1] * whole.var(axis=1)


def _thresholds(scores: np.ndarray) -> np.ndarray:
    """The quantiles of held-out scores, for each of `FALSE_ALARM_RATES`.

    Past what so few independent frames can show, the tail is taken to be exponential.
    """
    quantiles = np.quantile(scores, 1 - FALSE_ALARM_RATES)
    known_rate = min(TAIL_FRAMES / len(scores), 0.5)
    start = np.quantile(scores, 1 - known_rate)
    mean_excess = np.mean(scores[scores >= start] - start)
    tail = start + mean_excess * np.log(known_rate / FALSE_ALARM_RATES)
    thresholds = np.where(known_rate > FALSE_ALARM_RATES, np.maximum(tail, quantiles), quantiles)
    # Training may show less noise than is allowed for. A Gaussian's own scores are no fault.
    return np.maximum(thresholds, np.sqrt(chdtri(N_FEATURES, FALSE_ALARM_RATES)))
