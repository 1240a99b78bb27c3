"""How the signals go together in each regime of the training data, such as sitting or running."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

# The numbers below are part of the model file format: changing one changes what old models fill.
# Each regime's covariance gets this much of the overall one, for what its few windows missed.
SHARED = 0.1
# Added to every variance, in squared deviations, so that the covariance can be inverted.
VARIANCE_FLOOR = 1e-3
# A window counts as 1 / this many independent values, since its values are closely correlated.
TEMPERATURE = 0.3
# Log-likelihoods are averaged over this many frames, so that the choice of regime does not flicker.
SETTLING_FRAMES = 15

# These two only save time.
WEIGHING_WINDOWS = 32  # The regimes' weights are judged on about this many windows.
NEGLIGIBLE_WEIGHT = 1e-3


def windows(rows: np.ndarray, length: int, centres: np.ndarray) -> np.ndarray:
    """(centres, length × signals): the frames around each centre, the earliest first."""
    frames = np.clip(centres[:, None] + np.arange(length) - length // 2, 0, len(rows) - 1)
    return rows[frames].reshape(len(centres), length * rows.shape[1])


@dataclass(frozen=True)
class Regimes:
    """A mixture of Gaussians over short windows of all signals, each stored by its PCA.

    Σ_r = L_rᵀ L_r + diag(noise_r + VARIANCE_FLOOR) + SHARED × overall

    Field names are part of the model file format.
    """

    length: int
    """A window's frames."""
    means: np.ndarray  # (regimes, window)
    loadings: np.ndarray  # L: (regimes, components, window)
    noise: np.ndarray  # (regimes, window): the variance that the components leave
    overall: np.ndarray  # (window, window): the covariance of all regimes together

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Each regime's mean posterior probability over some complete rows."""
        centres = np.arange(0, len(rows), 1 + len(rows) // WEIGHING_WINDOWS)
        seen = windows(rows, self.length, centres).astype(np.float32)
        log_likelihoods = []
        for mean, (precision, log_determinant) in zip(self.means, self._precisions, strict=True):
            offsets = seen - mean
            deviance = np.vecdot(offsets @ precision, offsets) + log_determinant
            log_likelihoods.append(_tempered(deviance, len(mean)))
        return scipy.special.softmax(np.array(log_likelihoods, float), axis=0).mean(axis=1)

    def covariance(self, weights: np.ndarray) -> np.ndarray:
        """That of the mixture with these weights, without the part that all regimes share."""
        between = (self.means - weights @ self.means)[:, None]
        used = weights > NEGLIGIBLE_WEIGHT
        factors = np.hstack([self.loadings[used], between[used]])
        factors = (np.sqrt(weights)[used, None, None] * factors).reshape(-1, len(self.overall))
        return factors.T @ factors + np.diag(weights @ self.noise)

    def guess(self, rows: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """(frames, lost signals): Σ_r p(r | the other signals) E[lost | the other signals, r]."""
        seen = windows(rows.astype(np.float32), self.length, np.arange(len(rows)))
        conditioned = self._conditioned(seen, np.tile(lost, self.length))
        log_likelihoods, guesses = map(np.array, zip(*conditioned, strict=True))
        settled = scipy.ndimage.uniform_filter1d(log_likelihoods, SETTLING_FRAMES)
        posterior = scipy.special.softmax(settled, axis=0)
        by_frame = guesses.reshape(len(guesses), len(rows), self.length, -1)
        return np.einsum("rf,rfs->fs", posterior, by_frame[:, :, self.length // 2])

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
            deviance = np.vecdot(gradient, offsets) + np.vecdot(moves, gradient[:, lost])
            deviance += log_determinant + np.linalg.slogdet(among_lost).logabsdet
            yield _tempered(deviance, len(mean)), mean[lost] + moves

    @cached_property
    def _precisions(self) -> list[tuple[np.ndarray, float]]:
        """For each regime, the inverse of Σ_r and the logarithm of its determinant."""
        result = []
        for loadings, noise in zip(self.loadings.astype(np.float64), self.noise, strict=True):
            own = loadings.T @ loadings + np.diag(noise + VARIANCE_FLOOR)
            covariance = own + SHARED * self.overall
            log_determinant = float(np.linalg.slogdet(covariance).logabsdet)
            result.append((np.linalg.inv(covariance).astype(np.float32), log_determinant))
        return result


def _tempered(deviance: np.ndarray, n_values: int) -> np.ndarray:
    """From -2 log p, up to a constant, to a log-likelihood that does not overstate its case."""
    return -deviance / (2 * TEMPERATURE * n_values)
