"""The restricted Boltzmann machine, for NumPy and JAX arrays alike. Rows are samples."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.model.noise import Rng, draw
from doae.stages.activations import sigmoid

# The exact partition function sums over two to the power of this many hidden states.
MAX_ENUMERATED = 16


@dataclass(frozen=True)
class Machine:
    """Binary hidden units h, and visible units v that are binary or Gaussian.

    E(v, h) = -v·b - v·W·h - c·h, with |v - b|² / 2σ² in place of -v·b if Gaussian

    Field names are part of the model file format.
    """

    weights: Any  # W: (visible, hidden)
    hidden_bias: Any  # c
    visible_bias: Any  # b
    deviation: Any = None
    """σ; None for binary visible units."""
    past_to_hidden: Any = None
    past_to_visible: Any = None
    """In a conditional machine, how earlier frames move the biases."""

    def given(self, past: Any) -> "Machine":
        """The plain machine for the frame that follows each row of `past`."""
        return replace(
            self,
            hidden_bias=self.hidden_bias + past @ self.past_to_hidden,
            visible_bias=self.visible_bias + past @ self.past_to_visible,
        )

    def hidden_means(self, visible: Any) -> Any:
        return sigmoid(visible @ self.weights + self.hidden_bias)

    def visible_means(self, hidden: Any) -> Any:
        if self.deviation is None:
            return sigmoid(hidden @ self.weights.T + self.visible_bias)
        return self.deviation**2 * (hidden @ self.weights.T) + self.visible_bias

    def gibbs(self, visible: Any, rng: Rng) -> tuple[Any, Any]:
        """One step up and down: new visible values, and the means that they were drawn from."""
        means = self.visible_means(draw(self.hidden_means(visible), None, rng))
        return draw(means, self.deviation, rng), means

    def energy(self, visible: Any, hidden: Any) -> Any:
        """E(v, h), for each row."""
        if self.deviation is None:
            visible_term = -visible * self.visible_bias
        else:
            visible_term = ((visible - self.visible_bias) / self.deviation) ** 2 / 2
        inputs = visible @ self.weights + self.hidden_bias
        return visible_term.sum(axis=1) - (inputs * hidden).sum(axis=1)

    def free_energy(self, visible: np.ndarray) -> np.ndarray:
        """F(v) = -log sum_h exp(-E(v, h)), for each row."""
        inputs = visible @ self.weights + self.hidden_bias
        return self.energy(visible, 0) - np.logaddexp(0, inputs).sum(axis=1)

    def log_partition(self) -> float:
        """log Z, by summing over every hidden state."""
        n_visible, n_hidden = self.weights.shape
        if n_hidden > MAX_ENUMERATED:
            raise DoaeError(
                f"The partition function is exact only for up to {MAX_ENUMERATED} hidden units, "
                f"and this machine has {n_hidden}. Compare rows by score_samples instead."
            )
        states = np.array(list(product([0.0, 1.0], repeat=n_hidden)))
        inputs = states @ self.weights.T
        if self.deviation is None:
            sums = np.logaddexp(0, inputs + self.visible_bias).sum(axis=1)
        else:
            sums = np.vecdot(inputs, self.visible_bias + self.deviation**2 * inputs / 2)
            sums += n_visible * np.log(self.deviation * np.sqrt(2 * np.pi))
        return float(np.logaddexp.reduce(states @ self.hidden_bias + sums))
