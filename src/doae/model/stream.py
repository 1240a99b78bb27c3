"""Labelling frames as they arrive."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.model.live import LiveSegment
from doae.model.live_timing import JUDGED_FRAMES, LiveTiming, RateTracker, judge_opening
from doae.model.model import Model
from doae.recordings.channels import name_columns
from doae.recordings.recording import Recording
from doae.recordings.resample import RESAMPLING_ROWS
from doae.recordings.timing import check_given_rate
from doae.stages.batch import CHUNK_FRAMES

SOURCE = "The stream"

# Batches of frames whose labels have become known, each as times and probabilities.
Due = list[tuple[np.ndarray, np.ndarray]]


class Labelled(NamedTuple):
    """The next frames of a stream, in order. There may be none."""

    times: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    """(frames, classes)."""


class Stream:
    """Gives the labels of `predict`, `delay` seconds late. `FrameClassifier.stream` makes one."""

    def __init__(
        self, model: Model, channels: Sequence[Any] | None = None, rate: float | None = None
    ) -> None:
        check_given_rate(rate)
        model.intake.check_rate(SOURCE, rate)
        self._model = model
        self._classes = model.classes
        self._rate = rate
        self._expected_rate = rate or model.intake.rate
        self._channels = model.intake.channels if channels is None else tuple(map(str, channels))
        self._columns = self._columns_of(self._channels)
        self._n_frames = 0
        self.counts_frames = False
        """Whether the times that it gives are numbers of frames, for want of seconds."""
        self._start()

    @property
    def delay(self) -> float:
        """The most seconds that a frame waits. Frames at another rate wait for resampling too."""
        rate = self._model.intake.rate
        if rate and self._segment.intake.factor:
            return self._model.delay + RESAMPLING_ROWS / rate
        return self._model.delay

    @property
    def rate(self) -> float | None:
        """The frames a second that are arriving, as far as is known."""
        return self._timing.rate

    def feed(self, frames: Any, times: Any = None) -> Labelled:
        """Take one frame or many, and give the labels that have become due.

        `frames` is an array, a Recording, a DataFrame or one of its rows. `times`, in seconds, show
        the rate and gaps; without them frames are evenly spaced. Bad input changes nothing.
        """
        if isinstance(frames, pd.Series) and self._is_named_row(frames):
            frames = frames.to_frame().T.infer_objects()
        values = self._checked_values(frames)
        times = self._checked_times(_own_times(frames) if times is None else times, len(values))
        if not len(values):
            return self._labelled([])
        self.counts_frames = times is None and not self._rate
        if times is None:
            times = np.arange(self._n_frames, self._n_frames + len(values)) / (self._rate or 1)
            due = self._push(values, times, np.inf)
        else:
            n_opening = JUDGED_FRAMES - len(self._opening_times)
            due = self._push_opening(values[:n_opening], times[:n_opening]) if n_opening else []
            if len(values) > n_opening:
                due += self._push_later(values[n_opening:], times[n_opening:])
        self._n_frames += len(values)
        return self._labelled(due)

    def finish(self) -> Labelled:
        """The labels still owed. Frames fed afterwards are those of a new recording."""
        labelled = self._labelled([self._segment.due(is_over=True)])
        self._start()
        return labelled

    def _start(self) -> None:
        """Begin a recording."""
        self._opening_values = np.empty((0, len(self._columns)))
        self._opening_times = np.empty(0)
        self._tracker: RateTracker | None = None
        self._n_given = 0
        """How many of the recording's labels the caller has had."""
        self._restart(LiveTiming(self._expected_rate))

    def _restart(self, timing: LiveTiming) -> None:
        """Go back to the recording's first frame."""
        self._timing = timing
        self._segment = LiveSegment(self._model, timing)
        self._latest_time = -np.inf
        self.gap_ends: list[float] = []
        """The times of the recording's frames that followed a gap."""
        self._n_made = 0
        """Labels since this restart. Those that were given before it are not given again."""

    def _push_opening(self, values: np.ndarray, times: np.ndarray) -> Due:
        """Labels do not wait for the rate to be sure: if it changes, the work is done again."""
        all_values = np.concatenate([self._opening_values, values])
        all_times = np.concatenate([self._opening_times, times])
        timing = judge_opening(SOURCE, all_times, self._expected_rate, self._model.intake)
        self._opening_values = all_values
        self._opening_times = all_times
        if timing == self._timing:
            return self._push(values, times, timing.longest_step)
        self._restart(timing)
        return self._push(all_values, all_times, timing.longest_step)

    def _push_later(self, values: np.ndarray, times: np.ndarray) -> Due:
        """After the opening, a change of rate holds from where it is noticed."""
        self._tracker = self._tracker or RateTracker(self._model.intake, self._opening_times)
        changes = self._tracker.changes(times, self._timing)
        due = []
        for start, stop in pairwise(sorted({0, *changes, len(times)})):
            if start in changes:
                self._timing = changes[start]
                self._segment.intake.follow(self._timing)
            due += self._push(values[start:stop], times[start:stop], self._timing.longest_step)
        return due

    def _push(self, values: np.ndarray, times: np.ndarray, longest_step: float) -> Due:
        gaps = set()
        if longest_step < np.inf:
            gaps.update((self._steps(times) > longest_step).nonzero()[0].tolist())
        # Many frames at once are taken in chunks, which bounds memory.
        edges = sorted({*gaps, *range(0, len(times), CHUNK_FRAMES), len(times)})
        due = []
        for start, stop in pairwise(edges):
            if start in gaps:
                self.gap_ends.append(times[start])
                due.append(self._segment.due(is_over=True))
                self._segment = LiveSegment(self._model, self._timing)
            self._segment.add(values[start:stop], times[start:stop])
            due.append(self._segment.due(is_over=False))
        self._latest_time = times[-1]
        return due

    def _labelled(self, due: Due) -> Labelled:
        if len(due) == 1:
            [(times, rows)] = due
        else:
            nothing = np.empty(0), np.empty((0, len(self._classes)), np.float32)
            times, rows = map(np.concatenate, zip(nothing, *due, strict=True))
        fresh = slice(max(self._n_given - self._n_made, 0), None)
        self._n_made += len(times)
        self._n_given = max(self._n_given, self._n_made)
        return Labelled(times[fresh], self._classes[rows[fresh].argmax(axis=1)], rows[fresh])

    def _is_named_row(self, series: pd.Series) -> bool:
        """Any other Series is a bare array, such as the frames of the only channel."""
        if series.index.inferred_type in ("string", "mixed-integer"):  # Some of it is words.
            return True
        # Numbers may name channels too, but with one channel they only count its frames.
        channels = self._model.intake.channels
        return len(channels) > 1 and set(channels) <= set(map(str, series.index))

    def _checked_values(self, frames: Any) -> np.ndarray:
        """(frames, the model's channels): a copy, since callers often reuse one buffer."""
        if isinstance(frames, Recording):
            return _numbers(self._model.intake.values(frames))
        if isinstance(frames, pd.DataFrame):
            return _numbers(frames.iloc[:, self._columns_of(list(map(str, frames.columns)))])
        values = _numbers(frames)
        width = len(self._channels)
        # A flat array is one frame, or no frame, or the frames of the only channel.
        if values.ndim < 2 and (width == 1 or values.size in (0, width)):
            values = values.reshape(-1, width)
        if values.shape[1:] != (width,):
            raise DoaeError(
                f"{SOURCE}: the frames have shape {values.shape}. Give (frames, {width}), with the "
                f"channels {', '.join(self._channels)}."
            )
        return values.take(self._columns, axis=1)

    def _checked_times(self, given: Any, n_frames: int) -> np.ndarray | None:
        if given is None:
            return None
        try:
            # This casting refuses dates, which would become nanoseconds.
            times = np.array(given, ndmin=1).astype(float, casting="same_kind")
        except (TypeError, ValueError) as cause:
            raise _not_numbers(cause) from cause
        is_whole = times.shape == (n_frames,) and np.isfinite(times).all()
        if not is_whole or (self._steps(times) < 0).any():
            raise DoaeError(
                f"{SOURCE}: the times do not fit. Give one time a frame, in rising order, or call "
                "finish() where a new recording starts."
            )
        return times

    def _steps(self, times: np.ndarray) -> np.ndarray:
        """How long after the frame before it each frame comes."""
        return times - np.concatenate([[self._latest_time], times[:-1]])

    def _columns_of(self, names: Sequence[str]) -> np.ndarray:
        return np.array(name_columns(SOURCE, names, self._model.intake.channels))


def _own_times(frames: Any) -> Any:
    """The times that frames bring with them, if any."""
    if isinstance(frames, Recording) and frames.rate:
        return frames.times
    if isinstance(frames, pd.DataFrame):
        return frames.get("time")
    return None


def _numbers(frames: Any) -> np.ndarray:
    try:
        return np.array(frames, dtype=np.float64)
    except (TypeError, ValueError) as cause:
        raise _not_numbers(cause) from cause


def _not_numbers(cause: Exception) -> DoaeError:
    return DoaeError(f"{SOURCE}: frames and times must be numbers ({cause}).")
