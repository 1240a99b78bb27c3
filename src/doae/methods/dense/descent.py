"""One phase of training: epochs, the α step between them, and early stopping."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from doae.errors import Unsuitable
from doae.methods.dense import loop
from doae.methods.dense.costs import Context
from doae.methods.dense.memory import Wiring
from doae.methods.dense.recipes import StackRecipe
from doae.methods.training.focus import alpha_penalty, alpha_step, lag_gamma
from doae.progress import track

# An epoch repeats small data and samples large data, so that settings suit both.
FEWEST_WINDOWS = 2**11
VALIDATION_WINDOWS = 2**13
# Where a recipe sets no number of epochs, a phase visits about this many windows.
USUAL_VISITS, USUAL_EPOCHS = 400_000, (20, 200)
# Inputs are scaled, so a fit to the data that costs this much an input has run away.
RUNAWAY, DATA_TERMS = 1e3, ("reconstruction", "contrast", "cross_entropy")


class Task(NamedTuple):
    cost: loop.Cost
    wirings: list[Wiring]
    levels: dict[str, float]
    data: loop.Pack
    train: loop.Windows
    validation: loop.Windows | None = None
    pace: Any = 1.0
    """The share of the learning rate that each part of the weights gets."""
    chain: np.ndarray | None = None


class Outcome(NamedTuple):
    """The state at the best epoch, and the record of all of them."""

    weights: Any
    alpha: np.ndarray
    report: loop.Losses
    """On the validation windows, if there are any."""
    epochs: int
    costs: dict[str, np.ndarray]
    alphas: np.ndarray


@dataclass(frozen=True)
class Descent:
    recipe: StackRecipe
    rng: np.random.Generator

    def run(
        self, title: str, task: Task, weights: Any, epochs: int, anneal: bool = True
    ) -> Outcome:
        """Train until validation stops improving; without it, for `epochs`, ever more slowly."""
        recipe, active, validation = self.recipe, task.wirings[0].active, task.validation
        gamma = lag_gamma(recipe.gamma, task.wirings[0].lags[active], recipe.gamma_decay)
        alpha = np.ones(active.sum())
        if validation is not None:
            order = self.rng.permutation(len(validation.frames))
            validation, anneal = validation.where(order[:VALIDATION_WINDOWS]), False
        context = Context(task.wirings, active.astype(np.float32), task.levels)
        optimiser = loop.start_optimiser(weights, task.chain)
        weights, optimiser, context = jax.device_put((weights, optimiser, context))
        records, alphas, best, lowest = [], [], None, np.inf
        for epoch in track(range(1, 1 + epochs), title):
            slowing = min(2 * (1 - (epoch - 0.5) / epochs), 1) ** 2 if anneal else 1
            weights, optimiser, report = loop.run_epoch(
                task.cost,
                weights,
                optimiser,
                context,
                task.data,
                self._shuffled(task.train),
                recipe.batch_size,
                jax.tree.map(float(recipe.learning_rate * slowing).__mul__, task.pace),
                int(self.rng.integers(2**31)),
            )
            terms, penalty, warming = dict(report.terms), 0.0, False
            if recipe.learn_alpha and report.residuals is not None:
                terms["alpha_penalty"] = alpha_penalty(alpha, gamma)
                alphas.append(alpha)
                warming = epoch <= recipe.warm_up
                if epoch >= recipe.warm_up:
                    alpha = alpha_step(report.residuals[active], gamma)
                    padded = np.pad(alpha, (0, len(active) - len(alpha))).astype(np.float32)
                    context = context._replace(alpha=jax.device_put(padded))
                    penalty = alpha_penalty(alpha, gamma)
            if validation is not None:
                *_, report = loop.run_epoch(
                    task.cost, weights, None, context, task.data, validation, recipe.batch_size
                )
                total = sum(report.terms.values()) + penalty
                terms["validation"] = report.terms.get("cross_entropy", total)
            records.append(terms)
            misfit = sum(abs(terms.get(name, 0)) for name in DATA_TERMS) / len(active)
            if misfit > RUNAWAY or not np.isfinite(sum(terms.values())):
                raise Unsuitable(
                    f"Training diverged in epoch {epoch}. Lower the setting learning_rate."
                )
            if validation is None or warming or terms["validation"] < lowest:
                best, lowest = (weights, alpha, report, epoch), terms.get("validation", np.inf)
            elif best and epoch - best[-1] >= recipe.patience:
                break
        assert best is not None
        costs = {name: np.array([record[name] for record in records]) for name in records[0]}
        return Outcome(jax.device_get(best[0]), *best[1:], costs, np.array(alphas, np.float32))

    def epochs_for(self, windows: loop.Windows) -> int:
        usual = USUAL_VISITS // _epoch_length(windows)
        return self.recipe.epochs or int(np.clip(usual, *USUAL_EPOCHS))

    def _shuffled(self, windows: loop.Windows) -> loop.Windows:
        order = self.rng.permutation(len(windows.frames))
        return windows.where(np.resize(order, _epoch_length(windows)))


def _epoch_length(windows: loop.Windows) -> int:
    return min(max(len(windows.frames), FEWEST_WINDOWS), loop.MAX_WINDOWS)
