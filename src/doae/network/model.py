"""A fitted model: how to prepare a recording, and the stages to run on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from doae.network.run import run, total_reach
from doae.network.stages import Stage
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording


@dataclass(frozen=True)
class Phase:
    """The record of one run of gradient descent."""

    round: int
    """Which setting of η, from 1."""
    name: str
    """"layer 1", "layer 2", ..., "unsupervised", "supervised" or "final"."""
    costs: dict[str, np.ndarray]
    """Each term of the training cost, and the "validation" cost, by epoch."""
    eta: np.ndarray
    """The order of each input signal."""
    alpha: np.ndarray
    """(epochs, visible units): signal by signal, from lag 0. Empty when training on labels."""


@dataclass(frozen=True)
class Model:
    """Field names are part of the model file format."""

    kind: str
    """The estimator class that this model belongs to."""
    settings: dict[str, Any]
    intake: Intake
    encoder: tuple[Stage, ...]
    n_components: int
    """How many of the encoder's outputs make the code."""
    signal_columns: dict[str, Any]
    ranking: tuple[int, ...]
    """Positions of signals, in the order in which they are worth keeping."""
    history: tuple[Phase, ...] = ()
    head: tuple[Stage, ...] = ()
    class_labels: tuple[Any, ...] = ()
    min_confidence: float = 0.0
    """Below this, the command line calls a frame unknown."""

    @property
    def classes(self) -> np.ndarray:
        text = any(isinstance(label, str) for label in self.class_labels)
        return np.array(self.class_labels, dtype=object if text else None)

    @property
    def signals(self) -> pd.DataFrame:
        table = pd.DataFrame(self.signal_columns, pd.Index(self.intake.signals, name="channel"))
        return table[["focus", "memory", "relevance", "verdict"]]

    def encode(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        return self._by_frame(self.encoder, recordings, self.n_components)

    def probabilities(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        return self._by_frame(self.encoder + self.head, recordings, len(self.class_labels))

    def _by_frame(
        self, stages: Sequence[Stage], recordings: Sequence[Recording], width: int
    ) -> list[np.ndarray]:
        """The stages' output for every frame of each recording, at the recording's own rate."""
        stride = total_reach(stages).stride
        prepared = [self.intake.segments(recording) for recording in recordings]
        outputs = iter(run(stages, [s.values for segments in prepared for s in segments]))
        return [
            np.concatenate([next(outputs)[s.rows // stride, :width] for s in segments])
            for segments in prepared
        ]
