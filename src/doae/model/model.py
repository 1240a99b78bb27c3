"""A fitted model: how to prepare a recording, and the stages to run on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.faults.alarms import FALSE_ALARMS, Alarms, find_alarms
from doae.faults.fault_model import FaultModel
from doae.model.preparation import Preparation
from doae.model.samplers import CrbmSampler, Generator
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording
from doae.stages.layers import Dense, Scale, unnested
from doae.stages.stage import Stage, delay_frames, through, total_reach
from doae.stages.windows import Result, WindowResult, apply_in_windows

# How many cosine coefficients summarise a recording's code. Part of the file format.
SUMMARY_COSINES = 4
# An encoder's output may hold the code's context beside the code. This bounds a window's memory.
OUTPUTS_A_COMPONENT = 4


@dataclass(frozen=True)
class Phase:
    """The record of one run of gradient descent."""

    round: int
    """Which setting of η, from 1."""
    name: str
    """"layer 1", "layer 2", ..., "unsupervised", "softmax", "supervised" or "final".

    In the default method, "pre-training" or "labels".
    """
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

    @property
    def stages(self) -> tuple[Stage, ...]:
        """From raw rows to probabilities, or to codes if there is no head."""
        return (self.scale, *self.encoder, *self.head)

    @property
    def first_layer(self) -> Dense:
        return next(stage for stage in unnested(self.encoder) if isinstance(stage, Dense))


@dataclass(frozen=True)
class Model:
    """A model of recordings. Field names are part of the model file format."""

    kind: str
    """The tag of the estimator that loads this model. Nothing else depends on it."""
    settings: dict[str, Any]
    intake: Intake
    encoder: tuple[Stage, ...]
    """From the intake's rows to codes. It starts with any derivation, and then a `Scale`."""
    n_components: int
    """How many of the encoder's outputs make the code."""
    signal_columns: dict[str, Any]
    ranking: tuple[int, ...]
    """Positions of signals, in the order in which they are worth keeping."""
    history: tuple[Phase, ...] = ()
    head: tuple[Stage, ...] = ()
    """From codes to probabilities. Empty unless the model is a classifier."""
    class_labels: tuple[Any, ...] = ()
    min_confidence: float = 0.0
    """Below this, the command line calls a frame unknown."""
    fingerprint: np.ndarray | None = None
    """A few hashes of the training frames, by which scoring on them is noticed."""
    generator: CrbmSampler | None = None
    cross_channel: FaultModel | None = None
    """The fault model, if one was fitted. Read it as `fault_model`."""
    labels_recordings: bool = False
    """Whether the head labels whole recordings, from their `summaries`, rather than frames."""
    finds_states: bool = False
    """Whether the classes are states that were found without labels."""
    preparation: Preparation | None = None
    """What the stages before `Scale` derive. The signals' table is of the intake's signals."""

    @property
    def labels_frames(self) -> bool:
        return bool(self.head) and not self.labels_recordings

    @property
    def scale(self) -> Scale:
        """The stage that standardises the signals."""
        return next(stage for stage in self.encoder if isinstance(stage, Scale))

    @property
    def scaling(self) -> tuple[Stage, ...]:
        """From the intake's rows to the standardised signals that the method saw."""
        kinds = [type(stage) for stage in self.encoder]
        return self.encoder[: kinds.index(Scale) + 1]

    @property
    def prepared(self) -> Preparation:
        """The signals that the method saw, which are the intake's unless some are derived."""
        signals = self.intake.signals
        kept = tuple(range(len(signals)))
        return self.preparation or Preparation(signals, kept, self.signal_columns, self.ranking, {})

    @property
    def stages(self) -> tuple[Stage, ...]:
        """From the intake's rows to each frame's probabilities, or else to its code."""
        return self.encoder if self.labels_recordings else self.encoder + self.head

    @property
    def classes(self) -> np.ndarray:
        return as_classes(self.class_labels)

    @property
    def signals(self) -> pd.DataFrame:
        table = pd.DataFrame(self.signal_columns, pd.Index(self.intake.signals, name="channel"))
        return table[["focus", "memory", "relevance", "verdict"]]

    @property
    def block(self) -> int:
        """The frames that share one code, and so one label."""
        return total_reach(self.encoder).stride

    @property
    def delay(self) -> float:
        """The most seconds that a frame waits for its output."""
        return delay_frames(self.stages) / (self.intake.rate or 1)

    @property
    def fault_model(self) -> FaultModel:
        """What fills gaps and scores anomalies."""
        if self.cross_channel is None:
            raise DoaeError(
                "This model cannot fill gaps or score. Fit it again, as a FrameClassifier or a "
                "SignalEncoder."
            )
        return self.cross_channel

    def alarms(
        self, recordings: Sequence[Recording], false_alarms: float = FALSE_ALARMS
    ) -> list[Alarms]:
        return find_alarms(self.fault_model, self.intake, recordings, false_alarms)

    def predict_in_windows(
        self, recordings: Sequence[Recording], finish: Callable[[WindowResult], Result]
    ) -> Iterator[Iterator[Result]]:
        """For each recording, what `finish` makes of the probabilities in each of its windows."""
        width = len(self.class_labels)
        return apply_in_windows(self.intake, self.stages, recordings, finish, width)

    def encode_in_windows(
        self, recordings: Sequence[Recording], finish: Callable[[WindowResult], Result]
    ) -> Iterator[Iterator[Result]]:
        """Likewise for the codes, which are the first `n_components` columns."""
        width = OUTPUTS_A_COMPONENT * self.n_components
        return apply_in_windows(self.intake, self.encoder, recordings, finish, width)

    def encode(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        """For each recording, (frames, components)."""
        codes = partial(WindowResult.by_frame, width=self.n_components)
        return _joined(self.encode_in_windows(recordings, codes))

    def probabilities(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        """For each recording, (frames, classes)."""
        return _joined(self.predict_in_windows(recordings, WindowResult.by_frame))

    def likeliest(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        """Each frame's position in `classes`."""
        return _joined(self.predict_in_windows(recordings, _likeliest))

    def summaries(self, recordings: Sequence[Recording]) -> np.ndarray:
        """A row for each recording: the first terms of its code's discrete cosine transform.

        These are the mean code, and the slowest ways in which that changes.
        """
        rows = []
        for parts in self.encode_in_windows(recordings, _own_rows):
            code = np.concatenate(list(parts))
            phase = np.pi * (np.arange(len(code)) + 0.5) / len(code)
            cosines = np.cos(np.arange(SUMMARY_COSINES)[:, None] * phase)
            rows.append((cosines @ code).ravel() / len(code))
        return np.array(rows, dtype=np.float32)

    def recording_probabilities(self, recordings: Sequence[Recording]) -> np.ndarray:
        """(recordings, classes), from a model that labels recordings."""
        return through(self.head, self.summaries(recordings))


def _joined(recordings: Iterator[Iterator[np.ndarray]]) -> list[np.ndarray]:
    """Each recording's windows in one array. A lone window is not copied."""
    return [
        parts[0] if len(parts) == 1 else np.concatenate(parts) for parts in map(list, recordings)
    ]


def _likeliest(output: WindowResult) -> np.ndarray:
    return output.rows.argmax(axis=1).astype(np.int16)[output.of_frame]


def _own_rows(output: WindowResult) -> np.ndarray:
    return output.rows[output.of_frame[0] : output.of_frame[-1] + 1]
