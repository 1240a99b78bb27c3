"""Anomaly scores: how far each signal is from what the others say that it should be."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.faults.conditional import leave_one_out_residuals, residual_covariances
from doae.recordings.resample import hold_last
from doae.stages.layers import SCALED_LIMIT
from doae.stages.stage import Reach

# Level and energy are means over this many frames, centred on the frame. On half of SKAB's runs,
# 15 gave more false alarms for the same F1, and 7 a lower F1.
POOL_FRAMES = 11

# The numbers below are part of the model file format: changing one changes what old models score.
# A signal's features are its value, its level and its energy.
N_FEATURES = 3
# A missing value repeats the last one for this many frames. After that the signal is unknown.
HOLD_FRAMES = 4
# Added to the mean step, in deviations, before its logarithm, so that stillness is not extreme.
ENERGY_FLOOR = 1.0
# The false-alarm rates for which a detector stores a threshold: about ten a decade.
FALSE_ALARM_RATES = np.geomspace(1e-6, 0.5, 58)


def signal_features(
    scaled: np.ndarray, pool: int = POOL_FRAMES
) -> tuple[np.ndarray, np.ndarray | None]:
    """(3 × signals, frames): values, then levels, then energies.

    Also (signals, frames), true where the features rest on missing values; None if there are none.
    """
    unknown = None
    if np.isnan(scaled).any():
        scaled = hold_last(scaled, HOLD_FRAMES)
        # A step takes one frame more than the pool, and the filter is centred.
        unknown = scipy.ndimage.maximum_filter1d(np.isnan(scaled).T, pool + 2)
        scaled = np.nan_to_num(scaled)
    features = np.empty((N_FEATURES, *scaled.T.shape), dtype=np.float32)
    values, levels, energies = features[0], features[1], features[2]
    np.clip(scaled.T, -SCALED_LIMIT, SCALED_LIMIT, out=values)
    scipy.ndimage.uniform_filter1d(values, pool, output=levels)
    steps = np.abs(np.diff(values, prepend=values[:, :1]))
    np.log(scipy.ndimage.uniform_filter1d(steps, pool) + ENERGY_FLOOR, out=energies)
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
    pool: int = 15
    """The frames in a level or an energy. The default is for files that do not say."""

    @property
    def reach(self) -> Reach:
        side = self.pool // 2 + 1
        return Reach(back=side + HOLD_FRAMES, ahead=side)

    def __call__(self, rows: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
        """(frames, signals) scores; 0 where a signal is missing.

        `noise`, of the same shape, is the variance that each value has beyond that of training.
        """
        return self.scores(*self._features(rows, noise))

    def threshold(self, false_alarms: float) -> float:
        return float(np.interp(np.log(false_alarms), np.log(FALSE_ALARM_RATES), self.thresholds))

    def scores(self, features: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
        """(frames, signals). `noise` is (signals, frames), and infinite where one is unknown."""
        gradient = self._gradient(features, noise).reshape(N_FEATURES, len(self.alpha), -1)
        # With g = P x, r = C g. So rᵀ C⁻¹ r = |Lᵀ g|², where C = L Lᵀ.
        whitened = self.roots.mT @ gradient.transpose(1, 0, 2)
        squares = np.einsum("stf,stf->sf", whitened, whitened)
        if noise is not None:  # A signal's own noise adds to its C.
            squares += np.where(np.isinf(noise), 0, noise) * np.sum(gradient**2, axis=0)
        return (self.alpha[:, None] * np.sqrt(squares)).T

    def expected(self, rows: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
        """(frames, signals): each signal's conditional mean, given the others."""
        gradient = self._gradient(*self._features(rows, noise))
        residuals = leave_one_out_residuals(self.precision, gradient, self.groups)
        residuals = residuals[:, 0].T  # The first feature is the value.
        if noise is not None:
            residuals += noise * gradient[: len(self.alpha)].T
        return rows - residuals

    def without(self, is_ignored: np.ndarray) -> "AnomalyDetector":
        """A detector in which these signals score 0, and say nothing of the others."""
        side = np.tile(is_ignored, N_FEATURES)
        covariance = np.linalg.inv(self.precision) * (side[:, None] == side)
        return replace(self, precision=np.linalg.inv(covariance), alpha=self.alpha * ~is_ignored)

    @cached_property
    def roots(self) -> np.ndarray:
        """(signals, features, features): each signal's L."""
        covariances = residual_covariances(self.precision, self.groups)
        return np.linalg.cholesky(covariances).astype(np.float32)

    @property
    def groups(self) -> np.ndarray:
        """(signals, features): where each signal's features lie."""
        return np.arange(len(self.mean)).reshape(N_FEATURES, -1).T

    def _features(
        self, rows: np.ndarray, noise: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """What `scores` takes."""
        features, unknown = signal_features(rows, self.pool)
        if unknown is not None:
            return features, np.where(unknown, np.inf, 0 if noise is None else noise.T)
        return features, None if noise is None else noise.T

    def _gradient(self, features: np.ndarray, noise: np.ndarray | None) -> np.ndarray:
        """(P⁻¹ + N)⁻¹ (x - mean), where the diagonal N is the noise.

        That is P (x - mean), once each noisy signal is moved to its likeliest value.
        """
        gradient = self.precision.astype(np.float32) @ (features - self.mean[:, None])
        if noise is None:
            return gradient
        changes = np.flatnonzero((noise[:, 1:] != noise[:, :-1]).any(axis=0)) + 1
        for start, stop in pairwise([0, *changes, noise.shape[1]]):
            variances = np.tile(noise[:, start], N_FEATURES)
            is_noisy = variances > 0
            if is_noisy.any():
                coupling = self.precision[:, is_noisy]
                stiffness = 1 / variances[is_noisy]
                part = gradient[:, start:stop]
                moves = np.linalg.solve(coupling[is_noisy] + np.diag(stiffness), part[is_noisy])
                part -= coupling @ moves
                part[is_noisy] = stiffness[:, None] * moves  # The same, without the cancelling.
        return gradient
