"""The tables of `doae predict` and `doae score`, as DataFrames from a fitted estimator."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from doae.errors import DoaeError
from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier, FramePredictor
from doae.estimators.states import StateFinder
from doae.io.annotations.writing import FORMATS, choose_format
from doae.io.text.time_units import duration
from doae.io.text.writer import Columns
from doae.model.model import Model
from doae.model.scale_check import check_scale
from doae.recordings.recording import Recording
from doae.workflows.annotations import write_predictions
from doae.workflows.label_stream import LabelStream
from doae.workflows.naming import named_recordings
from doae.workflows.state_labels import checked_names, named_rows
from doae.workflows.states import Survey, survey_states
from doae.workflows.summary import (
    WHOLE,
    check_grouping,
    period_seconds,
    predicted_groups,
    time_budget,
    transitions,
)
from doae.workflows.tables import (
    Labeller,
    find_intervals,
    frame_columns,
    interval_tables,
    min_bout_seconds,
)
from doae.workflows.timelines import Group


def label_frames(
    estimator: FramePredictor,
    X: Any,
    *,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> pd.DataFrame:
    """A row for each frame: file, time, label and confidence.

    A frame is "unknown" if its confidence is below `min_confidence`, which is by default the
    estimator's `min_confidence_`. Bouts shorter than `min_bout`, in seconds or as in "2s", are
    joined to their neighbours.

    `estimator` is a fitted `FrameClassifier` or `StateFinder`, and `X` is recordings, as for `fit`.
    """
    return _joined(frame_columns(*_inputs(estimator, X, min_confidence, min_bout)))


def label_segments(
    estimator: FramePredictor,
    X: Any,
    *,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> pd.DataFrame:
    """A row for each run of one label: file, start, end, label and mean confidence.

    `estimator`, `X`, `min_confidence` and `min_bout` are as for `label_frames`.
    """
    model, labeller, recordings = _inputs(estimator, X, min_confidence, min_bout)
    return _joined(interval_tables(labeller, find_intervals(model, labeller, recordings)))


def label_epochs(
    estimator: FramePredictor,
    X: Any,
    every: float | str,
    *,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> pd.DataFrame:
    """A row for each epoch, with the class of highest mean probability.

    `every` is an epoch's length, in seconds or as in "30s". The columns are those of
    `label_segments`.

    `estimator`, `X`, `min_confidence` and `min_bout` are as for `label_frames`.
    """
    epoch = duration(every, "every")
    model, labeller, recordings = _inputs(estimator, X, min_confidence, min_bout)
    return _joined(interval_tables(labeller, find_intervals(model, labeller, recordings, epoch)))


def label_stream(
    estimator: FramePredictor,
    channels: Sequence[Any] | None = None,
    rate: float | None = None,
    *,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> LabelStream:
    """Like `estimator.stream`, but with "unknown" and a floor on bouts, as in `label_frames`.

    Its `feed` and `finish` give a dict of arrays: time, label and confidence.

    `channels` names the columns of the arrays that will be fed, and `rate` is theirs; both are by
    default the model's. `estimator`, `min_confidence` and `min_bout` are as for `label_frames`.
    """
    labeller = _labeller(estimator, min_confidence, min_bout)
    return LabelStream(estimator.fitted(), labeller, channels, rate)


def summarise(
    estimator: FramePredictor,
    X: Any,
    period: float | str = WHOLE,
    *,
    by: str = "subject",
    every: float | str | None = None,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> pd.DataFrame:
    """The time budget: a row for each subject, period and class.

    The columns are subject, start, end, label, seconds, bouts, share, mean_bout, median_bout,
    longest_bout and latency. `period` is in seconds, or as in "1h", or "all". With
    `by="recording"` each recording has its own rows, and a column file. With `every`, bouts are
    made of epochs of that length.

    `estimator`, `X`, `min_confidence` and `min_bout` are as for `label_frames`.
    """
    seconds = period_seconds(period, "period")
    groups = _groups(_inputs(estimator, X, min_confidence, min_bout), seconds, by, every)
    return time_budget(groups, estimator.fitted().class_labels, seconds)


def count_transitions(
    estimator: FramePredictor,
    X: Any,
    period: float | str = WHOLE,
    *,
    by: str = "subject",
    every: float | str | None = None,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> pd.DataFrame:
    """How often each class follows each other: subject, start, end, from, to, count and share.

    `period`, `by` and `every` are as for `summarise`. `estimator`, `X`, `min_confidence` and
    `min_bout` are as for `label_frames`.
    """
    seconds = period_seconds(period, "period")
    groups = _groups(_inputs(estimator, X, min_confidence, min_bout), seconds, by, every)
    return transitions(groups, estimator.fitted().class_labels, seconds)


def write_annotations(
    estimator: FramePredictor,
    X: Any,
    path: str | PathLike[str],
    *,
    format: str | None = None,
    every: float | str | None = None,
    min_confidence: float | None = None,
    min_bout: float | str | None = None,
) -> list[Path]:
    """Write the predicted bouts for another program, and list the files that were written.

    `format` is "boris", "elan", "audacity" or "edf"; the suffixes .boris, .eaf and .edf need
    none. `path` is a file, or a folder that gets a file for each recording. One BORIS project
    holds them all.

    With `every`, bouts are made of epochs of that length. `estimator`, `X`, `min_confidence` and
    `min_bout` are as for `label_frames`.
    """
    path = Path(path)
    chosen = choose_format(path, format)
    if chosen is None:
        raise DoaeError(f"{path} does not tell the format. Give one of: {', '.join(FORMATS)}.")
    model, labeller, recordings = _inputs(estimator, X, min_confidence, min_bout)
    return write_predictions(model, labeller, recordings, _epoch(every), chosen, path)


def describe_states(estimator: StateFinder, X: Any) -> pd.DataFrame:
    """A row for each state: share, bouts, median_bout, signals, subject and matches.

    `signals` says what sets it apart. `subject` names whoever has nearly all of it, and `matches`
    the class that most of its labelled frames have; either may be missing.

    `estimator` is a fitted `StateFinder`, and `X` is recordings, as for `fit`.
    """
    return _survey(estimator, X).table


def name_states(estimator: StateFinder, X: Any, names: Mapping[int, str]) -> pd.DataFrame:
    """Rows for labels.csv, for some bouts of each state in `names`. Two may share a name.

    The columns are file, start, end, label and origin. Bouts that have a label are left out.

    `names` is like {0: "rest"}. `estimator` is a fitted `StateFinder`, and `X` is recordings, as
    for `fit`.
    """
    survey = _survey(estimator, X)
    return named_rows(survey, checked_names(names, estimator.n_states_))


def _survey(estimator: StateFinder, X: Any) -> Survey:
    require(estimator, StateFinder)
    model = estimator.fitted()
    return survey_states(model, check_scale(model, named_recordings(X, model)))


def _inputs(
    estimator: FramePredictor, X: Any, min_confidence: float | None, min_bout: float | str | None
) -> tuple[Model, Labeller, Sequence[Recording]]:
    labeller = _labeller(estimator, min_confidence, min_bout)
    model = estimator.fitted()
    return model, labeller, check_scale(model, named_recordings(X, model))


def _labeller(
    estimator: FramePredictor, min_confidence: float | None, min_bout: float | str | None
) -> Labeller:
    require(estimator, FrameClassifier, StateFinder)
    is_probability = isinstance(min_confidence, Real) and 0 <= min_confidence <= 1
    if min_confidence is not None and not is_probability:
        raise DoaeError(f"min_confidence is {min_confidence!r}. Give a number from 0 to 1.")
    return Labeller.of(estimator.fitted(), min_confidence, min_bout_seconds(min_bout, "min_bout"))


def _epoch(every: float | str | None) -> float | None:
    return None if every is None else duration(every, "every")


def _groups(
    inputs: tuple[Model, Labeller, Sequence[Recording]],
    period: float,
    by: str,
    every: float | str | None,
) -> list[Group]:
    check_grouping(by, "by")
    return predicted_groups(*inputs, period, by, _epoch(every))


def _joined(tables: Iterable[Columns]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(table) for table in tables], ignore_index=True)
