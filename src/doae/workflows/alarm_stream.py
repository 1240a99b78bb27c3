"""Scores and alarms for arriving frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from doae.faults.alarms import alarm_columns, alarm_threshold, blame_names
from doae.model.flag_check import flags_of, warn_of_blamed_flags
from doae.model.model import Model
from doae.model.stream import Labelled, Stream


class AlarmStream:
    """Gives the rows of `estimator.alarms` as they become due. `doae.alarm_stream` makes one.

    Rows come as a dict of arrays, which may be empty: time, score, alarm and blame.
    """

    def __init__(
        self,
        model: Model,
        false_alarms: float,
        channels: Sequence[Any] | None = None,
        rate: float | None = None,
    ) -> None:
        self._threshold = alarm_threshold(model.fault_model, false_alarms)
        self._names = blame_names(model.intake)
        # A stream runs any stages. The fault model is one, with two outputs in place of classes.
        scorer = replace(
            model, encoder=(model.fault_model,), head=(), class_labels=("score", "signal")
        )
        self._stream = Stream(scorer, channels, rate)
        self._flags = flags_of(model)  # Until one is blamed.
        self._n_frames = 0
        self._n_alarms = 0

    @property
    def rate(self) -> float | None:
        """The frames a second that are arriving, as far as is known."""
        return self._stream.rate

    @property
    def delay(self) -> float:
        """The most seconds that a frame waits; frames, if the model has no rate."""
        return self._stream.delay

    @property
    def share_in_alarm(self) -> float:
        """Of the rows given so far."""
        return self._n_alarms / max(self._n_frames, 1)

    def feed(self, frames: Any, times: Any = None) -> dict[str, np.ndarray]:
        """Take one frame or many, as `Stream.feed` does."""
        return self._rows(self._stream.feed(frames, times))

    def finish(self) -> dict[str, np.ndarray]:
        """The rows still owed. Frames fed afterwards are those of a new recording."""
        return self._rows(self._stream.finish())

    def _rows(self, due: Labelled) -> dict[str, np.ndarray]:
        score, signal = due.probabilities.T
        columns = alarm_columns(score, self._names[signal.astype(int)], self._threshold)
        if self._flags and not set(columns["blame"]).isdisjoint(self._flags):
            warn_of_blamed_flags(self._flags, set(columns["blame"]))
            self._flags = []
        self._n_frames += len(score)
        self._n_alarms += int(columns["alarm"].sum())
        return {"time": due.times} | columns
