"""Fitting the fault model. All its parts are Gaussian, so they are solved for, not descended to."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from doae.faults.bounds import find_bounds
from doae.faults.detector import AnomalyDetector, signal_features
from doae.faults.detector_fitting import fit_detector
from doae.faults.fault_model import FaultModel
from doae.faults.precision import find_steps
from doae.faults.regimes import Regimes
from doae.faults.regimes_fitting import fit_regimes
from doae.progress import working
from doae.recordings.labels import UNLABELLED
from doae.recordings.pieces import Piece, sample_pieces
from doae.recordings.resample import interpolated, is_switch

# A Gaussian's cost grows as the cube of its signals, so more than this are modelled in groups.
MAX_GROUP = 128
# Which signals go together is judged on about this many frames.
GROUPING_FRAMES = 2**11

# The training sample is bounded, for time and memory,
MAX_VALUES = 2**22
MAX_FRAMES = 2**17
# but a covariance needs frames in proportion to the signals.
MIN_FRAMES_A_SIGNAL = 16
# Larger data is sampled in pieces this long: many windows, so that their ends matter little.
PIECE_FRAMES = 512

# The scale comes from values cut off at these quantiles, so that faults do not set it.
SCALE_QUANTILES = (0.025, 0.975)
QUANTILE_FRAMES = 2**13  # They are estimated from about this many frames.
# A deviation below this share of the mean is float32's rounding.
ROUNDING = 1e-6
# A constant signal's unit is this share of its value, or of this number if the value is smaller.
CONSTANT_UNIT = 1e-3


def fault_sample(pieces: Sequence[Piece], rng: np.random.Generator) -> list[np.ndarray]:
    """The segments to fit a fault model to. They are copies, so the pieces can be let go."""
    width = pieces[0].values.shape[1]
    budget = min(max(MAX_VALUES // width, MIN_FRAMES_A_SIGNAL * min(width, MAX_GROUP)), MAX_FRAMES)
    # Sampling would favour rare classes, but here what is usual must stay usual.
    pieces = [piece._replace(labels=np.full_like(piece.labels, UNLABELLED)) for piece in pieces]
    return [piece.values.copy("K") for piece in sample_pieces(pieces, budget, PIECE_FRAMES, rng)]


def fit_fault_model(segments: Sequence[np.ndarray], rng: np.random.Generator) -> FaultModel:
    """`segments` are (frames, signals) in raw units, with NaN where missing."""
    with working("Learning how the signals go together"):
        values = np.concatenate(segments).astype(np.float64)
        mean, deviation = _robust_scale(values)
        bounds = find_bounds(values)
        scaled = [np.nan_to_num(interpolated((x - mean) / deviation)) for x in segments]
        steps, coarser = find_steps(values, mean, deviation)
        steps = steps / deviation
        switches = np.array([is_switch(column) for column in values.T])
        if len(mean) <= MAX_GROUP:
            parts = _fit_group(scaled, steps, switches, rng)
            return FaultModel(mean, deviation, *parts, bounds, coarser_steps=coarser)
        members = _groups(np.concatenate(scaled))
        first, *others = (
            _fit_group([x[:, own] for x in scaled], steps[own], switches[own], rng)
            for own in members
        )
    return FaultModel(mean, deviation, *first, bounds, tuple(members), tuple(others), coarser)


def _fit_group(
    scaled: Sequence[np.ndarray], steps: np.ndarray, switches: np.ndarray, rng: np.random.Generator
) -> tuple[Regimes, AnomalyDetector]:
    features = np.hstack([signal_features(segment)[0] for segment in scaled])
    return fit_regimes(scaled, rng), fit_detector(features, steps, switches)


def _groups(scaled: np.ndarray) -> list[np.ndarray]:
    """Equal groups of signals, cut from an order in which correlated ones are neighbours."""
    sample = scaled[:: 1 + len(scaled) // GROUPING_FRAMES]
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant goes with nothing.
        correlations = np.nan_to_num(np.corrcoef(sample, rowvar=False))
    order = leaves_list(linkage(squareform(1 - abs(correlations), checks=False), "average"))
    return [np.sort(own) for own in np.array_split(order, ceil(len(order) / MAX_GROUP))]


def _robust_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each signal's mean and deviation without its extremes, unless only those vary."""
    values = np.where(np.isnan(values).all(axis=0), 0, values)
    sample = values[:: 1 + len(values) // QUANTILE_FRAMES]
    low, high = np.nanquantile(sample, SCALE_QUANTILES, axis=0)
    clipped = values.clip(low, high)
    mean = np.nanmean(clipped, axis=0)
    robust = np.nanstd(clipped, axis=0)
    plain = np.nanstd(values, axis=0)
    rounding = ROUNDING * abs(mean) + 1e-30
    of_constant = CONSTANT_UNIT * np.maximum(abs(mean), CONSTANT_UNIT)
    return mean, np.select([robust > rounding, plain > rounding], [robust, plain], of_constant)
