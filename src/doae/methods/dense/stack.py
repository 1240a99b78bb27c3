"""The schedule of a stack: layer by layer, tuning without and with labels, then a new η."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.methods.dense import loop, weights
from doae.methods.dense.costs import Classification, Contrast, Reconstruction
from doae.methods.dense.descent import Descent, Outcome, Task
from doae.methods.dense.factors import fit_factors
from doae.methods.dense.layers import Layer, Network
from doae.methods.dense.memory import Wiring, eta_step, matching_units, wire
from doae.methods.dense.recipes import StackRecipe
from doae.methods.signals.windows import WindowSampler
from doae.model.model import Phase
from doae.model.samplers import Generator
from doae.recordings.pieces import Piece
from doae.recordings.splits import split
from doae.stages.base import Dense, Stage
from doae.stages.batch import run

VALIDATION_FOLDS = 5
MAX_WEIGHTS = 10**8
FACTOR_VALUES = 2**23
# Before fine-tuning, the softmax alone gets this share of the epochs, at this many times the rate.
SOFTMAX_SHARE, SOFTMAX_PACE = 0.1, 5.0


class FittedStack(NamedTuple):
    encoder: tuple[Stage, ...]
    head: tuple[Stage, ...]
    layers: list[Layer]
    """As pre-training left them."""
    generator: Generator | None
    focus: np.ndarray
    memory: np.ndarray
    history: tuple[Phase, ...]


class Round(NamedTuple):
    number: int
    etas: list[np.ndarray]
    alphas: list[np.ndarray]
    """What decides each layer's next η: α^(L+1) for the first layer, its own α for the others."""
    layers: list[Layer]
    generator: Generator | None
    error: float
    supervised_epochs: int | None = None


class StackLearner:
    """Fits a stack to scaled pieces; with no classes, it stops short of labels."""

    def __init__(
        self,
        recipe: StackRecipe,
        pieces: Sequence[Piece],
        observed: Sequence[np.ndarray] | None,
        n_classes: int,
        rng: np.random.Generator,
    ) -> None:
        self.recipe, self.n_classes, self.rng = recipe, n_classes, rng
        self.descent = Descent(recipe, rng)
        self.segments = [piece.values for piece in pieces]
        self.labels = np.concatenate([piece.labels for piece in pieces])
        self.orders = [recipe.order] + [recipe.upper_order] * (len(recipe.hidden) - 1)
        self.network = Network(
            widths=(self.segments[0].shape[1], *recipe.hidden[:-1]),
            spans=tuple(order + recipe.rounds - 1 for order in self.orders),
            activations=recipe.activations,
        )
        self.budgets = np.multiply(self.network.widths, self.orders).tolist()
        if np.dot(self.budgets, recipe.hidden) > MAX_WEIGHTS:
            raise DoaeError(
                f"The network would pass the limit of {MAX_WEIGHTS:,} weights. "
                "Lower the settings hidden, order or upper_order."
            )
        self.data, self.rows = loop.pack(self.segments, self.network.look_back, observed)
        self.training, self.validation = self._split(pieces)
        self.history: list[Phase] = []

    def fit(self) -> FittedStack:
        recipe, widths = self.recipe, self.network.widths
        etas = [np.full(width, order) for width, order in zip(widths, self.orders, strict=True)]
        best = self._round(1, etas, None)
        for number in range(2, recipe.rounds + 1):
            etas = [eta_step(*x) for x in zip(best.etas, best.alphas, self.budgets, strict=True)]
            attempt = self._round(number, etas, best if recipe.keep_weights else None)
            if attempt.error >= best.error and recipe.patience and not recipe.all_rounds:
                break
            best = attempt
        wirings, layers, head = self._wirings(best.etas), best.layers, ()
        join = recipe.join_input and self.n_classes > 0
        if self.n_classes:
            # Any validation has chosen η and the number of epochs; now its labels are used too.
            layers, top = self._supervise(best, validate=False).weights
            used = np.append(
                np.ones(recipe.hidden[-1], bool), wirings[0].active[: None if join else 0]
            )
            head = (Dense(top.encoder[:, used].T.copy(), top.hidden_bias, "softmax"),)
        eta = best.etas[0]
        focus = np.add.reduceat(best.alphas[0], np.cumsum(eta) - eta) / eta
        encoder = weights.encoder_stages(recipe, layers, wirings, join)
        return FittedStack(
            encoder, head, best.layers, best.generator, focus, eta, tuple(self.history)
        )

    def _round(self, number: int, etas: list[np.ndarray], previous: Round | None) -> Round:
        if self.recipe.is_factor_model:
            result = self._factorised(etas)
        else:
            result = self._pretrained(number, etas, previous)
        if not self.n_classes or self.validation is None:
            return result
        outcome = self._supervise(result, validate=True)
        error = outcome.report.terms["cross_entropy"]
        return result._replace(error=float(error), supervised_epochs=outcome.epochs)

    def _factorised(self, etas: list[np.ndarray]) -> Round:
        recipe, (signals, lags, _) = self.recipe, self._wirings(etas)[0]
        rows = self.segments[0]
        if recipe.order > 1 or len(self.segments) > 1:
            count = min(len(self.rows), FACTOR_VALUES // len(signals))
            sampler = WindowSampler(self.segments, count, self.rng)
            rows = sampler.windows(signals[None], lags[None])[0].T
        layer, generator = fit_factors(recipe.factor_model, rows, recipe.hidden[0], self.rng)
        return Round(1, etas, [np.ones(len(signals))], [layer], generator, 0.0)

    def _pretrained(self, number: int, etas: list[np.ndarray], previous: Round | None) -> Round:
        recipe, wirings = self.recipe, self._wirings(etas)
        greedy = recipe.pretraining in ("layers", "both")
        layers, alphas, segments, residuals = [], [], self.segments, None
        for depth, wiring in enumerate(wirings):
            if depth:
                [below] = weights.encoders_only(recipe, layers)[-1:]
                stages = weights.layer_stages(below, wirings[depth - 1], recipe.activation)
                segments = run(stages, segments)
            means = sum(segment.sum(axis=0) for segment in segments) / len(self.rows)
            layer = weights.new_layer(recipe, depth, wiring, np.asarray(means), self.rng)
            if previous:
                old = self._wirings(previous.etas)[depth]
                layer = weights.rewired(previous.layers[depth], matching_units(old, wiring))
            alpha = np.ones(wiring.active.sum())
            if greedy:
                task = self._layer_task(depth, wiring, segments)
                outcome = self._train(number, f"layer {depth + 1}", etas[depth], task, [layer])
                [layer], alpha = outcome.weights, outcome.alpha
                residuals = residuals if depth else outcome.report.residuals
            layers.append(layer)
            alphas.append(alpha)
        if recipe.pretraining == "whole" or (recipe.pretraining == "both" and len(layers) > 1):
            cost = self._reconstruction(self.network, 0, recipe.variational)
            task = self._unlabelled_task(cost, wirings, self.data, self.rows)
            outcome = self._train(number, "unsupervised", etas[0], task, layers)
            layers, alphas[0], residuals = outcome.weights, outcome.alpha, outcome.report.residuals
        # Only the newest frame is reconstructed under every η.
        newest = wirings[0].active & (wirings[0].lags == 0)
        error = 0.0 if residuals is None else float(residuals[newest].sum())
        generator = weights.generator(recipe, layers, residuals)
        return Round(number, etas, alphas, layers, generator, error)

    def _layer_task(self, depth: int, wiring: Wiring, segments: list[np.ndarray]) -> Task:
        recipe, network = self.recipe, self.network.layer(depth)
        data, rows = loop.pack(segments, network.look_back) if depth else (self.data, self.rows)
        if not recipe.is_boltzmann:
            variational = recipe.is_variational(depth)
            cost = self._reconstruction(network, depth, variational)
            return self._unlabelled_task(cost, [wiring], data, rows)
        binary, conditional = recipe.binary or depth > 0, recipe.conditional
        cost = Contrast(network, binary, conditional, recipe.gibbs_steps)
        chain = np.full((recipe.batch_size, recipe.hidden[depth]), 0.5, np.float32)
        # The contrast says nothing of the likelihood, so it cannot stop training early.
        task = self._unlabelled_task(cost, [wiring], data, rows)
        return task._replace(validation=None, chain=chain if recipe.persistent else None)

    def _reconstruction(self, network: Network, depth: int, variational: bool) -> Reconstruction:
        recipe, output = self.recipe, weights.output_activation(self.recipe, depth)
        binary = recipe.binary and output == "sigmoid"
        return Reconstruction(network, output, binary, recipe.noise, recipe.walkback, variational)

    def _unlabelled_task(
        self, cost: loop.Cost, wirings: list[Wiring], data: loop.Pack, rows: np.ndarray
    ) -> Task:
        windows = loop.Windows(rows, self.labels)
        validation = None if self.validation is None else windows.where(self.validation)
        levels = self.recipe.hyperparameters("penalty", "noise")
        return Task(cost, wirings, levels, data, windows.where(self.training), validation)

    def _supervise(self, round: Round, validate: bool) -> Outcome:
        """The softmax on fixed features, then everything; on all labels unless `validate`."""
        recipe, wirings = self.recipe, self._wirings(round.etas)
        windows, labelled = loop.Windows(self.rows, self.labels), self.labels >= 0
        task = Task(
            Classification(self.network, recipe.join_input),
            wirings,
            recipe.hyperparameters("dropout", *["penalty"] * recipe.penalised_tuning),
            self.data,
            windows.where(labelled & self.training if validate else labelled),
            windows.where(self.validation) if validate and self.validation is not None else None,
            pace=(1.0, 1.0),
        )
        width = recipe.hidden[-1] + recipe.join_input * self.budgets[0]
        zeros = np.zeros((self.n_classes, width), dtype=np.float32)
        state = weights.encoders_only(recipe, round.layers), Layer(zeros, zeros[:, 0])
        alone, phase = (
            task._replace(pace=(0.0, SOFTMAX_PACE)),
            (round.number, "softmax", round.etas[0]),
        )
        if not recipe.fine_tune:
            return self._train(*phase, alone, state, round.supervised_epochs)
        if recipe.pretraining != "none":
            epochs = int(np.ceil(SOFTMAX_SHARE * self.descent.epochs_for(task.train)))
            state = self._train(*phase, alone._replace(validation=None), state, epochs).weights
        name = "final" if round.supervised_epochs else "supervised"
        return self._train(round.number, name, round.etas[0], task, state, round.supervised_epochs)

    def _train(
        self,
        number: int,
        name: str,
        eta: np.ndarray,
        task: Task,
        state: Any,
        epochs: int | None = None,
    ) -> Outcome:
        """`epochs`, if given, are run at an even pace."""
        title, usual = f"Round {number}, {name}", self.descent.epochs_for(task.train)
        outcome = self.descent.run(title, task, state, epochs or usual, anneal=not epochs)
        self.history.append(Phase(number, name, outcome.costs, eta, outcome.alphas))
        return outcome

    def _split(self, pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray | None]:
        """Which frames train, and which validate. Data too small to split does both."""
        everything = np.ones(len(self.labels), dtype=bool)
        if not self.recipe.patience:
            return everything, None
        if not self.n_classes:
            pieces = [piece._replace(labels=np.zeros_like(piece.labels)) for piece in pieces]
        labels = np.concatenate([piece.labels for piece in pieces])
        for fold in split(pieces, VALIDATION_FOLDS, self.rng).folds:
            training, validation = fold.masks(pieces)
            validation &= np.isin(labels, labels[training & (labels >= 0)])
            if validation.any():
                return training, validation
        return everything, labels >= 0

    def _wirings(self, etas: list[np.ndarray]) -> list[Wiring]:
        return [wire(eta, budget) for eta, budget in zip(etas, self.budgets, strict=True)]
