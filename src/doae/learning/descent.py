"""One phase of training: epochs, the α step between them, and early stopping."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from doae.errors import DoaeError
from doae.learning import loop
from doae.learning.costs import Context
from doae.learning.focus import alpha_penalty, alpha_step, lag_gamma
from doae.learning.memory import Wiring
from doae.learning.methods import StackRecipe
from doae.progress import track

# An epoch repeats small data and samples large data, so that settings suit both.
EPOCH_WINDOWS = (2**11, 2**15)


class Outcome(NamedTuple):
    """The state at the best epoch, and the record of all of them."""

    weights: Any
    alpha: np.ndarray
    validation: loop.Report
    epochs: int
    costs: dict[str, np.ndarray]
    alphas: np.ndarray


@dataclass(frozen=True)
class Descent:
    recipe: StackRecipe
    rng: np.random.Generator

    def run(
        self,
        title: str,
        cost: loop.Cost,
        weights: Any,
        wirings: list[Wiring],
        data: loop.Pack,
        train: loop.Windows,
        validation: loop.Windows,
        epochs: int | None = None,
    ) -> Outcome:
        """Train until validation stops improving, or else for exactly `epochs`."""
        recipe, active = self.recipe, wirings[0].active
        gamma = lag_gamma(recipe.gamma, wirings[0].lags[active], recipe.gamma_decay)
        alpha = np.ones(active.sum())
        validation = validation.where(self.rng.permutation(len(validation.frames))[: 2**13])
        optimiser = loop.start_optimiser(weights)
        weights, optimiser, wirings = jax.device_put((weights, optimiser, wirings))
        records, alphas, best, lowest = [], [], None, np.inf
        for epoch in track(range(1, 1 + (epochs or recipe.epochs)), title):
            weights, optimiser, report = loop.run_epoch(
                cost,
                weights,
                optimiser,
                self._context(wirings, alpha),
                data,
                self._shuffled(train),
                recipe.batch_size,
                recipe.learning_rate,
                int(self.rng.integers(2**31)),
            )
            terms, warming = dict(report.terms), False
            if report.residuals is not None:
                terms["alpha_penalty"] = alpha_penalty(alpha, gamma)
                alphas.append(alpha)
                warming = recipe.learn_alpha and epoch <= recipe.warm_up
                if recipe.learn_alpha and epoch >= recipe.warm_up:
                    alpha = alpha_step(report.residuals[active], gamma)
            context = self._context(wirings, alpha)
            *_, held_out = loop.run_epoch(
                cost, weights, None, context, data, validation, recipe.batch_size
            )
            error = held_out.terms.get("cross_entropy")
            if error is None:
                error = sum(held_out.terms.values()) + alpha_penalty(alpha, gamma)
            if not np.isfinite(error + sum(terms.values())):
                raise DoaeError("Training diverged. Lower the setting learning_rate.")
            records.append(terms | {"validation": error})
            if best is None or error < lowest or warming or epochs:
                best, lowest = (jax.device_get(weights), alpha, held_out, epoch), error
            elif epoch - best[-1] >= recipe.patience:
                break
        assert best is not None
        costs = {name: np.array([record[name] for record in records]) for name in records[0]}
        return Outcome(*best, costs, np.array(alphas, dtype=np.float32))

    def _shuffled(self, windows: loop.Windows) -> loop.Windows:
        count = len(windows.frames)
        return windows.where(np.resize(self.rng.permutation(count), np.clip(count, *EPOCH_WINDOWS)))

    def _context(self, wirings: list[Wiring], alpha: np.ndarray) -> Context:
        recipe = self.recipe
        return Context(
            wirings,
            np.pad(alpha, (0, len(wirings[0].active) - len(alpha))).astype(np.float32),
            recipe.weight_decay,
            recipe.sparsity_target,
            recipe.sparsity_weight,
            recipe.corruption,
        )
