"""How the signals go together in each regime of the training data, such as sitting or running."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

# These are part of the model file format.
SHARED, FLOOR, TEMPERATURE, SETTLING_FRAMES = 0.1, 1e-3, 0.3, 15


def windows(rows: np.ndarray, length: int, moments: np.ndarray) -> np.ndarray:
    """(moments, length × signals): the frames centred on each moment, the earliest first."""
    frames = np.clip(moments[:, None] + np.arange(length) - length // 2, 0, len(rows) - 1)
    return rows[frames].reshape(len(moments), length * rows.shape[1])


def _fit(energy: np.ndarray, n_values: int) -> np.ndarray:
    """Neighbouring values are far from independent, so the likelihood overstates its case."""
    return -energy / (2 * TEMPERATURE * n_values)


@dataclass(frozen=True)
class Regimes:
    """A linear auto-encoder of short windows for each regime: a mixture of factor models.

    Field names are part of the model file format.
    """

    length: int
    means: np.ndarray  # (regimes, window)
    loadings: np.ndarray  # (regimes, code, window)
    noise: np.ndarray  # (regimes, window): the variance that the code leaves
    overall: np.ndarray  # (window, window): the covariance of all regimes together

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Each regime's share in some complete rows."""
        moments = np.arange(0, len(rows), 1 + len(rows) // 32)
        seen = windows(rows, self.length, moments).astype(np.float32)
        fits = [
            _fit(np.vecdot(offsets @ precision, offsets) + log_size, seen.shape[1])
            for offsets, (precision, log_size) in zip(
                seen - self.means[:, None], self._precisions, strict=True
            )
        ]
        return scipy.special.softmax(np.array(fits, float), axis=0).mean(axis=1)

    def covariance(self, weights: np.ndarray) -> np.ndarray:
        """That of the mixture with these weights, without the part that all regimes share."""
        spread = (self.means - weights @ self.means)[:, None]
        used = weights > 1e-3
        factors = np.hstack([self.loadings[used], spread[used]])
        factors = (np.sqrt(weights)[used, None, None] * factors).reshape(-1, len(self.overall))
        return factors.T @ factors + np.diag(weights @ self.noise)

    def guess(self, rows: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """(frames, lost signals), from the other signals alone."""
        seen = windows(rows.astype(np.float32), self.length, np.arange(len(rows)))
        fits, guesses = zip(*self._conditioned(seen, np.tile(lost, self.length)), strict=True)
        shares = scipy.special.softmax(
            scipy.ndimage.uniform_filter1d(np.array(fits), SETTLING_FRAMES), axis=0
        )
        middle = np.array(guesses).reshape(len(fits), len(rows), self.length, -1)[
            :, :, self.length // 2
        ]
        return np.einsum("rf,rfs->fs", shares, middle)

    def _conditioned(
        self, seen: np.ndarray, lost: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each regime, how well it fits each window, and the likeliest lost values."""
        for mean, (precision, log_size) in zip(self.means, self._precisions, strict=True):
            offsets = np.where(lost, 0, seen - mean)
            pulls, block = offsets @ precision, precision[np.ix_(lost, lost)]
            moves = -np.linalg.solve(block, pulls[:, lost].T).T
            energy = np.vecdot(pulls, offsets) + np.vecdot(moves, pulls[:, lost])
            energy += log_size + np.linalg.slogdet(block).logabsdet
            yield _fit(energy, len(mean)), mean[lost] + moves

    @cached_property
    def _precisions(self) -> list[tuple[np.ndarray, float]]:
        result = []
        for loadings, noise in zip(self.loadings.astype(np.float64), self.noise, strict=True):
            covariance = loadings.T @ loadings + np.diag(noise + FLOOR) + SHARED * self.overall
            log_size = float(np.linalg.slogdet(covariance).logabsdet)
            result.append((np.linalg.inv(covariance).astype(np.float32), log_size))
        return result
