"""How the signals go together in each regime of the training data, such as sitting or running."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

# These two only save time.
WEIGHING_WINDOWS = 32  # The regimes' weights are judged on about this many windows.
NEGLIGIBLE_WEIGHT = 1e-3


def windows(rows: np.ndarray, length: int, centres: np.ndarray) -> np.ndarray:
    """(centres, length × signals): the frames around each centre, the earliest first."""
    frames = _window_frames(len(rows), length, centres)
    return rows[frames].reshape(len(centres), length * rows.shape[1])


def _window_frames(n_frames: int, length: int, centres: np.ndarray) -> np.ndarray:
    return np.clip(centres[:, None] + np.arange(length) - length // 2, 0, n_frames - 1)


@dataclass(frozen=True)
class Regimes:
    """A mixture over short windows of all signals, with a mean and a covariance for each regime.

    Σ_r = L_rᵀ L_r + diag(noise_r + floor) + shared × overall

    Field names are part of the model file format. The defaults are for files that do not say.
    """

    length: int
    """A window's frames."""
    means: np.ndarray  # (regimes, window)
    loadings: np.ndarray  # L: (regimes, components, window), or (regimes, upper triangle)
    noise: np.ndarray  # (regimes, window): the variance that the components leave
    overall: np.ndarray  # (window, window): the covariance of all regimes together
    shared: float = 0.1
    floor: float = 1e-3
    temperature: float = 0.3
    """A window counts as 1 / this many independent values, since they are closely correlated."""
    degrees: float | None = None
    """Each regime is Student's t with these degrees of freedom, or else Gaussian."""
    settling: int = 15
    """Log-likelihoods are averaged over this many frames, so that the regime does not flicker."""
    overlaps: bool = False
    """Whether a frame's guess is the mean of all the windows that hold it, or that of its own."""
    brief_gap: int = 0
    """Gaps of up to this many frames are filled the quick way."""

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Each regime's mean posterior probability over some complete rows."""
        centres = np.arange(0, len(rows), 1 + len(rows) // WEIGHING_WINDOWS)
        seen = windows(rows, self.length, centres).astype(np.float32)
        log_likelihoods = []
        for mean, (precision, log_determinant) in zip(self.means, self._precisions, strict=True):
            offsets = seen - mean
            distances = np.vecdot(offsets @ precision, offsets)
            log_likelihoods.append(self._log_likelihood(distances, log_determinant))
        return scipy.special.softmax(np.array(log_likelihoods, float), axis=0).mean(axis=1)

    def covariance(self, weights: np.ndarray) -> np.ndarray:
        """That of the mixture with these weights, without the part that all regimes share."""
        used = weights > NEGLIGIBLE_WEIGHT
        between = (self.means - weights @ self.means)[used]
        within = np.tensordot(weights[used], self._products[used], axes=1)
        return within + (weights[used] * between.T) @ between + np.diag(weights @ self.noise)

    def guess(self, rows: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """(frames, lost signals): Σ_r p(r | the other signals) E[lost | the other signals, r]."""
        seen = windows(rows.astype(np.float32), self.length, np.arange(len(rows)))
        conditioned = self._conditioned(seen, np.tile(lost, self.length))
        log_likelihoods, guesses = map(np.array, zip(*conditioned, strict=True))
        settled = scipy.ndimage.uniform_filter1d(log_likelihoods, self.settling)
        posterior = scipy.special.softmax(settled, axis=0)
        by_window = np.einsum("rf,rfs->fs", posterior, guesses).reshape(len(rows), self.length, -1)
        if not self.overlaps:
            return by_window[:, self.length // 2]
        frames = _window_frames(len(rows), self.length, np.arange(len(rows)))
        sums = np.zeros((len(rows), by_window.shape[2]))
        np.add.at(sums, frames, by_window)
        return sums / np.bincount(frames.ravel())[:, None]

    def _conditioned(
        self, seen: np.ndarray, lost: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each regime, the known values' log-likelihood and the lost ones' conditional mean."""
        for mean, (precision, log_determinant) in zip(self.means, self._precisions, strict=True):
            offsets = np.where(lost, 0, seen - mean)
            gradient = offsets @ precision
            among_lost = precision[np.ix_(lost, lost)]
            moves = -np.linalg.solve(among_lost, gradient[:, lost].T).T
            # The known values' marginal, by the Schur complement of the precision.
            distances = np.vecdot(gradient, offsets) + np.vecdot(moves, gradient[:, lost])
            log_determinant += np.linalg.slogdet(among_lost).logabsdet
            yield self._log_likelihood(distances, log_determinant), mean[lost] + moves

    def _log_likelihood(self, distances: np.ndarray, log_determinant: float) -> np.ndarray:
        """Up to a constant, and tempered, from squared Mahalanobis distances."""
        n_values = len(self.overall)
        if self.degrees is not None:
            distances = (self.degrees + n_values) * np.log(self.degrees + distances.clip(0))
        return -(distances + log_determinant) / (2 * self.temperature * n_values)

    @cached_property
    def _products(self) -> np.ndarray:
        """L_rᵀ L_r for each regime."""
        factors = self.loadings.astype(np.float64)
        if factors.ndim == 2:
            size = len(self.overall)
            factors = np.zeros((len(self.loadings), size, size))
            factors[:, *np.triu_indices(size)] = self.loadings
        return np.array([factor.T @ factor for factor in factors])

    @cached_property
    def _precisions(self) -> list[tuple[np.ndarray, float]]:
        """For each regime, the inverse of Σ_r and the logarithm of its determinant."""
        result = []
        for product, noise in zip(self._products, self.noise, strict=True):
            covariance = product + np.diag(noise + self.floor) + self.shared * self.overall
            log_determinant = float(np.linalg.slogdet(covariance).logabsdet)
            result.append((np.linalg.inv(covariance).astype(np.float32), log_determinant))
        return result
