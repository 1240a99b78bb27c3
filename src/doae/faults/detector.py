"""Anomaly scores: how far each signal is from what the others say that it should be."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.faults.conditional import leave_one_out_residuals, residual_covariances
from doae.recordings.resample import hold_last
from doae.stages.layers import SCALED_LIMIT
from doae.stages.stage import Reach

# The numbers below are part of the model file format: changing one changes what old models score.
# A signal's features are its value, its level and its energy.
N_FEATURES = 3
# Level and energy are means over this many frames, centred on the frame.
POOL_FRAMES = 15
# A missing value repeats the last one for this many frames. After that the signal is unknown.
HOLD_FRAMES = 4
# Added to the mean step, in deviations, before its logarithm, so that stillness is not extreme.
ENERGY_FLOOR = 1.0
# The false-alarm rates for which a detector stores a threshold: about ten a decade.
FALSE_ALARM_RATES = np.geomspace(1e-6, 0.5, 58)


def signal_features(scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """(3 × signals, frames): values, then levels, then energies.

    Also (signals, frames), true where the features rest on missing values; None if there are none.
    """
    unknown = None
    if np.isnan(scaled).any():
        scaled = hold_last(scaled, HOLD_FRAMES)
        # A step takes one frame more than the pool, and the filter is centred.
        unknown = scipy.ndimage.maximum_filter1d(np.isnan(scaled).T, POOL_FRAMES + 2)
        scaled = np.nan_to_num(scaled)
    features = np.empty((N_FEATURES, *scaled.T.shape), dtype=np.float32)
    values, levels, energies = features[0], features[1], features[2]
    np.clip(scaled.T, -SCALED_LIMIT, SCALED_LIMIT, out=values)
    scipy.ndimage.uniform_filter1d(values, POOL_FRAMES, output=levels)
    steps = np.abs(np.diff(values, prepend=values[:, :1]))
    np.log(scipy.ndimage.uniform_filter1d(steps, POOL_FRAMES) + ENERGY_FLOOR, out=energies)
    return features.reshape(-1, len(scaled)), unknown


@dataclass(frozen=True)
class AnomalyDetector:
    """One Gaussian over all the signals' features, which scores each signal given the others.

    score_s = α_s sqrt(r_sᵀ C_s⁻¹ r_s)

    r_s is the residual of signal s's features from their conditional mean, and C_s is its
    covariance. That mean is also the best that a linear auto-encoder can do with s masked.

    Field names are part of the model file format.
    """

    mean: np.ndarray
    precision: np.ndarray
    """The inverse of the features' covariance."""
    alpha: np.ndarray
    """Each signal's weight: below 1 if it often surprises when nothing is wrong."""
    thresholds: np.ndarray
    """For each of `FALSE_ALARM_RATES`, the score that this share of held-out frames exceeded."""

    @property
    def reach(self) -> Reach:
        return Reach(back=POOL_FRAMES + HOLD_FRAMES, ahead=POOL_FRAMES)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """(frames, signals) scores; 0 where a signal is missing."""
        return self.scores(*signal_features(rows))

    def threshold(self, false_alarms: float) -> float:
        return float(np.interp(np.log(false_alarms), np.log(FALSE_ALARM_RATES), self.thresholds))

    def scores(self, features: np.ndarray, unknown: np.ndarray | None = None) -> np.ndarray:
        """(frames, signals), from what `signal_features` gives."""
        gradient = self._gradient(features, unknown).reshape(N_FEATURES, len(self.alpha), -1)
        # With g = P x, r = C g. So rᵀ C⁻¹ r = |Lᵀ g|², where C = L Lᵀ.
        covariances = residual_covariances(self.precision, self._groups)
        roots = np.linalg.cholesky(covariances).astype(np.float32)
        whitened = roots.mT @ gradient.transpose(1, 0, 2)
        lengths = np.sqrt(np.einsum("stf,stf->sf", whitened, whitened))
        return (self.alpha[:, None] * lengths).T

    def expected(self, rows: np.ndarray) -> np.ndarray:
        """(frames, signals): each signal's conditional mean, given the others."""
        gradient = self._gradient(*signal_features(rows))
        residuals = leave_one_out_residuals(self.precision, gradient, self._groups)
        return rows - residuals[:, 0].T  # The first feature is the value.

    @property
    def _groups(self) -> np.ndarray:
        """(signals, features): where each signal's features lie."""
        return np.arange(len(self.mean)).reshape(N_FEATURES, -1).T

    def _gradient(self, features: np.ndarray, unknown: np.ndarray | None) -> np.ndarray:
        """P (x - mean), with unknown signals at their conditional mean, where theirs is zero."""
        gradient = self.precision.astype(np.float32) @ (features - self.mean[:, None])
        if unknown is None:
            return gradient
        changes = np.flatnonzero((unknown[:, 1:] != unknown[:, :-1]).any(axis=0)) + 1
        for start, stop in pairwise([0, *changes, unknown.shape[1]]):
            lost = np.tile(unknown[:, start], N_FEATURES)
            if lost.any():
                coupling = self.precision[:, lost]
                part = gradient[:, start:stop]
                part -= coupling @ np.linalg.solve(coupling[lost], part[lost])
                part[lost] = 0
        return gradient
