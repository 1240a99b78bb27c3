"""What `doae score` and `doae stream --score` give, from a fitted estimator."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier, FrameEstimator, SignalEncoder
from doae.estimators.states import StateFinder
from doae.faults.alarms import FALSE_ALARMS
from doae.model.channel_check import check_states
from doae.model.model import Model
from doae.workflows.alarm_stream import AlarmStream
from doae.workflows.episodes import Faults, score_faults
from doae.workflows.naming import named_recordings


def find_faults(
    estimator: FrameEstimator,
    X: Any,
    y: Any = None,
    *,
    false_alarms: float = FALSE_ALARMS,
    check_labels: bool = False,
    normal: Any = None,
) -> Faults:
    """The share of time in alarm, the episodes, and any channels that deviate all the time.

    `estimator` is any fitted estimator of frames, and `X` is recordings, as for `fit`.
    `false_alarms` is the share of held-out training frames that would raise an alarm.

    With `y`, `check_labels` or `normal`, the labels mark known faults, and the result's `check`
    says which were found. `normal` is the label, or list of labels, that means no fault; by
    default 0, "normal", "ok" and the like.
    """
    model = _model(estimator)
    recordings = named_recordings(X, model, y)
    check_states(model, recordings)
    if normal is not None and not isinstance(normal, list | tuple):
        normal = [normal]
    check_labels = check_labels or y is not None or normal is not None
    return score_faults(model, recordings, false_alarms, check_labels, normal)


def find_episodes(
    estimator: FrameEstimator, X: Any, *, false_alarms: float = FALSE_ALARMS
) -> pd.DataFrame:
    """A row for each episode of alarms, the worst first: file, start, end, score, severity, blame.

    `estimator` is any fitted estimator of frames, and `X` is recordings, as for `fit`.
    `false_alarms` is the share of held-out training frames that would raise an alarm.
    """
    return find_faults(estimator, X, false_alarms=false_alarms).episodes


def alarm_stream(
    estimator: FrameEstimator,
    channels: Sequence[Any] | None = None,
    rate: float | None = None,
    *,
    false_alarms: float = FALSE_ALARMS,
) -> AlarmStream:
    """An object that is fed frames, and gives the rows of `estimator.alarms` a few frames later.

    `channels` names the columns of the arrays that will be fed, and `rate` is theirs. Both are by
    default the model's. Its `feed` and `finish` give a dict of arrays: time, score, alarm, blame.

    `estimator` is any fitted estimator of frames. `false_alarms` is the share of held-out training
    frames that would raise an alarm.
    """
    return AlarmStream(_model(estimator), false_alarms, channels, rate)


def _model(estimator: FrameEstimator) -> Model:
    require(estimator, FrameClassifier, SignalEncoder, StateFinder)
    return estimator.with_fault_model()
