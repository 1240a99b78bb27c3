"""The paper's schedule: layer by layer, fine-tuning without and with labels, then a new η."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.learning import loop
from doae.learning.costs import Layer, Network
from doae.learning.descent import Descent, Outcome
from doae.learning.memory import Wiring, eta_step, matching_units, wire
from doae.learning.methods import StackRecipe
from doae.network.model import Phase
from doae.network.run import run
from doae.network.stages import Dense, Lags, Stage
from doae.recordings.chunks import Piece
from doae.recordings.splits import split

VALIDATION_FOLDS = 5
MAX_WEIGHTS = 10**8

# JAX recognises a method that it has compiled only on the very same object.
_network = cache(Network)


class FittedStack(NamedTuple):
    encoder: tuple[Stage, ...]
    head: tuple[Stage, ...]
    focus: np.ndarray
    memory: np.ndarray
    history: tuple[Phase, ...]


class Round(NamedTuple):
    etas: list[np.ndarray]
    alphas: list[np.ndarray]
    """What decides each layer's next η: α^(L+1) for the first layer, its own α for the others."""
    layers: list[Layer]
    """After unsupervised fine-tuning."""
    error: float
    supervised_epochs: int


class StackLearner:
    """Fits a stack to standardised pieces; with no classes, it stops short of labels."""

    def __init__(
        self,
        recipe: StackRecipe,
        pieces: Sequence[Piece],
        observed: Sequence[np.ndarray] | None,
        n_classes: int,
        rng: np.random.Generator,
    ) -> None:
        self.recipe, self.n_classes, self.rng = recipe, n_classes, rng
        self.segments = [piece.values for piece in pieces]
        self.labels = np.concatenate([piece.labels for piece in pieces])
        self.orders = [recipe.order] + [recipe.upper_order] * (len(recipe.hidden) - 1)
        self.network = _network(
            widths=(self.segments[0].shape[1], *recipe.hidden[:-1]),
            spans=tuple(order + recipe.rounds - 1 for order in self.orders),
            corrupts=recipe.corruption > 0,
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
        widths = self.network.widths
        etas = [np.full(width, order) for width, order in zip(widths, self.orders, strict=True)]
        best = self._round(1, etas, None)
        chosen = 1
        for number in range(2, self.recipe.rounds + 1):
            etas = [eta_step(*x) for x in zip(best.etas, best.alphas, self.budgets, strict=True)]
            attempt = self._round(number, etas, best if self.recipe.keep_weights else None)
            if attempt.error >= best.error:
                break
            best, chosen = attempt, number
        layers, head = best.layers, ()
        if self.n_classes:
            # Validation has chosen η and the number of epochs; now its labels are used too.
            outcome = self._supervise(chosen, best.etas, layers, best.supervised_epochs)
            layers, (weights, bias) = outcome.weights
            head = (Dense(weights.T.copy(), bias, "softmax"),)
        encoder = [
            s for x in zip(layers, self._wirings(best.etas), strict=True) for s in _stages(*x)
        ]
        eta = best.etas[0]
        focus = np.add.reduceat(best.alphas[0], np.cumsum(eta) - eta) / eta
        return FittedStack(tuple(encoder), head, focus, eta, tuple(self.history))

    def _round(self, number: int, etas: list[np.ndarray], previous: Round | None) -> Round:
        wirings, whole = self._wirings(etas), self.network
        windows = self._windows(self.rows, self.training), self._windows(self.rows, self.validation)
        layers, alphas, segments, data, parts = [], [], self.segments, self.data, windows
        for depth, wiring in enumerate(wirings):
            alone = slice(depth, depth + 1)
            network = _network(whole.widths[alone], whole.spans[alone], depth == 0, whole.corrupts)
            if depth:
                segments = run(_stages(layers[-1], wirings[depth - 1]), segments)
                data, rows = loop.pack(segments, network.look_back)
                parts = self._windows(rows, self.training), self._windows(rows, self.validation)
            layer = self._new_layer(depth, wiring)
            if previous:
                old = self._wirings(previous.etas)[depth]
                layer = _rewired(previous.layers[depth], matching_units(old, wiring))
            arguments = network.reconstruction, [layer], [wiring], data, *parts
            outcome = self._train(number, f"layer {depth + 1}", etas[depth], *arguments)
            layers += outcome.weights
            alphas.append(outcome.alpha)
        arguments = whole.reconstruction, layers, wirings, self.data, *windows
        outcome = self._train(number, "unsupervised", etas[0], *arguments)
        layers, alphas[0] = outcome.weights, outcome.alpha
        if self.n_classes:
            outcome = self._supervise(number, etas, layers)
            error = outcome.validation.terms["cross_entropy"]
        else:
            # Only the newest frame is reconstructed under every η.
            error = outcome.validation.residuals[wirings[0].active & (wirings[0].lags == 0)].sum()
        return Round(etas, alphas, layers, float(error), outcome.epochs)

    def _supervise(
        self, number: int, etas: list[np.ndarray], layers: list[Layer], epochs: int | None = None
    ) -> Outcome:
        """Fine-tune on labels: until validation stops improving, or on all of them for `epochs`."""
        labelled = self.labels >= 0
        head = np.zeros((self.n_classes, self.recipe.hidden[-1]), dtype=np.float32)
        return self._train(
            number,
            "final" if epochs else "supervised",
            etas[0],
            self.network.classification,
            ([Layer(x.encoder, x.hidden_bias, None, None) for x in layers], (head, head[:, 0])),
            self._wirings(etas),
            self.data,
            self._windows(self.rows, labelled if epochs else labelled & self.training),
            self._windows(self.rows, self.validation),
            epochs,
        )

    def _train(self, number: int, name: str, eta: np.ndarray, *arguments: Any) -> Outcome:
        outcome = Descent(self.recipe, self.rng).run(f"Round {number}, {name}", *arguments)
        self.history.append(Phase(number, name, outcome.costs, eta, outcome.alphas))
        return outcome

    def _split(self, pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
        """Which frames train, and which validate. Data too small to split does both."""
        if not self.n_classes:
            pieces = [piece._replace(labels=np.zeros_like(piece.labels)) for piece in pieces]
        labels = np.concatenate([piece.labels for piece in pieces])
        for fold in split(pieces, VALIDATION_FOLDS, self.rng).folds:
            training, validation = fold.masks(pieces)
            validation &= np.isin(labels, labels[training & (labels >= 0)])
            if validation.any():
                return training, validation
        return np.ones(len(labels), dtype=bool), labels >= 0

    def _windows(self, rows: np.ndarray, chosen: np.ndarray) -> loop.Windows:
        return loop.Windows(rows, self.labels).where(chosen)

    def _wirings(self, etas: list[np.ndarray]) -> list[Wiring]:
        return [wire(eta, budget) for eta, budget in zip(etas, self.budgets, strict=True)]

    def _new_layer(self, depth: int, wiring: Wiring) -> Layer:
        visible, hidden = len(wiring.active), self.recipe.hidden[depth]
        limit = np.sqrt(6 / (visible + hidden))
        encoder, decoder = self.rng.uniform(-limit, limit, (2, hidden, visible)) * wiring.active
        arrays = [encoder, np.zeros(hidden), decoder.T, np.zeros(visible)]
        if self.recipe.autoregressive:
            arrays.append(np.zeros((self.network.widths[depth], visible)))
        return Layer(*(array.astype(np.float32, order="C") for array in arrays))


def _rewired(layer: Layer, sources: np.ndarray) -> Layer:
    """The layer with its visible units moved to their new places; new units start at zero."""
    kept = sources >= 0
    return Layer(
        layer.encoder[:, sources] * kept,
        layer.hidden_bias,
        layer.decoder[sources] * kept[:, None],
        layer.visible_bias[sources] * kept,
        None if layer.autoregression is None else layer.autoregression[:, sources] * kept,
    )


def _stages(layer: Layer, wiring: Wiring) -> tuple[Stage, Stage]:
    signals, lags, active = wiring
    weights = layer.encoder[:, active].T.copy()
    return Lags(signals[active], lags[active]), Dense(weights, layer.hidden_bias, "sigmoid")
