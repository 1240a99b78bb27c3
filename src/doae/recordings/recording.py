"""Frames of named channels, with what is known about them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.chunks import chunks
from doae.recordings.clock import EPOCH, UNIX, Clock, stamps
from doae.recordings.details import Event, Motion, Source, State
from doae.recordings.frames import ArrayFrames, Frames
from doae.recordings.marks import NONE, ORIGINS, SKIP, take_answers, unless_blank
from doae.recordings.runs import Runs, find_runs

# A table wider than this nearly always has its frames along the columns.
MAX_CHANNELS = 1024
# 8 GB in double precision.
MAX_VALUES = 2**30
# Far above any measurement, and below the largest single-precision float, 3.4e38.
MAX_MAGNITUDE = 1e30
# What `in_parts` holds at once: 2 MB a channel.
PART_FRAMES = 2**18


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
    if peak > MAX_MAGNITUDE:
        return np.where(abs(values) > MAX_MAGNITUDE, np.nan, values)
    return values


def _is_plain_label(label: Any) -> bool:
    return label is None or (isinstance(label, str) and label != "")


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
        "(skip)" and "(none)" are no classes, and become `answers`.
    subject : str, optional
        The person or machine recorded. Validation keeps a subject's recordings together.
    name : str, optional
        What messages and outputs call this recording.
    answers : optional
        Like `labels`, for frames that have no class: "(skip)" is not suggested again, and
        "(none)" is none of the classes.
    origins : optional
        Like `labels`: where each came from. None, "drawn", "suggested" or "random" for a
        person's, and "accepted" or "state" for a model's, which are learned from but never scored.
    source : Source, optional
        The file, and the part of it, that it was read from. It is the name unless one is given.
    times : array of shape (n_frames,), optional
        Each frame's time in seconds; by default frame / rate.
    clock : Clock, optional
        The date or time of day at time 0. Outputs then give clock times.
    synced_start : float, optional
        The seconds at time 0 on a clock that it shares with synchronised sensors.
    boundaries : sequence of int
        The frames that follow a gap. No window crosses one.
    units : mapping from channel to str
        Such as "mm". A model converts them to those of training.
    motion : Motion
        Which channels are angles and floor coordinates.
    states : mapping from channel to (column, value)
        The channels that each stand for one value of a column of text.
    silent : sequence of str
        Further channels that are zero throughout, and so are left out of `values`.
    chosen : collection of str
        Columns that stay signals, even if they look like copies of the labels.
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
        answers: Any = None,
        origins: Any = None,
        source: Source | None = None,
        times: Any = None,
        clock: Clock | None = None,
        synced_start: float | None = None,
        boundaries: Iterable[int] = (),
        units: Mapping[str, str] | None = None,
        motion: Motion = Motion(),  # noqa: B008
        states: Mapping[str, tuple[str, str]] | None = None,
        silent: Sequence[str] = (),
        chosen: Iterable[str] = (),
        events: Sequence[Event] = (),
        max_gap: float | None = None,
        lines: np.ndarray | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        if name is None and source is not None:
            name = str(source)
        self.name = None if name is None else str(name)
        self.source = source or Source(self.name or "")
        if rate is not None and not 0 < rate < np.inf:
            raise self.error(f"the rate is {rate}. Give the frames a second as a positive number.")
        self._rate = None if rate is None else float(rate)
        if channels is None and isinstance(values, pd.DataFrame):
            channels = values.columns
        self.frames = self._checked_frames(values, times, lines)
        self.channels = self._checked_channels(channels)
        units = units or {}
        self.units = {name: units[name] for name in self.channels if units.get(name)}
        states = states or {}
        self.states = {name: State(*states[name]) for name in self.channels if name in states}
        self._labels: Runs | np.ndarray | None
        self._labels, self._answers = take_answers(
            self._checked_labels(labels), self._checked_marks(answers, "answers", (SKIP, NONE))
        )
        self._origins = self._checked_marks(origins, "origins", ORIGINS)
        self.subject = None if subject is None else str(subject)
        self.boundaries = tuple(sorted({int(at) for at in boundaries if 0 < at < len(self)}))
        self.clock = clock
        self.synced_start = synced_start
        self.motion = motion
        self.silent = tuple(silent)
        self.chosen = frozenset(chosen)
        self.events = tuple(events)
        self.max_gap = max_gap
        self.notes = tuple(notes)

    def __len__(self) -> int:
        return self.frames.shape[0]

    def __repr__(self) -> str:
        rate = f", {self.rate:g} Hz" if self.rate else ""
        return f"Recording({self.name!r}, {len(self)} frames, {len(self.channels)} channels{rate})"

    @property
    def values(self) -> np.ndarray:
        """(n_frames, n_channels)."""
        return self._read().values

    @values.setter
    def values(self, values: Any) -> None:
        vars(self).update(vars(self.replace(values=values)))

    @property
    def rate(self) -> float | None:
        return self._rate

    @rate.setter
    def rate(self, rate: float | None) -> None:
        vars(self).update(vars(self.replace(rate=rate)))

    @property
    def in_memory(self) -> bool:
        """False if its frames are left in their file."""
        return isinstance(self.frames, ArrayFrames)

    @property
    def labels(self) -> np.ndarray | None:
        """A label or None for each frame; None if it was given no labels."""
        if isinstance(self._labels, Runs):
            self._labels = self._labels.expanded()  # Kept, since the caller may change it.
        return self._labels

    @labels.setter
    def labels(self, labels: Any) -> None:
        self._labels, self._answers = take_answers(self._checked_labels(labels), self._answers)

    @property
    def has_labels(self) -> bool:
        """Whether it was given labels, even if only blank ones."""
        return self._labels is not None

    @property
    def runs(self) -> Runs:
        """The labels, in the little memory that their runs take."""
        labels, _ = self._labels_and_answers()
        return labels or self._one_run(None)

    @property
    def answers(self) -> Runs:
        """Runs of "(skip)", "(none)" and None. Only frames with no label have an answer."""
        _, answers = self._labels_and_answers()
        return answers or self._one_run(None)

    @property
    def origins(self) -> Runs:
        """Runs that say where the labels and answers came from; None where that is not stated."""
        return self._origins or self._one_run(None)

    @property
    def lines(self) -> np.ndarray | None:
        return self._read().lines

    @property
    def period(self) -> float:
        """Seconds from one frame to the next; 1 without a rate."""
        return 1 / (self.rate or 1)

    @property
    def times(self) -> np.ndarray:
        """Each frame's time in seconds."""
        return self._read().all_times()

    @property
    def has_times(self) -> bool:
        """Whether its times are more than a count of frames."""
        return self.frames.has_times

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
        return self.frames.times_at(frames)

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """For each time, the first frame that is not before it."""
        return self.frames.frames_at(times)

    def totals(self) -> np.ndarray:
        """(3, channels): the count of observed values, their sum, and the sum of their squares."""
        return self.frames.totals()

    def loaded(self) -> "Recording":
        """The recording with its frames in memory."""
        return self if self.in_memory else self.replace(values=self._read())

    def replace(self, **changes: Any) -> "Recording":
        """A copy with some of the constructor's arguments changed."""
        arguments = {
            "values": self.frames,
            "channels": self.channels,
            "rate": self.rate,
            "labels": self._labels,
            "subject": self.subject,
            "name": self.name,
            "source": self.source,
            "clock": self.clock,
            "synced_start": self.synced_start,
            "boundaries": self.boundaries,
            "units": self.units,
            "motion": self.motion,
            "states": self.states,
            "silent": self.silent,
            "chosen": self.chosen,
            "events": self.events,
            "max_gap": self.max_gap,
            "notes": self.notes,
        }
        # New frames with new labels have nothing to do with the old marks.
        if not changes.keys() >= {"values", "labels"}:
            arguments |= {"answers": self._labels_and_answers()[1], "origins": self._origins}
        changes_frames = changes.keys() & {"values", "times", "lines"}
        changes_spacing = "rate" in changes and self.in_memory
        if (changes_frames or changes_spacing) and not isinstance(changes.get("values"), Frames):
            frames = self._read()
            arguments |= {"values": frames.values, "times": frames.times, "lines": frames.lines}
        return Recording(**arguments | changes)

    def with_notes(self, notes: Iterable[str]) -> "Recording":
        """A copy with these notes after its own."""
        return self.replace(notes=[*self.notes, *notes])

    def cut(self, start: int, stop: int) -> "Recording":
        """Frames `start` to `stop`, at their own times."""
        start, stop, _ = slice(start, stop).indices(len(self))
        if start >= stop:
            raise self.error(f"no frame lies from {start} to {stop}. Give a range within it.")
        labels, answers = self._labels_and_answers()
        return self.replace(
            values=self.frames.cut(start, stop),
            labels=labels.cut(start, stop) if labels else None,
            answers=answers.cut(start, stop) if answers else None,
            origins=self._origins.cut(start, stop) if self._origins else None,
            boundaries=[at - start for at in self.boundaries],
        )

    def in_parts(self) -> Iterator[tuple[slice, "Recording"]]:
        """Where each of some bounded stretches lies, and its frames in memory."""
        for chunk in chunks(len(self), PART_FRAMES):
            is_whole = len(self) <= PART_FRAMES
            part = self if is_whole else self.cut(chunk.own.start, chunk.own.stop)
            yield chunk.own, part.loaded()

    def stamps(self, times: np.ndarray) -> np.ndarray:
        return stamps(self.clock, times)

    def error(self, problem: str) -> DoaeError:
        """An error that names this recording."""
        return DoaeError(f"{self.name or 'Recording'}: {problem}")

    def _read(self) -> ArrayFrames:
        check_size(self.name, *self.frames.shape)
        return self.frames.read()

    def _labels_and_answers(self) -> tuple[Runs | None, Runs | None]:
        if isinstance(self._labels, np.ndarray):  # The caller has it, and may have changed it.
            return take_answers(self._checked_labels(self._labels), self._answers)
        return self._labels, self._answers

    def _checked_frames(self, values: Any, times: Any, lines: np.ndarray | None) -> Frames:
        if isinstance(values, Frames):
            return values
        values = self._checked_values(values)
        if times is not None:
            times = np.asarray(times, dtype=np.float64)
            if times.shape != (len(values),) or not (np.diff(times) >= 0).all():
                raise self.error("the times do not fit. Give one time a frame, in rising order.")
        return ArrayFrames(values, times, lines, self.rate)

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
        if len(set(names)) < width:
            name, count = Counter(names).most_common(1)[0]
            raise self.error(f'{count} channels are named "{name}". Give each its own name.')
        return names

    def _checked_marks(self, marks: Any, name: str, choices: Sequence[str]) -> Runs | None:
        runs = unless_blank(self._checked_labels(marks, name))
        if runs and (unknown := set(runs.values) - {None, *choices}):
            raise self.error(
                f'the {name} include "{unknown.pop()}". Give None or one of: {", ".join(choices)}.'
            )
        return runs

    def _checked_labels(self, labels: Any, name: str = "labels") -> Runs | None:
        if labels is None:
            return None
        if not isinstance(labels, Runs | pd.Categorical):
            labels = np.array(labels, dtype=object)
            if labels.ndim == 0:
                labels = self._one_run(labels.item())
        shape = (int(labels.stops[-1]),) if isinstance(labels, Runs) else labels.shape
        if shape != (len(self),):
            raise self.error(
                f"{name} of shape {shape} for {len(self)} frames. "
                "Give one label a frame, or a single label."
            )
        if isinstance(labels, Runs):
            if labels.values.dtype == object and all(map(_is_plain_label, set(labels.values))):
                return labels.merged()
            codes, names = pd.factorize(labels.values)
            runs = labels._replace(values=codes)
        else:
            codes, names = pd.factorize(labels)
            runs = find_runs(codes)
        # A missing label has the code -1, and so finds the None at the end.
        names = np.array([*(None if x == "" else x for x in names), None], object)
        return runs._replace(values=names[runs.values]).merged()

    def _one_run(self, label: Any) -> Runs:
        return Runs(np.array([0]), np.array([len(self)]), np.array([label], dtype=object))


def name_of(recording: Recording, number: int) -> str:
    """Its own name, or else one from its position."""
    return recording.name or f"Recording {number}"


def with_name(recording: Recording, number: int) -> Recording:
    return recording if recording.name else recording.replace(name=name_of(recording, number))
