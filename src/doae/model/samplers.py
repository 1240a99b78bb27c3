"""Drawing new rows from a fitted model. Field names are part of the model file format.

Each `means` gives scaled rows before their last noise, which has the size `deviation`, or is a
choice of 0 or 1 if that is None.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from doae.model.boltzmann import Machine
from doae.model.noise import corrupt, draw
from doae.stages.layers import Dense
from doae.stages.stage import through

# The codes drawn for each row, to estimate the evidence lower bound.
BOUND_DRAWS = 8
# The Gibbs steps in which a conditional RBM settles on each frame.
STEPS_A_FRAME = 20
# Probabilities are kept this far from 0 and 1, so that their logarithms are finite in float32.
LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class LatentSampler:
    """Decodes standard normal codes: the variational auto-encoder and the linear factor models."""

    decoder: tuple[Dense, ...]
    deviation: np.ndarray | None
    posterior: tuple[Dense, ...] = ()
    """To each code's mean and then its log variance. Empty if the model is linear."""

    def means(self, count: int, steps: int, rng: np.random.Generator) -> np.ndarray:
        return through(self.decoder, rng.standard_normal((count, len(self.decoder[0].weights))))

    def log_likelihood(self, rows: np.ndarray) -> np.ndarray:
        """Exact for a linear model; otherwise the evidence lower bound, by seeded draws."""
        if not self.posterior:
            return self._exact_log_likelihood(rows)
        mean, log_variance = np.hsplit(through(self.posterior, rows), 2)
        divergence = np.sum(mean**2 + np.exp(log_variance) - 1 - log_variance, axis=1) / 2
        rng = np.random.default_rng(0)
        codes = (draw(mean, np.exp(log_variance / 2), rng) for _ in range(BOUND_DRAWS))
        log_densities = [self._log_density(rows, through(self.decoder, code)) for code in codes]
        return np.mean(log_densities, axis=0) - divergence

    def _exact_log_likelihood(self, rows: np.ndarray) -> np.ndarray:
        """log p(x) = log p(x | z) - (|z|² + log det P) / 2, for the posterior N(z, P⁻¹)."""
        [decoder] = self.decoder
        assert self.deviation is not None
        loadings = decoder.weights.astype(np.float64) / self.deviation
        precision = np.eye(len(loadings)) + loadings @ loadings.T
        codes = np.linalg.solve(precision, loadings @ ((rows - decoder.bias) / self.deviation).T).T
        prior = np.vecdot(codes, codes) + np.linalg.slogdet(precision).logabsdet
        return self._log_density(rows, decoder(codes)) - prior / 2

    def _log_density(self, rows: np.ndarray, means: np.ndarray) -> np.ndarray:
        if self.deviation is None:
            means = means.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
            return np.sum(rows * np.log(means) + (1 - rows) * np.log1p(-means), axis=1)
        deviance = ((rows - means) / self.deviation) ** 2 + np.log(2 * np.pi * self.deviation**2)
        return -deviance.sum(axis=1) / 2


@dataclass(frozen=True)
class GsnSampler:
    """Corrupts and denoises in turn: the generative stochastic network."""

    encoder: tuple[Dense, ...]
    decoder: tuple[Dense, ...]
    deviation: np.ndarray | None
    noise: str
    corruption: float
    hidden_noise: float

    def means(self, count: int, steps: int, rng: np.random.Generator) -> np.ndarray:
        means = through(self.encoder + self.decoder, np.zeros((count, len(self.decoder[-1].bias))))
        for _ in range(steps):
            rows = draw(means, self.deviation, rng)
            rows = corrupt(rows, self.noise, self.corruption, self.deviation is None, rng)
            means = through(self.decoder, draw(through(self.encoder, rows), self.hidden_noise, rng))
        return means


@dataclass(frozen=True)
class DbnSampler:
    """Gibbs sampling in the top machine, then one pass down: a deep belief network, or an RBM."""

    machines: tuple[Machine, ...]

    @property
    def deviation(self) -> Any:
        return self.machines[0].deviation

    def means(self, count: int, steps: int, rng: np.random.Generator) -> np.ndarray:
        *lower, top = self.machines
        means = top.visible_means(rng.random((count, len(top.hidden_bias))))
        rows = draw(means, top.deviation, rng)
        for _ in range(steps):
            rows, means = top.gibbs(rows, rng)
        for machine in reversed(lower):
            means = machine.visible_means(draw(means, None, rng))
        return means


@dataclass(frozen=True)
class CrbmSampler:
    """Each frame from those before it: the conditional RBM. Its rows are frames in order."""

    machine: Machine

    @property
    def deviation(self) -> Any:
        return self.machine.deviation

    def means(self, count: int, steps: int, rng: np.random.Generator) -> np.ndarray:
        """From rest; the first `steps` frames are passed over."""
        return self.after(np.zeros((1, len(self.machine.weights))), steps + count, rng)[steps:]

    def after(self, start: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """The `count` frames that follow `start`."""
        memory = len(self.machine.past_to_hidden) // start.shape[1]
        frames = list(np.pad(start, ((memory, 0), (0, 0)), "edge")[-memory:])
        for _ in range(count):
            # The past is laid out signal by signal, the latest frame first.
            machine = self.machine.given(np.ravel(frames[: -memory - 1 : -1], order="F")[None])
            visible = frames[-1][None]
            for _ in range(STEPS_A_FRAME):
                _, visible = machine.gibbs(visible, rng)
            frames.append(machine.visible_means(machine.hidden_means(visible))[0])
        return np.array(frames[memory:])


Generator = LatentSampler | GsnSampler | DbnSampler | CrbmSampler
