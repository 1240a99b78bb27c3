"""Frames of named channels, with what is known about them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.clock import EPOCH, UNIX, Clock, stamps
from doae.recordings.runs import Runs, find_runs
from doae.recordings.stored import Origin, Stored, totals_of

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


def without_failures(values: np.ndarray) -> np.ndarray:
    """Loggers write infinity, or the largest float, for a failed reading."""
    peak = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    return np.where(abs(values) > MAX_MAGNITUDE, np.nan, values) if peak > MAX_MAGNITUDE else values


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

    A recording of much data may leave its frames in their file. `values` and `times` then read
    them at each use, and `cut` does not.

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
        self.frames = values if isinstance(values, Stored) else self._checked_values(values)
        """The values as an array, or the way to read them."""
        self.channels = self._checked_channels(channels)
        if rate is not None and not 0 < rate < np.inf:
            raise self.error(f"the rate is {rate}. Give the frames a second as a positive number.")
        self.rate = None if rate is None else float(rate)
        self._labels: Runs | np.ndarray | None = self._checked_labels(labels)
        self.subject = None if subject is None else str(subject)
        self._times = None if times is None else self._checked_times(times)
        self.boundaries = tuple(sorted({int(at) for at in boundaries if 0 < at < len(self)}))
        self.clock = clock
        self.motion = motion
        self.silent = tuple(silent)
        self.events = tuple(events)
        self.max_gap = max_gap
        self._lines = lines
        self.notes = tuple(notes)

    def __len__(self) -> int:
        return len(self.frames)

    def __repr__(self) -> str:
        rate = f", {self.rate:g} Hz" if self.rate else ""
        return f"Recording({self.name!r}, {len(self)} frames, {len(self.channels)} channels{rate})"

    @property
    def values(self) -> np.ndarray:
        """(n_frames, n_channels)."""
        return self.frames if isinstance(self.frames, np.ndarray) else self.loaded().values

    @values.setter
    def values(self, values: Any) -> None:
        vars(self).update(vars(self.replace(values=values)))

    @property
    def labels(self) -> np.ndarray | None:
        """A label or None for each frame; None if it was given no labels."""
        if isinstance(self._labels, Runs):
            self._labels = self._labels.expanded()  # Kept, since the caller may change it.
        return self._labels

    @labels.setter
    def labels(self, labels: Any) -> None:
        self._labels = self._checked_labels(labels)

    @property
    def has_labels(self) -> bool:
        """Whether it was given labels, even if only blank ones."""
        return self._labels is not None

    @property
    def runs(self) -> Runs:
        """The labels, in the little memory that their runs take."""
        if isinstance(self._labels, Runs):
            return self._labels
        return self._checked_labels(self._labels) or self._one_run(None)

    @property
    def lines(self) -> np.ndarray | None:
        return self.loaded()._lines

    @property
    def period(self) -> float:
        """Seconds from one frame to the next; 1 without a rate."""
        return 1 / (self.rate or 1)

    @property
    def times(self) -> np.ndarray:
        """Each frame's time in seconds."""
        own = self.loaded()._times
        return self.times_at(np.arange(len(self))) if own is None else own

    @property
    def has_times(self) -> bool:
        """Whether its times are more than a count of frames."""
        return self.frames.has_times if isinstance(self.frames, Stored) else self._times is not None

    @property
    def extent(self) -> tuple[float, float]:
        """The times of its first and last frames."""
        first, last = self.times_at(np.array([0, len(self) - 1])).tolist()
        return first, last

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the last, gaps included."""
        return float(np.ptp(self.extent) + self.period)

    @property
    def calendar(self) -> Clock | None:
        """The clock, or that of Unix times."""
        return self.clock or (UNIX if self.extent[0] > EPOCH else None)

    @property
    def segments(self) -> list[slice]:
        """The unbroken stretches between boundaries."""
        return [slice(*ends) for ends in pairwise((0, *self.boundaries, len(self)))]

    @property
    def ends(self) -> np.ndarray:
        """(segments, 2): the first and last frame of each."""
        return np.array([(span.start, span.stop - 1) for span in self.segments])

    def times_at(self, frames: np.ndarray) -> np.ndarray:
        if isinstance(self.frames, Stored):
            return self.frames.times_at(frames)
        return frames / (self.rate or 1) if self._times is None else self._times[frames]

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """For each time, the first frame that is not before it."""
        if isinstance(self.frames, Stored):
            return self.frames.frames_at(times)
        return np.searchsorted(self.times, times)

    def totals(self) -> np.ndarray:
        """(3, channels): the count of observed values, their sum, and the sum of their squares."""
        return self.frames.totals() if isinstance(self.frames, Stored) else totals_of(self.frames)

    def loaded(self) -> "Recording":
        """The recording with its frames in memory."""
        if not isinstance(self.frames, Stored):
            return self
        check_size(self.name, *self.frames.shape)
        return self._changed(self.frames.read())

    def left_in(self, origin: Origin, position: int) -> "Recording":
        """The recording without its frames, which are those of this one of `origin`'s."""
        stored = Stored.of(self, origin, position)
        return self._changed({"values": stored, "times": None, "lines": None})

    def replace(self, **changes: Any) -> "Recording":
        """A copy with some of the constructor's arguments changed."""
        parts_frames = "times" in changes or not isinstance(
            changes.get("values", self.frames), Stored
        )
        return (self.loaded() if parts_frames else self)._changed(changes)

    def cut(self, start: int, stop: int) -> "Recording":
        """Frames `start` to `stop`, at their own times."""
        start, stop, _ = slice(start, stop).indices(len(self))
        if start >= stop:
            raise self.error(f"no frame lies from {start} to {stop}. Give a range within it.")
        in_memory = isinstance(self.frames, np.ndarray)
        return self._changed(
            {
                "values": self.frames[start:stop],
                "labels": self.runs.cut(start, stop) if self.has_labels else None,
                "times": self.times_at(np.arange(start, stop)) if in_memory else None,
                "lines": None if self._lines is None else self._lines[start:stop],
                "boundaries": [at - start for at in self.boundaries],
            }
        )

    def stamps(self, times: np.ndarray) -> np.ndarray:
        return stamps(self.clock, times)

    def error(self, problem: str) -> DoaeError:
        """An error that names this recording."""
        return DoaeError(f"{self.name or 'Recording'}: {problem}")

    def _changed(self, changes: dict[str, Any]) -> "Recording":
        arguments = {name.lstrip("_"): value for name, value in vars(self).items()}
        arguments["values"] = arguments.pop("frames")
        return Recording(**arguments | changes)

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
        return without_failures(array)

    def _checked_channels(self, channels: Iterable[Any] | None) -> tuple[str, ...]:
        width = self.frames.shape[1]
        names = tuple(map(str, range(width) if channels is None else channels))
        if len(names) != width:
            raise self.error(f"{len(names)} names for {width} channels. Give one name a column.")
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise self.error(f'{count} channels are named "{name}". Give each its own name.')
        return names

    def _checked_labels(self, labels: Any) -> Runs | None:
        if labels is None:
            return None
        if not isinstance(labels, Runs | pd.Categorical):
            labels = np.array(labels, dtype=object)
            labels = self._one_run(labels.item()) if labels.ndim == 0 else labels
        shape = (int(labels.stops[-1]),) if isinstance(labels, Runs) else labels.shape
        if shape != (len(self),):
            raise self.error(
                f"labels of shape {shape} for {len(self)} frames. "
                "Give one label a frame, or a single label."
            )
        codes, names = pd.factorize(labels.values if isinstance(labels, Runs) else labels)
        runs = labels._replace(values=codes) if isinstance(labels, Runs) else find_runs(codes)
        names = np.array([*(None if name == "" else name for name in names), None], object)
        return runs._replace(values=names[runs.values]).merged()

    def _one_run(self, label: Any) -> Runs:
        return Runs(np.array([0]), np.array([len(self)]), np.array([label], dtype=object))

    def _checked_times(self, times: Any) -> np.ndarray:
        array = np.asarray(times, dtype=np.float64)
        if array.shape != (len(self),) or not np.all(np.diff(array) >= 0):
            raise self.error("the times do not fit. Give one time a frame, in rising order.")
        return array
