"""What a method is given to learn from, and what it must give back."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from doae.methods.derivation import Derivation
from doae.methods.signals.scores import SignalScores
from doae.model.model import Phase
from doae.model.samplers import CrbmSampler
from doae.recordings.pieces import Piece
from doae.stages.layers import Scale
from doae.stages.stage import Stage


@dataclass(frozen=True)
class TrainingData:
    """The sample that a method learns from, and what is already known of its signals."""

    pieces: list[Piece]
    """Standardised, with no missing values."""
    unscaled: list[Piece]
    """The same frames before scaling, with NaN where a value is missing."""
    n_classes: int
    block: int
    """The data's time scale, in frames: a power of two."""
    scores: SignalScores
    rng: np.random.Generator
    """The source of all the method's random draws."""
    scale: Scale
    """From `unscaled` to `pieces`."""
    derivation: Derivation
    """The signals' names, and what is known of the bodies and sensors behind them."""


@dataclass(frozen=True)
class Learned:
    """A method's share of a `Model`."""

    encoder: tuple[Stage, ...]
    """From standardised frames to rows whose first `n_components` columns are the code."""
    n_components: int
    signal_columns: dict[str, Any]
    """The columns of the signals' table that the method knows better than `SignalScores`."""
    head: tuple[Stage, ...] = ()
    """From the encoder's rows to each class's probability."""
    min_confidence: float = 0.0
    history: tuple[Phase, ...] = ()
    generator: CrbmSampler | None = None


class Learner(Protocol):
    """How a method learns from recordings. Each recipe in the table of methods makes one."""

    def device(self) -> str:
        """Where the learning is done, as in "CPU"."""
        ...

    def sample_size(self, n_signals: int, block: int) -> int:
        """The most frames to learn from, however large the data."""
        ...

    def fit_encoder(self, data: TrainingData, with_context: bool) -> Learned:
        """An encoder with no head.

        Without context, it need not pool codes over time, since its caller will.
        """
        ...

    def fit_classifier(self, data: TrainingData, look_ahead: int | None) -> Learned:
        """An encoder and a head, which together wait for at most `look_ahead` frames.

        With None, the method waits as long as its accuracy needs.
        """
        ...
