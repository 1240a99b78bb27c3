"""A fitted model: how to prepare a recording, and the stages to run on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.network.cross_channel import CrossChannel
from doae.network.generators import Continuation, Generator
from doae.network.run import run, total_reach
from doae.network.stages import Scale, Stage
from doae.recordings.intake import Intake, Segment
from doae.recordings.recording import Recording

SUMMARY_COSINES = 4  # Part of the file format.


@dataclass(frozen=True)
class Phase:
    """The record of one run of gradient descent."""

    round: int
    """Which setting of η, from 1."""
    name: str
    """"layer 1", "layer 2", ..., "unsupervised", "softmax", "supervised" or "final"."""
    costs: dict[str, np.ndarray]
    """Each term of the training cost, and any "validation" cost, by epoch."""
    eta: np.ndarray
    """The order of each input signal."""
    alpha: np.ndarray
    """(epochs, visible units): signal by signal, from lag 0. Empty unless α is learned."""


def as_classes(labels: Sequence[Any]) -> np.ndarray:
    return np.array(labels, dtype=object if any(isinstance(x, str) for x in labels) else None)


@dataclass(frozen=True)
class TableModel:
    """A model of independent rows. Field names are part of the model file format."""

    kind: str
    settings: dict[str, Any]
    columns: tuple[str, ...] | None
    scale: Scale
    encoder: tuple[Stage, ...]
    n_components: int
    decoder: tuple[Stage, ...]
    generator: Generator | None
    focus: np.ndarray
    history: tuple[Phase, ...]
    head: tuple[Stage, ...]
    class_labels: tuple[Any, ...]


@dataclass(frozen=True)
class Model:
    """A model of recordings. Field names are part of the model file format."""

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
    generator: Continuation | None = None
    cross_channel: CrossChannel | None = None

    @property
    def classes(self) -> np.ndarray:
        return as_classes(self.class_labels)

    @property
    def signals(self) -> pd.DataFrame:
        table = pd.DataFrame(self.signal_columns, pd.Index(self.intake.signals, name="channel"))
        return table[["focus", "memory", "relevance", "verdict"]]

    @property
    def across(self) -> CrossChannel:
        """What fills gaps and scores anomalies."""
        if self.cross_channel is None:
            raise DoaeError(
                "This model cannot fill gaps or score. Fit a SignalEncoder, or use `doae fit`."
            )
        return self.cross_channel

    def encode(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        return self._by_frame(self.encoder, recordings, self.n_components)

    def probabilities(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        return self._by_frame(self.encoder + self.head, recordings, len(self.class_labels))

    def summaries(self, recordings: Sequence[Recording]) -> np.ndarray:
        """A row for each recording: its mean code, and the slowest ways in which that changes."""
        rows = []
        for codes in self._outputs(self.encoder, recordings):
            code = np.concatenate([output for _, output in codes])
            phase = np.pi * (np.arange(len(code)) + 0.5) / len(code)
            cosines = np.cos(np.arange(SUMMARY_COSINES)[:, None] * phase)
            rows.append((cosines @ code).ravel() / len(code))
        return np.array(rows, dtype=np.float32)

    def _by_frame(
        self, stages: Sequence[Stage], recordings: Sequence[Recording], width: int
    ) -> list[np.ndarray]:
        """The stages' output for every frame of each recording, at the recording's own rate."""
        stride = total_reach(stages).stride
        return [
            np.concatenate([output[segment.rows // stride, :width] for segment, output in outputs])
            for outputs in self._outputs(stages, recordings)
        ]

    def _outputs(
        self, stages: Sequence[Stage], recordings: Sequence[Recording]
    ) -> list[list[tuple[Segment, np.ndarray]]]:
        prepared = [self.intake.segments(recording) for recording in recordings]
        outputs = iter(run(stages, [s.values for segments in prepared for s in segments]))
        return [[(segment, next(outputs)) for segment in segments] for segments in prepared]
