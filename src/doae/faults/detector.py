"""Anomaly scores: how far each signal is from what the others say that it should be."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.recordings.resample import hold_last
from doae.stages.layers import SCALED_LIMIT
from doae.stages.stage import Reach

# These are part of the model file format.
POOL_FRAMES, HOLD_FRAMES = 15, 4
ENERGY_FLOOR = 1.0
N_TRAITS = 3
FALSE_ALARM_RATES = np.geomspace(1e-6, 0.5, 58)


def traits(scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """(3 × signals, frames): values, then levels, then energies; and where a signal is unknown."""
    unknown = None
    if np.isnan(scaled).any():
        scaled = hold_last(scaled, HOLD_FRAMES)
        unknown = scipy.ndimage.maximum_filter1d(np.isnan(scaled).T, POOL_FRAMES + 2)
        scaled = np.nan_to_num(scaled)
    result = np.empty((N_TRAITS, *scaled.T.shape), dtype=np.float32)
    values, levels, energies = result[0], result[1], result[2]
    np.clip(scaled.T, -SCALED_LIMIT, SCALED_LIMIT, out=values)
    scipy.ndimage.uniform_filter1d(values, POOL_FRAMES, output=levels)
    steps = np.abs(np.diff(values, prepend=values[:, :1]))
    np.log(scipy.ndimage.uniform_filter1d(steps, POOL_FRAMES) + ENERGY_FLOOR, out=energies)
    return result.reshape(-1, len(scaled)), unknown


@dataclass(frozen=True)
class AnomalyDetector:
    """A linear auto-encoder of the signals' traits, which is asked for each with that one masked.

    Field names are part of the model file format.
    """

    mean: np.ndarray
    precision: np.ndarray
    """The inverse of the traits' covariance, which holds the best decoder under every mask."""
    alpha: np.ndarray
    """Each signal's weight: below 1 if it often surprises when nothing is wrong."""
    thresholds: np.ndarray
    """For each of `FALSE_ALARM_RATES`, the score that this share of held-out frames exceeded."""

    @property
    def reach(self) -> Reach:
        return Reach(back=POOL_FRAMES + HOLD_FRAMES, ahead=POOL_FRAMES)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """(frames, signals) scores; 0 where a signal is missing."""
        return self.scores(*traits(rows))

    def threshold(self, false_alarms: float) -> float:
        return float(np.interp(np.log(false_alarms), np.log(FALSE_ALARM_RATES), self.thresholds))

    def scores(self, columns: np.ndarray, unknown: np.ndarray | None = None) -> np.ndarray:
        """α times the Mahalanobis length of each signal's residual."""
        pulls = self._pulls(columns, unknown)
        roots = np.linalg.cholesky(self._residual_covariances()).astype(np.float32)
        whitened = roots.mT @ pulls.transpose(1, 0, 2)
        return (self.alpha[:, None] * np.sqrt(np.einsum("stf,stf->sf", whitened, whitened))).T

    def expected(self, rows: np.ndarray) -> np.ndarray:
        """(frames, signals): each signal as reconstructed from the others."""
        pulls = self._pulls(*traits(rows))
        return rows - np.einsum("st,tsf->fs", self._residual_covariances()[:, 0], pulls)

    def _residual_covariances(self) -> np.ndarray:
        width = len(self.alpha)
        blocks = np.einsum("asbs->sab", self.precision.reshape(N_TRAITS, width, N_TRAITS, width))
        return np.linalg.inv(blocks)

    def _pulls(self, columns: np.ndarray, unknown: np.ndarray | None) -> np.ndarray:
        """The energy's gradient, with unknown signals at the values that suit the rest best."""
        pulls = self.precision.astype(np.float32) @ (columns - self.mean[:, None])
        if unknown is not None:
            changes = np.flatnonzero((unknown[:, 1:] != unknown[:, :-1]).any(axis=0)) + 1
            for start, stop in pairwise([0, *changes, unknown.shape[1]]):
                if (lost := np.tile(unknown[:, start], N_TRAITS)).any():
                    coupling, part = self.precision[:, lost], pulls[:, start:stop]
                    part -= coupling @ np.linalg.solve(coupling[lost], part[lost])
                    part[lost] = 0
        return pulls.reshape(N_TRAITS, len(self.alpha), -1)
