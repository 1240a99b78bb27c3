"""Frames of named channels, with what is known about them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.clock import EPOCH, UNIX, Clock

MAX_CHANNELS = 1024
MAX_VALUES = 2**30
MAX_MAGNITUDE = 1e30


class Motion(NamedTuple):
    """The channels of a motion capture recording that need preparing."""

    angles: tuple[str, ...] = ()
    """Channels in degrees, which wrap at ±180."""
    ground: tuple[str, ...] = ()
    """The two coordinates of the body's position on the floor."""


class Event(NamedTuple):
    """Something that a file marks, in the recording's seconds."""

    start: float
    end: float
    text: str


def check_size(source: object, n_frames: float, n_channels: int) -> None:
    """Refuse an array that is too large, before it is made."""
    if n_channels > MAX_CHANNELS:
        raise DoaeError(
            f"{source}: {n_channels} channels is past the limit of {MAX_CHANNELS}. "
            "If frames run along the columns, transpose the values."
        )
    if not n_frames * n_channels <= MAX_VALUES:
        raise DoaeError(
            f"{source}: {n_frames:,.0f} frames of {n_channels} channels is past the limit of "
            f"{MAX_VALUES:,} values a recording. Check its times, lower --rate, or split it."
        )


class Recording:
    """One stretch of multichannel data.

    Parameters
    ----------
    values : array or DataFrame of shape (n_frames, n_channels)
        NaN and infinity mean missing.
    channels : sequence of str, optional
        By default a DataFrame's columns, or else "0", "1", ...
    rate : float, optional
        Frames a second. Without it, time is counted in frames.
    labels : optional
        One label a frame (None where unlabelled), or one for the whole recording.
    subject : str, optional
        The person or machine recorded. Validation keeps a subject's recordings together.
    name : str, optional
        What messages and outputs call this recording.
    times : array of shape (n_frames,), optional
        Each frame's time in seconds; by default frame / rate.
    clock : Clock, optional
        The date or time of day at time 0. Outputs then give clock times.
    boundaries : sequence of int
        The frames that follow a gap. No window crosses one.
    motion : Motion
        Which channels are angles and floor coordinates.
    silent : sequence of str
        Further channels that are zero throughout, and so are left out of `values`.
    events : sequence of Event
        The file's own annotations.
    max_gap : float, optional
        For a log on change, the seconds for which each value was held.
    lines : array of shape (n_frames,), optional
        Each frame's line, if its file is delimited text.
    notes : sequence of str
        What a reader decided about the file, for `doae inspect`.

    >>> Recording([[0, 1], [2, 3]], channels=["x", "y"], rate=50, labels="walk", name="a")
    Recording('a', 2 frames, 2 channels, 50 Hz)
    """

    def __init__(
        self,
        values: Any,
        channels: Iterable[Any] | None = None,
        rate: float | None = None,
        labels: Any = None,
        subject: Any = None,
        name: str | None = None,
        *,
        times: Any = None,
        clock: Clock | None = None,
        boundaries: Iterable[int] = (),
        motion: Motion = Motion(),  # noqa: B008
        silent: Sequence[str] = (),
        events: Sequence[Event] = (),
        max_gap: float | None = None,
        lines: np.ndarray | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.name = None if name is None else str(name)
        if channels is None and isinstance(values, pd.DataFrame):
            channels = values.columns
        self.values = self._checked_values(values)
        self.channels = self._checked_channels(channels)
        if rate is not None and not 0 < rate < np.inf:
            raise self.error(f"the rate is {rate}. Give the frames a second as a positive number.")
        self.rate = None if rate is None else float(rate)
        self.labels = self._checked_labels(labels)
        self.subject = None if subject is None else str(subject)
        self._times = None if times is None else self._checked_times(times)
        self.boundaries = tuple(sorted({int(at) for at in boundaries if 0 < at < len(self)}))
        self.clock = clock
        self.motion = motion
        self.silent = tuple(silent)
        self.events = tuple(events)
        self.max_gap = max_gap
        self.lines = lines
        self.notes = tuple(notes)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        rate = f", {self.rate:g} Hz" if self.rate else ""
        return f"Recording({self.name!r}, {len(self)} frames, {len(self.channels)} channels{rate})"

    @property
    def period(self) -> float:
        """Seconds from one frame to the next; 1 without a rate."""
        return 1 / (self.rate or 1)

    @property
    def times(self) -> np.ndarray:
        """Each frame's time in seconds."""
        return np.arange(len(self)) / (self.rate or 1) if self._times is None else self._times

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the last, gaps included."""
        return float(np.ptp(self.times) + self.period)

    @property
    def calendar(self) -> Clock | None:
        """The clock, or that of Unix times."""
        return self.clock or (UNIX if self._times is not None and self._times[0] > EPOCH else None)

    @property
    def segments(self) -> list[slice]:
        """The unbroken stretches between boundaries."""
        return [slice(*ends) for ends in pairwise((0, *self.boundaries, len(self)))]

    def replace(self, **changes: Any) -> "Recording":
        """A copy with some of the constructor's arguments changed."""
        arguments = {name.lstrip("_"): value for name, value in vars(self).items()}
        return Recording(**arguments | changes)

    def cut(self, start: int, stop: int) -> "Recording":
        """Frames `start` to `stop`, at their own times."""
        return self.replace(
            values=self.values[start:stop],
            labels=None if self.labels is None else self.labels[start:stop],
            times=self.times[start:stop],
            lines=None if self.lines is None else self.lines[start:stop],
            boundaries=[at - start for at in self.boundaries],
        )

    def stamps(self, times: np.ndarray) -> np.ndarray:
        """`times` as outputs give them: by the clock if there is one, or else in seconds."""
        return self.clock.text(times) if self.clock else times.round(6)

    def error(self, problem: str) -> DoaeError:
        """An error that names this recording."""
        return DoaeError(f"{self.name or 'Recording'}: {problem}")

    def _checked_values(self, values: Any) -> np.ndarray:
        try:
            if isinstance(values, pd.DataFrame):
                values = values.to_numpy(dtype=np.float64, na_value=np.nan)
            array = np.asarray(values)
            if array.dtype != np.float32:
                array = array.astype(np.float64, copy=False)
        except (TypeError, ValueError) as cause:
            raise self.error(
                f"the values are not all numbers ({cause}). Pass labels and times apart from them."
            ) from cause
        if array.ndim == 1:
            array = array[:, None]
        if array.ndim != 2 or array.size == 0:
            raise self.error(
                f"the values have shape {array.shape}. "
                "Give (frames, channels), with at least one of each."
            )
        check_size(self.name or "Recording", *array.shape)
        peak = max(np.fmax.reduce(array, axis=None), -np.fmin.reduce(array, axis=None))
        if peak > MAX_MAGNITUDE:
            # Loggers write infinity, or the largest float, for a failed reading.
            array = np.where(np.abs(array) > MAX_MAGNITUDE, np.nan, array)
        return array

    def _checked_channels(self, channels: Iterable[Any] | None) -> tuple[str, ...]:
        width = self.values.shape[1]
        names = tuple(map(str, range(width) if channels is None else channels))
        if len(names) != width:
            raise self.error(f"{len(names)} names for {width} channels. Give one name a column.")
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise self.error(f'{count} channels are named "{name}". Give each its own name.')
        return names

    def _checked_labels(self, labels: Any) -> np.ndarray | None:
        if labels is None:
            return None
        array = labels if isinstance(labels, pd.Categorical) else np.array(labels, dtype=object)
        if array.ndim == 0:
            array = np.full(len(self), array, dtype=object)
        if array.shape != (len(self),):
            raise self.error(
                f"labels of shape {array.shape} for {len(self)} frames. "
                "Give one label a frame, or a single label."
            )
        codes, names = pd.factorize(array)
        return np.array([*(None if name == "" else name for name in names), None], object)[codes]

    def _checked_times(self, times: Any) -> np.ndarray:
        array = np.asarray(times, dtype=np.float64)
        if array.shape != (len(self),) or not np.all(np.diff(array) >= 0):
            raise self.error("the times do not fit. Give one time a frame, in rising order.")
        return array
