"""The tables of `doae predict` and `doae score`, as DataFrames from a fitted estimator."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import pandas as pd

from doae.errors import DoaeError
from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier, SignalEncoder
from doae.faults.alarms import FALSE_ALARMS
from doae.io.objects import as_recordings
from doae.io.text.time_units import duration
from doae.io.text.writer import Columns
from doae.model.model import Model
from doae.model.scale_check import check_scale, check_states
from doae.recordings.recording import Recording
from doae.workflows.episodes import COLUMNS, ranked_episodes
from doae.workflows.summary import summary_tables
from doae.workflows.tables import Labeller, epoch_tables, segment_tables


def label_frames(
    estimator: FrameClassifier, X: Any, *, min_confidence: float | None = None
) -> pd.DataFrame:
    """A row for each frame: file, time, label and confidence.

    A frame is "unknown" if its confidence is below `min_confidence`, which is by default the
    estimator's `min_confidence_`.
    """
    model, labeller, recordings = _inputs(estimator, X, min_confidence)
    return _joined(
        {"file": recording.name, "time": recording.stamps(recording.times)}
        | labeller.row_columns(probabilities)
        for recording, probabilities in zip(
            recordings, model.probabilities(recordings), strict=True
        )
    )


def label_segments(
    estimator: FrameClassifier, X: Any, *, min_confidence: float | None = None
) -> pd.DataFrame:
    """A row for each run of one label: file, start, end, label and mean confidence."""
    return _joined(segment_tables(*_inputs(estimator, X, min_confidence)))


def label_epochs(
    estimator: FrameClassifier, X: Any, every: float | str, *, min_confidence: float | None = None
) -> pd.DataFrame:
    """A row for each epoch, with the class of highest mean probability.

    `every` is an epoch's length, in seconds or as in "30s". The columns are those of
    `label_segments`.
    """
    seconds = duration(every, "every")
    return _joined(epoch_tables(*_inputs(estimator, X, min_confidence), seconds))


def summarise(
    estimator: FrameClassifier, X: Any, period: float | str, *, min_confidence: float | None = None
) -> pd.DataFrame:
    """Time and bouts by subject, period and class: subject, start, end, label, seconds, bouts.

    `period` is in seconds, or as in "1h".
    """
    seconds = duration(period, "period")
    return _joined(summary_tables(*_inputs(estimator, X, min_confidence), seconds))


def find_episodes(
    estimator: FrameClassifier | SignalEncoder, X: Any, *, false_alarms: float = FALSE_ALARMS
) -> pd.DataFrame:
    """A row for each episode of alarms, the worst first: file, start, end, score, severity, blame.

    `false_alarms` is the share of held-out training frames that would raise an alarm.
    """
    require(estimator, FrameClassifier, SignalEncoder)
    model = estimator.with_fault_model()
    recordings = _named(X, model)
    check_states(model, recordings)
    return ranked_episodes(model.alarms(recordings, false_alarms))[COLUMNS]


def _inputs(
    estimator: FrameClassifier, X: Any, min_confidence: float | None
) -> tuple[Model, Labeller, Sequence[Recording]]:
    require(estimator, FrameClassifier)
    is_probability = isinstance(min_confidence, Real) and 0 <= min_confidence <= 1
    if min_confidence is not None and not is_probability:
        raise DoaeError(f"min_confidence is {min_confidence!r}. Give a number from 0 to 1.")
    model = estimator.fitted()
    return model, Labeller.of(model, min_confidence), check_scale(model, _named(X, model))


def _named(X: Any, model: Model) -> list[Recording]:
    """In one table, only their names tell recordings apart."""
    return [
        recording if recording.name else recording.replace(name=f"Recording {number}")
        for number, recording in enumerate(as_recordings(X, channels=model.intake.channels))
    ]


def _joined(tables: Iterable[Columns]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(table) for table in tables], ignore_index=True)
