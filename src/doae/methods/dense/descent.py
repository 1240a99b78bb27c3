"""One phase of training: epochs, the α step between them, and early stopping."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from doae.errors import Unsuitable
from doae.methods.dense.costs import Context
from doae.methods.dense.memory import Wiring
from doae.methods.dense.recipes import StackRecipe
from doae.methods.training import loop
from doae.methods.training.focus import alpha_penalty, alpha_step, lag_gamma
from doae.progress import track

# An epoch repeats small data up to this many windows, so that one setting of `epochs` suits any.
FEWEST_WINDOWS = 2**11
# Validation runs after every epoch, so it looks at a sample: an eighth of the longest epoch.
VALIDATION_WINDOWS = 2**13
# Where a recipe sets no number of epochs, a phase visits about this many windows,
USUAL_VISITS = 400_000
# but makes at least this many passes, so that large data is learned, and at most this many.
FEWEST_EPOCHS = 20
MOST_EPOCHS = 200
# Inputs are scaled to about 1, so data terms that cost this much for each input have diverged.
DIVERGED_COST = 1e3
DATA_TERMS = ("reconstruction", "contrast", "cross_entropy")


class Task(NamedTuple):
    """A cost, and the data on which to descend it."""

    cost: loop.Cost
    wirings: list[Wiring]
    hyperparameters: dict[str, float]
    data: loop.Pack
    train: loop.Windows
    validation: loop.Windows | None = None
    lr_scale: Any = 1.0
    """A factor on the learning rate: one number, or one for each part of the weights."""
    chain: np.ndarray | None = None
    """Where a Boltzmann machine's persistent chains start."""


class Checkpoint(NamedTuple):
    """The state after an epoch."""

    epoch: int
    weights: Any
    alpha: np.ndarray
    losses: loop.Losses
    """On the validation windows, if there are any."""


class Outcome(NamedTuple):
    best: Checkpoint
    costs: dict[str, np.ndarray]
    """Each term of the cost, and any "validation" cost, by epoch."""
    alphas: np.ndarray
    """(epochs, visible units); empty unless α is learned."""


@dataclass(frozen=True)
class Descent:
    recipe: StackRecipe
    rng: np.random.Generator

    def run(
        self, title: str, task: Task, weights: Any, epochs: int, anneal: bool = True
    ) -> Outcome:
        """Train until validation stops improving.

        Without validation all `epochs` are run, at a falling rate if `anneal`.
        """
        recipe = self.recipe
        _, lags, active = task.wirings[0]
        gamma = lag_gamma(recipe.gamma, lags[active], recipe.gamma_decay)
        alpha = np.ones(active.sum())
        validation = self._validation_sample(task)
        context = Context(task.wirings, _padded(alpha, active), task.hyperparameters)
        optimiser = loop.start_optimiser(weights, task.chain)
        weights, optimiser, context = jax.device_put((weights, optimiser, context))

        records, alphas = [], []
        best, lowest = None, np.inf
        for epoch in track(range(1, 1 + epochs), title):
            rate = recipe.learning_rate
            if anneal and validation is None:
                rate *= annealing(epoch, epochs)
            weights, optimiser, losses = self._train_epoch(task, weights, optimiser, context, rate)
            record = dict(losses.terms)

            warming_up = False
            if recipe.learn_alpha and losses.residuals is not None:
                warming_up = epoch <= recipe.warm_up
                record["alpha_penalty"] = alpha_penalty(alpha, gamma)
                alphas.append(alpha)
                if epoch >= recipe.warm_up:
                    alpha = alpha_step(losses.residuals[active], gamma)
                    context = context._replace(alpha=jax.device_put(_padded(alpha, active)))

            if validation is not None:
                *_, losses = loop.run_epoch(
                    task.cost, weights, None, context, task.data, validation, recipe.batch_size
                )
                # On labels, only the cross-entropy says whether the model is getting better.
                whole_cost = sum(losses.terms.values()) + alpha_penalty(alpha, gamma)
                record["validation"] = losses.terms.get("cross_entropy", whole_cost)
            _check_for_divergence(record, len(active), epoch)
            records.append(record)

            # The cost changes when α starts to move, so no epoch before that can be the best.
            if validation is None or warming_up or record["validation"] < lowest:
                best = Checkpoint(epoch, weights, alpha, losses)
                lowest = record.get("validation", np.inf)
            elif best and epoch - best.epoch >= recipe.patience:
                break

        assert best is not None
        best = best._replace(weights=jax.device_get(best.weights))
        costs = {name: np.array([record[name] for record in records]) for name in records[0]}
        return Outcome(best, costs, np.array(alphas, np.float32))

    def epochs_for(self, windows: loop.Windows) -> int:
        if self.recipe.epochs:
            return self.recipe.epochs
        return int(np.clip(USUAL_VISITS // _epoch_length(windows), FEWEST_EPOCHS, MOST_EPOCHS))

    def _validation_sample(self, task: Task) -> loop.Windows | None:
        if task.validation is None:
            return None
        order = self.rng.permutation(len(task.validation.frames))
        return task.validation.where(order[:VALIDATION_WINDOWS])

    def _train_epoch(
        self, task: Task, weights: Any, optimiser: Any, context: Context, rate: float
    ) -> tuple[Any, Any, loop.Losses]:
        order = self.rng.permutation(len(task.train.frames))
        windows = task.train.where(np.resize(order, _epoch_length(task.train)))
        rates = jax.tree.map(lambda scale: scale * float(rate), task.lr_scale)
        seed = int(self.rng.integers(2**31))
        batch_size = self.recipe.batch_size
        return loop.run_epoch(
            task.cost, weights, optimiser, context, task.data, windows, batch_size, rates, seed
        )


def annealing(epoch: int, epochs: int) -> float:
    """The share of the learning rate: 1 for the first half, then a parabola down to 0.

    >>> [annealing(epoch, 4) for epoch in (1, 2, 3, 4)]
    [1, 1, 0.5625, 0.0625]
    """
    progress = (epoch - 0.5) / epochs  # At the middle of the epoch, which counts from 1.
    return min(2 * (1 - progress), 1) ** 2


def _epoch_length(windows: loop.Windows) -> int:
    return min(max(len(windows.frames), FEWEST_WINDOWS), loop.MAX_WINDOWS)


def _padded(alpha: np.ndarray, active: np.ndarray) -> np.ndarray:
    """α for all of a wiring's units: 0 for those that are padding."""
    return np.pad(alpha, (0, len(active) - len(alpha))).astype(np.float32)


def _check_for_divergence(record: dict[str, Any], n_inputs: int, epoch: int) -> None:
    misfit = sum(abs(record.get(name, 0)) for name in DATA_TERMS) / n_inputs
    if misfit > DIVERGED_COST or not np.isfinite(sum(record.values())):
        raise Unsuitable(f"Training diverged in epoch {epoch}. Lower the setting learning_rate.")
