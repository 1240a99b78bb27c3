"""Columns that mark faults, but were taken for sensors because training held no fault.

Such a flag is constant in training. It then raises an alarm whenever it is set, so that the model
seems to find every fault.
"""

import logging
import shlex
from collections.abc import Collection, Sequence

import numpy as np

from doae.errors import DoaeError
from doae.model.model import Model
from doae.recordings.intake import Intake
from doae.recordings.names import channel_key, words_of
from doae.recordings.odd_files import quoted
from doae.recordings.recording import Recording

FLAG_WORDS = {
    *("anomaly", "anomalies", "anomalous", "abnormal", "outlier", "changepoint", "attack"),
    *("fault", "faults", "faulty", "failure", "failed", "defect", "alarm", "alarms", "alert"),
    *("label", "labels", "class", "truth"),
}

log = logging.getLogger("doae")


def is_named_like_labels(column: str) -> bool:
    """
    >>> [is_named_like_labels(x) for x in ("isAnomaly", "change_point", "default speed")]
    [True, True, False]
    """
    return not FLAG_WORDS.isdisjoint([*words_of(column), channel_key(column)])


def constant_flags(intake: Intake, signals: Sequence[str], gain: np.ndarray) -> list[str]:
    """The columns that are named like labels, of `signals` whose `gain` says they never moved."""
    constant = [intake.column_of(signals[at]) for at in np.flatnonzero(gain == 0).tolist()]
    return list(filter(is_named_like_labels, dict.fromkeys(constant)))


def flags_of(model: Model) -> list[str]:
    return constant_flags(model.intake, model.prepared.signals, model.scale.gain)


def warn_of_fitted_flags(flags: Sequence[str]) -> None:
    if flags:
        log.warning(
            "Constant and named like labels, yet taken for a sensor: %s. A column that marks "
            "faults would give them away. If so, fit with %s.",
            quoted(flags),
            _exclusion(flags),
        )


def warn_of_blamed_flags(flags: Sequence[str], blamed: Collection[str]) -> None:
    if own := [name for name in flags if name in blamed]:
        log.warning(
            "Alarms blame what was constant in training and is named like labels: %s. If that "
            "marks the faults, they were given away and not found: fit again with %s.",
            quoted(own),
            _exclusion(flags),
        )


def check_label_column(model: Model, column: str | None) -> None:
    """Refuse to take labels from a column that the model reads."""
    for name in map(model.intake.column_of, model.intake.channels):
        if column and channel_key(name) == channel_key(column):
            unwanted = list(dict.fromkeys([name, *flags_of(model)]))
            raise DoaeError(
                f'The model took "{name}" for a sensor, so that column cannot also be the labels. '
                f"Fit again with {_exclusion(unwanted)}."
            )


def check_flags_are_read(model: Model, recordings: Sequence[Recording]) -> None:
    """A flag that labelled recordings lack was read as their labels."""
    for flag in flags_of(model):
        for recording in recordings:
            columns = [state.column for state in recording.states.values()]
            columns += recording.channels + recording.silent
            if recording.has_labels and channel_key(flag) not in map(channel_key, columns):
                check_label_column(model, flag)


def _exclusion(columns: Sequence[str]) -> str:
    """The option, as a shell takes it.

    >>> _exclusion(["anomaly", "changepoint"]), _exclusion(["is fault"])
    ('--exclude anomaly,changepoint', "--exclude 'is fault'")
    """
    return f"--exclude {shlex.quote(','.join(columns))}"
