"""Labelling frames as they arrive."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import check_given_rate
from doae.model.live import LiveSegment
from doae.model.model import Model
from doae.recordings.intake import MAX_UPSAMPLING, name_columns
from doae.recordings.recording import Recording
from doae.recordings.resample import RATE_TOLERANCE, RESAMPLING_ROWS, is_other_rate
from doae.recordings.timing import GAP_STEPS, find_timing, usual_step
from doae.stages.batch import CHUNK_FRAMES

SOURCE = "The stream"
# The rate is judged from this many of the first frames, and too low a one refused after these.
OPENING_FRAMES, FEW_FRAMES = 256, 8

Due = list[tuple[np.ndarray, np.ndarray]]


class Labelled(NamedTuple):
    """The next frames of a stream, in order. There may be none."""

    times: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    """(frames, classes)."""


class Pace(NamedTuple):
    rate: float | None
    longest_step: float = np.inf
    """A longer one is a gap."""


class Stream:
    """Gives the labels of `predict`, `delay` seconds late. `FrameClassifier.stream` makes one."""

    def __init__(
        self, model: Model, channels: Sequence[Any] | None = None, rate: float | None = None
    ) -> None:
        check_given_rate(rate)
        model.intake.check_rate(SOURCE, rate)
        self._model, self._classes, self._rate = model, model.classes, rate
        self._channels = model.intake.channels if channels is None else tuple(map(str, channels))
        self._columns = self._columns_of(self._channels)
        self._n_frames = 0
        self._start()

    @property
    def delay(self) -> float:
        """The most seconds that a frame waits. Frames at another rate wait for resampling too."""
        rate = self._model.intake.rate
        return self._model.delay + is_other_rate(self._pace.rate, rate) * RESAMPLING_ROWS / (
            rate or 1
        )

    def feed(self, frames: Any, times: Any = None) -> Labelled:
        """Take one frame or many, and give the labels that have become due.

        `frames` is an array, a DataFrame or a Recording. `times`, in seconds, show the stream's
        rate and gaps; without them frames are evenly spaced. Bad input changes nothing.
        """
        values, times = self._checked(frames, times)
        if not len(values):
            return self._labelled([])
        if times is None:
            times = np.arange(self._n_frames, self._n_frames + len(values)) / (self._rate or 1)
            due = self._push(values, times, np.inf)
        elif len(self._opening[1]) < OPENING_FRAMES:
            due = self._open(values, times)
        else:
            due = self._push(values, times, self._pace.longest_step)
        self._n_frames += len(values)
        return self._labelled(due)

    def finish(self) -> Labelled:
        """The labels still owed. Frames fed afterwards are those of a new recording."""
        labelled = self._labelled([self._segment.due(is_over=True)])
        self._start()
        return labelled

    def _start(self) -> None:
        self._opening = np.empty((0, len(self._columns))), np.empty(0)
        self._n_given = 0
        self._restart(Pace(self._rate or self._model.intake.rate))

    def _restart(self, pace: Pace) -> None:
        self._pace, self._segment, self._latest = pace, LiveSegment(self._model, pace.rate), -np.inf
        self._n_made = 0
        """Labels since this restart. Those that were given before it are not given again."""

    def _open(self, values: np.ndarray, times: np.ndarray) -> Due:
        """Labels do not wait for the rate to be sure: if it changes, the work is done again."""
        opening = np.concatenate([self._opening[0], values]), np.append(self._opening[1], times)
        pace = self._judged(opening[1][:OPENING_FRAMES])
        if pace != self._pace:
            self._restart(pace)
            values, times = opening
        self._opening = opening[0][:OPENING_FRAMES].copy(), opening[1][:OPENING_FRAMES].copy()
        return self._push(values, times, pace.longest_step)

    def _judged(self, times: np.ndarray) -> Pace:
        intake, (rate, gaps, _) = self._model.intake, find_timing(times)
        expected = self._rate or intake.rate
        if not rate:
            return Pace(expected)
        steps = np.delete(np.diff(times), gaps - 1)
        doubt = max(np.ptp(steps) / steps.sum(), 1e-5)
        if len(times) >= FEW_FRAMES:
            intake.check_rate(SOURCE, rate)
        is_plausible = MAX_UPSAMPLING * rate >= (intake.rate or 0)
        if not is_plausible or (
            expected and abs(rate / expected - 1) <= max(doubt, RATE_TOLERANCE)
        ):
            rate = expected
        elif abs(round(rate) / rate - 1) <= doubt:
            rate = round(rate)
        return Pace(rate, GAP_STEPS * float(f"{usual_step(np.diff(times)):.3g}"))

    def _push(self, values: np.ndarray, times: np.ndarray, longest_step: float) -> Due:
        due = []
        gaps = set(np.flatnonzero(_steps(self._latest, times) > longest_step).tolist())
        for start, stop in pairwise(
            sorted({*gaps, *range(0, len(times), CHUNK_FRAMES), len(times)})
        ):
            if start in gaps:
                due.append(self._segment.due(is_over=True))
                self._segment = LiveSegment(self._model, self._pace.rate)
            self._segment.add(values[start:stop], times[start:stop])
            due.append(self._segment.due(is_over=False))
        self._latest = times[-1]
        return due

    def _labelled(self, due: Due) -> Labelled:
        none = np.empty(0), np.empty((0, len(self._classes)), np.float32)
        times, rows = due[0] if len(due) == 1 else map(np.concatenate, zip(none, *due, strict=True))
        fresh = max(self._n_given - self._n_made, 0)
        self._n_made += len(times)
        self._n_given = max(self._n_given, self._n_made)
        return Labelled(times[fresh:], self._classes[rows[fresh:].argmax(axis=1)], rows[fresh:])

    def _checked(self, frames: Any, times: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Copies, since callers often fill one buffer again and again."""
        columns, width = self._columns, len(self._channels)
        if isinstance(frames, Recording):
            times = frames.times if times is None and frames.rate else times
            frames, columns, width = self._model.intake.values(frames), slice(None), len(columns)
        elif isinstance(frames, pd.DataFrame):
            times = frames.get("time") if times is None else times
            frames = frames.iloc[:, self._columns_of(list(map(str, frames.columns)))]
            columns, width = slice(None), len(columns)
        try:
            values = np.array(frames, dtype=np.float64)
            times = (
                None
                if times is None
                else np.array(times, ndmin=1).astype(float, casting="same_kind")
            )
        except (TypeError, ValueError) as cause:
            raise DoaeError(f"{SOURCE}: frames and times must be numbers ({cause}).") from cause
        if values.ndim < 2 and (width == 1 or values.size in (0, width)):
            values = values.reshape(-1, width)
        if values.shape[1:] != (width,):
            raise DoaeError(
                f"{SOURCE}: the frames have shape {values.shape}. Give (frames, {width}), with the "
                f"channels {', '.join(self._channels)}."
            )
        if times is not None and not (
            times.shape == values.shape[:1]
            and np.isfinite(times).all()
            and (_steps(self._latest, times) >= 0).all()
        ):
            raise DoaeError(
                f"{SOURCE}: the times do not fit. Give one time a frame, in rising order, or call "
                "finish() where a new recording starts."
            )
        return values[:, columns], times

    def _columns_of(self, names: Sequence[str]) -> np.ndarray:
        return np.array(name_columns(SOURCE, names, self._model.intake.channels))


def _steps(latest: float, times: np.ndarray) -> np.ndarray:
    return times - np.concatenate([[latest], times[:-1]])
