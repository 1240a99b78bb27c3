"""Training the temporal network: as a masked auto-encoder first, and then on labels."""

from typing import Any

import jax
import numpy as np
from scipy.ndimage import uniform_filter1d

from doae.methods.default.network_cost import (
    CROP_ROWS,
    DILATIONS,
    PRESENT,
    ROW_WEIGHT,
    TARGET,
    Context,
    NetworkCost,
    Weights,
)
from doae.methods.default.rows import Copies, LabelledRows, group_means
from doae.methods.training import loop
from doae.methods.training.focus import alpha_step
from doae.model.model import Phase
from doae.progress import track
from doae.stages.layers import Dense, Residual
from doae.stages.stage import Stage, ceil_div

# Twice as many did no better on validation subjects.
UNITS = 48
# With 64 rows a crop, a step takes a few milliseconds on one core.
BATCH_CROPS = 16
# The learning rate and α change after each epoch of this many steps.
EPOCH_STEPS = 20
LEARNING_RATE = 5e-3
# Pre-training's α stays 1 for this many epochs, until the residuals mean something.
WARM_UP = 3
# The paper's γ. A component that cannot be restored at all keeps about a fifth of its α.
GAMMA = 0.1
# Each crop is moved by a random offset: this much in every direction, beside the code's own
# deviation of 1, and as much again as subjects differ from each other.
OFFSET = 0.25
SUBJECT_OFFSET = 1.0
# Classes are padded to a multiple of this, so that another number of them compiles nothing.
CLASS_MULTIPLE = 24
# Zeros between pieces, so that no tap reaches from one into the next.
GAP_ROWS = 2 * max(DILATIONS)


class Network:
    """The weights so far, and the rows that they learn from."""

    def __init__(
        self, rows: LabelledRows, copies: Copies, ahead: int, rng: np.random.Generator
    ) -> None:
        """`rows` hold the codes. `ahead` is in rows."""
        codes = rows.pieces
        self.phases: list[tuple[str, list[dict[str, float]]]] = []
        """Each phase's name, and its terms of the cost by epoch."""
        self.n_classes = rows.n_classes
        self.rng = rng
        self.cost = NetworkCost(_layers_ahead(ahead), len(copies.tilted))
        width = codes[0].values.shape[1]
        self.gain = np.float32(np.sqrt(width))  # Gives the columns a mean variance of 1.

        lengths = [len(piece.values) for piece in codes]
        gaps = np.arange(len(codes)).repeat(lengths)
        self.places = CROP_ROWS + np.arange(sum(lengths)) + GAP_ROWS * gaps
        n_rows = self.places[-1] + 1 + CROP_ROWS
        self.table = np.zeros((n_rows, self.cost.n_columns(width)), dtype=np.float32)
        clean = np.concatenate([piece.values for piece in codes]) * self.gain
        self.table[self.places, :width] = clean
        for number, copy in enumerate([copies.damaged, *copies.tilted], start=1):
            columns = slice(number * width, (number + 1) * width)
            self.table[self.places, columns] = np.concatenate(copy) * self.gain
        self.table[self.places, PRESENT] = 1

        n_outputs = ceil_div(self.n_classes, CLASS_MULTIPLE) * CLASS_MULTIPLE
        self.weights = _first_weights(width, n_outputs, rng)
        self.context = Context(
            offsets=_offsets(clean, rows.groups),
            alpha=np.ones(width, dtype=np.float32),
            is_class=np.arange(n_outputs) < self.n_classes,
            pretraining=np.True_,
            tilting=np.False_,
        )

    def pretrain(self, n_steps: int, learn_alpha: bool) -> None:
        """Restore hidden stretches of the code. What cannot be restored loses its weight α."""
        self.context = self.context._replace(pretraining=np.True_)
        self.phases.append(
            ("pre-training", self._descend(np.ones(len(self.places)), n_steps, learn_alpha))
        )

    def tune(
        self, targets: np.ndarray, weights: np.ndarray, n_steps: int, tilting: bool = False
    ) -> None:
        """Go on from the present weights, to classify rows as `targets`."""
        self.context = self.context._replace(pretraining=np.False_, tilting=np.bool_(tilting))
        self.table[self.places, TARGET] = targets
        self.phases.append(("labels", self._descend(weights, n_steps, learn_alpha=False)))

    def stages(self) -> tuple[Stage, ...]:
        """From codes to each class's logit."""
        weights = jax.device_get(self.weights)
        (first, bias), (last, offset) = weights.entry, weights.classifier
        layers = zip(weights.layers, DILATIONS, self.cost.aheads, strict=True)
        return (
            Dense(first * self.gain, bias),
            *(Residual(w.reshape(3, UNITS, UNITS), b, *placing) for (w, b), *placing in layers),
            Dense(np.eye(UNITS, dtype=np.float32), np.zeros(UNITS, dtype=np.float32), "relu"),
            Dense(last[:, : self.n_classes].copy(), offset[: self.n_classes]),
        )

    def history(self, eta: np.ndarray) -> tuple[Phase, ...]:
        """Each phase, with the terms that count in it. Its α is of no signal, and is left out."""
        history = []
        for name, epochs in self.phases:
            costs = {term: np.array([epoch[term] for epoch in epochs]) for term in epochs[0]}
            counted = {term: values for term, values in costs.items() if values.any()}
            history.append(Phase(1, name, counted, eta, np.empty((0, 0))))
        return tuple(history)

    def _descend(
        self, row_weights: np.ndarray, n_steps: int, learn_alpha: bool
    ) -> list[dict[str, float]]:
        # Crops go where the weight is, but by its root, so that common classes are seen often too.
        chances = np.zeros(len(self.table))
        chances[self.places] = np.sqrt(row_weights)
        chances /= chances.sum()
        # A row's weight in the cost makes up for how often a crop covers it.
        coverage = uniform_filter1d(chances, CROP_ROWS)[self.places]
        weights = row_weights / np.maximum(coverage, 1e-12) / row_weights.sum()
        self.table[self.places, ROW_WEIGHT] = weights
        data, _ = loop.pack([self.table], look_back=0)

        n_epochs = ceil_div(n_steps, EPOCH_STEPS)
        shape = n_epochs, EPOCH_STEPS * BATCH_CROPS
        starts = self.rng.choice(len(chances), shape, p=chances)
        starts -= self.rng.integers(CROP_ROWS, size=shape)
        optimiser = loop.start_optimiser(self.weights)
        costs = []
        for epoch in track(range(n_epochs), "Training the network"):
            rate = LEARNING_RATE * (1 + np.cos(np.pi * epoch / n_epochs)) / 2
            self.weights, optimiser, losses = loop.run_epoch(
                self.cost,
                jax.device_get(self.weights),
                jax.device_get(optimiser),
                self.context,
                data,
                loop.Windows(starts[epoch], starts[epoch]),
                BATCH_CROPS,
                float(rate if epoch else rate / 2),  # Adam's first steps are wild.
                int(self.rng.integers(2**31)),
            )
            costs.append(losses.terms)
            if learn_alpha and epoch >= WARM_UP:
                alpha = alpha_step(losses.residuals, GAMMA)
                self.context = self.context._replace(alpha=np.float32(alpha / alpha.mean()))
        return costs


def _layers_ahead(ahead: int) -> tuple[int, ...]:
    """The rows that each layer looks ahead. The finest layers have the first claim."""
    aheads = []
    for dilation in DILATIONS:
        aheads.append(min(dilation, ahead - sum(aheads)))
    return tuple(aheads)


def _first_weights(width: int, n_outputs: int, rng: np.random.Generator) -> Weights:
    def layer(n_inputs: int, n_units: int, size: float) -> Any:
        weights = rng.standard_normal((n_inputs, n_units)) * size / np.sqrt(n_inputs)
        return weights.astype(np.float32), np.zeros(n_units, dtype=np.float32)

    # Small residual layers and outputs start the network near a linear model.
    return Weights(
        entry=layer(width, UNITS, 1),
        layers=tuple(layer(3 * UNITS, UNITS, 0.5) for _ in DILATIONS),
        classifier=layer(UNITS, n_outputs, 0.1),
        decoder=layer(UNITS, width, 0.1),
    )


def _offsets(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The matrix that turns standard normal draws into offsets of the code."""
    means = group_means(codes, groups)
    means -= means.mean(axis=0)
    covariance = SUBJECT_OFFSET**2 * means.T @ means / len(means)
    covariance += OFFSET**2 * np.eye(len(covariance))
    return np.linalg.cholesky(covariance).T.astype(np.float32)
