"""The schedule of a stack: layer by layer, tuning without and with labels, then a new η."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.methods.dense import weights
from doae.methods.dense.costs import Classification, Contrast, Reconstruction
from doae.methods.dense.descent import Checkpoint, Descent, Task
from doae.methods.dense.factors import fit_factors
from doae.methods.dense.layers import Layer, Network
from doae.methods.dense.memory import Wiring, eta_step, matching_units, sum_by_signal, wire
from doae.methods.dense.recipes import StackRecipe
from doae.methods.signals.windows import WindowSampler
from doae.methods.training import loop
from doae.model.model import Phase
from doae.model.samplers import Generator
from doae.recordings.pieces import Piece
from doae.recordings.splits import split
from doae.stages.batch import run
from doae.stages.stage import Stage

VALIDATION_FOLDS = 5  # One is held out, which is a fifth of the data.
MAX_WEIGHTS = 10**8  # Of the encoders. With decoders, gradients and Adam's moments, about 3 GB.
FACTOR_VALUES = 2**23  # A factor model is solved on a sample of windows this large: 64 MB.
# A softmax that has learned nothing gives the layers no useful gradient. So before fine-tuning
# it is trained alone, for this share of the epochs,
SOFTMAX_SHARE = 0.1
# and at this many times the learning rate, which a convex problem bears.
SOFTMAX_LR_SCALE = 5.0


class FittedStack(NamedTuple):
    encoder: tuple[Stage, ...]
    head: tuple[Stage, ...]
    layers: list[Layer]
    """As pre-training left them."""
    generator: Generator | None
    focus: np.ndarray
    """Each signal's mean α."""
    memory: np.ndarray
    """Each signal's η."""
    history: tuple[Phase, ...]


class Round(NamedTuple):
    """The stack as pre-trained with one choice of η."""

    number: int
    etas: list[np.ndarray]
    alphas: list[np.ndarray]
    """What decides each layer's next η: α^(L+1) for the first layer, its own α for the others."""
    layers: list[Layer]
    generator: Generator | None
    error: float
    """What rounds are compared by: cross-entropy with labels, or else reconstruction."""
    supervised_epochs: int | None = None
    """The number of epochs on labels that validation chose."""


class StackLearner:
    """Fits a stack to scaled pieces; with no classes, it stops short of labels.

    `observed` has a mask for each piece, false where a value was filled in, or is None.
    """

    def __init__(
        self,
        recipe: StackRecipe,
        pieces: Sequence[Piece],
        observed: Sequence[np.ndarray] | None,
        n_classes: int,
        rng: np.random.Generator,
    ) -> None:
        self.recipe = recipe
        self.n_classes = n_classes
        self.rng = rng
        self.descent = Descent(recipe, rng)
        self.segments = [piece.values for piece in pieces]
        self.labels = np.concatenate([piece.labels for piece in pieces])
        self.orders = [recipe.order] + [recipe.upper_order] * (len(recipe.hidden) - 1)
        self.network = Network(
            widths=(self.segments[0].shape[1], *recipe.hidden[:-1]),
            # A signal's η grows by at most one frame a round.
            spans=tuple(order + recipe.rounds - 1 for order in self.orders),
            activations=recipe.activations,
        )
        # Each layer's number of visible units, which its signals share out.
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
        chosen = self._choose_round()
        wirings = self._wirings(chosen.etas)
        if self.n_classes:
            # Any validation has chosen η and the number of epochs; now its labels are used too.
            layers, softmax = self._supervise(chosen, validate=False).weights
            encoder = weights.encoder_stages(self.recipe, layers, wirings, self.recipe.join_input)
            head = (weights.softmax_stage(self.recipe, softmax, wirings[0]),)
        else:
            encoder = weights.encoder_stages(self.recipe, chosen.layers, wirings)
            head = ()
        eta = chosen.etas[0]
        return FittedStack(
            encoder=encoder,
            head=head,
            layers=chosen.layers,
            generator=chosen.generator,
            focus=sum_by_signal(chosen.alphas[0], eta) / eta,
            memory=eta,
            history=tuple(self.history),
        )

    def _choose_round(self) -> Round:
        """Move η from round to round, for as long as validation improves."""
        recipe = self.recipe
        stops_early = recipe.patience > 0 and not recipe.all_rounds
        etas = list(map(np.full, self.network.widths, self.orders))
        chosen = self._round(1, etas, previous=None)
        for number in range(2, recipe.rounds + 1):
            etas = list(map(eta_step, chosen.etas, chosen.alphas, self.budgets))
            attempt = self._round(number, etas, chosen if recipe.keep_weights else None)
            if stops_early and attempt.error >= chosen.error:
                break
            chosen = attempt
        return chosen

    def _round(self, number: int, etas: list[np.ndarray], previous: Round | None) -> Round:
        if self.recipe.factor_model:
            result = self._factorise(self.recipe.factor_model, etas)
        else:
            result = self._pretrain(number, etas, previous)
        if not self.n_classes or self.validation is None:
            return result
        best = self._supervise(result, validate=True)
        error = float(best.losses.terms["cross_entropy"])
        return result._replace(error=error, supervised_epochs=best.epoch)

    def _factorise(self, solver: str, etas: list[np.ndarray]) -> Round:
        signals, lags, _ = self._wirings(etas)[0]
        if self.recipe.order == 1 and len(self.segments) == 1:
            rows = self.segments[0]
        else:
            n_windows = min(len(self.rows), FACTOR_VALUES // len(signals))
            sampler = WindowSampler(self.segments, n_windows, self.rng)
            rows = sampler.windows(signals, lags)
        layer, generator = fit_factors(solver, rows, self.recipe.hidden[0], self.rng)
        return Round(1, etas, [np.ones(len(signals))], [layer], generator, error=0.0)

    def _pretrain(self, number: int, etas: list[np.ndarray], previous: Round | None) -> Round:
        """New layers, or those of `previous`, trained one by one and then together."""
        recipe = self.recipe
        wirings = self._wirings(etas)
        layers, alphas = [], []
        inputs = self.segments
        residuals = None  # Of the first layer's units, from the last phase that decoded them.
        for depth, wiring in enumerate(wirings):
            if depth > 0:
                below = weights.encoders_only(recipe, layers)[-1]
                stages = weights.layer_stages(below, wirings[depth - 1], recipe.activation)
                inputs = run(stages, inputs)
            layer = self._starting_layer(depth, wiring, inputs, previous)
            alpha = np.ones(wiring.active.sum())
            if recipe.pretraining in ("layers", "both"):
                task = self._layer_task(depth, wiring, inputs)
                best = self._train(number, f"layer {depth + 1}", etas[depth], task, [layer])
                [layer] = best.weights
                alpha = best.alpha
                if depth == 0:
                    residuals = best.losses.residuals
            layers.append(layer)
            alphas.append(alpha)

        if recipe.pretraining == "whole" or (recipe.pretraining == "both" and len(layers) > 1):
            cost = self._reconstruction(self.network, 0, recipe.variational)
            task = self._unlabelled_task(cost, wirings, self.data, self.rows)
            best = self._train(number, "unsupervised", etas[0], task, layers)
            layers = best.weights
            alphas[0] = best.alpha
            residuals = best.losses.residuals

        # Only the newest frame is reconstructed under every η.
        newest = wirings[0].active & (wirings[0].lags == 0)
        error = 0.0 if residuals is None else float(residuals[newest].sum())
        generator = weights.generator(recipe, layers, residuals)
        return Round(number, etas, alphas, layers, generator, error)

    def _starting_layer(
        self, depth: int, wiring: Wiring, inputs: list[np.ndarray], previous: Round | None
    ) -> Layer:
        means = np.asarray(sum(segment.sum(axis=0) for segment in inputs)) / len(self.rows)
        # Drawn in any case, so that `keep_weights` changes no later random number.
        fresh = weights.new_layer(self.recipe, depth, wiring, means, self.rng)
        if previous is None:
            return fresh
        old_wiring = self._wirings(previous.etas)[depth]
        return weights.rewired(previous.layers[depth], matching_units(old_wiring, wiring))

    def _layer_task(self, depth: int, wiring: Wiring, inputs: list[np.ndarray]) -> Task:
        recipe = self.recipe
        network = self.network.layer(depth)
        if depth == 0:
            data, rows = self.data, self.rows
        else:
            data, rows = loop.pack(inputs, network.look_back)
        if not recipe.is_boltzmann:
            cost = self._reconstruction(network, depth, recipe.is_variational(depth))
            return self._unlabelled_task(cost, [wiring], data, rows)

        binary = recipe.binary or depth > 0  # A machine's hidden units are the next one's visible.
        cost = Contrast(network, binary, recipe.conditional, recipe.gibbs_steps)
        chain = None
        if recipe.persistent:
            # Each hidden unit starts as likely on as off.
            chain = np.full((recipe.batch_size, recipe.hidden[depth]), 0.5, np.float32)
        task = self._unlabelled_task(cost, [wiring], data, rows)
        # The contrast says nothing of the likelihood, so it cannot stop training early.
        return task._replace(validation=None, chain=chain)

    def _reconstruction(self, network: Network, depth: int, variational: bool) -> Reconstruction:
        recipe = self.recipe
        output = weights.output_activation(recipe, depth)
        binary = recipe.binary and output == "sigmoid"
        return Reconstruction(network, output, binary, recipe.noise, recipe.walkback, variational)

    def _unlabelled_task(
        self, cost: loop.Cost, wirings: list[Wiring], data: loop.Pack, rows: np.ndarray
    ) -> Task:
        windows = loop.Windows(rows, self.labels)
        return Task(
            cost=cost,
            wirings=wirings,
            hyperparameters=self.recipe.hyperparameters("penalty", "pretraining penalty", "noise"),
            data=data,
            train=windows.where(self.training),
            validation=None if self.validation is None else windows.where(self.validation),
        )

    def _labelled_task(self, etas: list[np.ndarray], validate: bool) -> Task:
        recipe = self.recipe
        windows = loop.Windows(self.rows, self.labels)
        chosen = self.labels >= 0
        validation = None
        if validate and self.validation is not None:
            chosen &= self.training
            validation = windows.where(self.validation)
        hyperparameters = recipe.hyperparameters("dropout")
        if recipe.penalised_tuning:
            hyperparameters |= recipe.hyperparameters("penalty")
        return Task(
            cost=Classification(self.network, recipe.join_input),
            wirings=self._wirings(etas),
            hyperparameters=hyperparameters,
            data=self.data,
            train=windows.where(chosen),
            validation=validation,
            lr_scale=(1.0, 1.0),  # For the layers, and for the softmax.
        )

    def _supervise(self, pretrained: Round, validate: bool) -> Checkpoint:
        """The softmax on fixed features, then everything; on all labels unless `validate`."""
        recipe = self.recipe
        number, eta = pretrained.number, pretrained.etas[0]
        epochs = pretrained.supervised_epochs
        task = self._labelled_task(pretrained.etas, validate)
        softmax_task = task._replace(lr_scale=(0.0, SOFTMAX_LR_SCALE))
        softmax = weights.new_softmax(recipe, self.n_classes, task.wirings[0])
        state = (weights.encoders_only(recipe, pretrained.layers), softmax)

        if not recipe.fine_tune:
            return self._train(number, "softmax", eta, softmax_task, state, epochs)
        if recipe.pretraining != "none":
            softmax_epochs = math.ceil(SOFTMAX_SHARE * self.descent.epochs_for(task.train))
            softmax_task = softmax_task._replace(validation=None)
            state = self._train(number, "softmax", eta, softmax_task, state, softmax_epochs).weights
        return self._train(number, "final" if epochs else "supervised", eta, task, state, epochs)

    def _train(
        self,
        number: int,
        name: str,
        eta: np.ndarray,
        task: Task,
        state: Any,
        epochs: int | None = None,
    ) -> Checkpoint:
        """Run a phase and record it. `epochs`, if given, are run at a constant learning rate."""
        outcome = self.descent.run(
            f"Round {number}, {name}",
            task,
            state,
            epochs or self.descent.epochs_for(task.train),
            anneal=epochs is None,
        )
        self.history.append(Phase(number, name, outcome.costs, eta, outcome.alphas))
        return outcome.best

    def _split(self, pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray | None]:
        """Which frames train, and which validate. Data too small to split does both."""
        everything = np.ones(len(self.labels), dtype=bool)
        if not self.recipe.patience:
            return everything, None
        if not self.n_classes:
            # Any frame can validate a reconstruction, so all count as one class.
            pieces = [piece._replace(labels=np.zeros_like(piece.labels)) for piece in pieces]
        labels = np.concatenate([piece.labels for piece in pieces])
        for fold in split(pieces, VALIDATION_FOLDS, self.rng).folds:
            training, validation = fold.masks(pieces)
            trained_classes = labels[training & (labels >= 0)]
            validation &= np.isin(labels, trained_classes)
            if validation.any():
                return training, validation
        return everything, labels >= 0

    def _wirings(self, etas: list[np.ndarray]) -> list[Wiring]:
        return list(map(wire, etas, self.budgets))
