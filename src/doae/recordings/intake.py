"""What a model expects of a recording, and how a recording is brought to it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from statistics import median_low
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from doae.errors import DoaeError
from doae.recordings.chunks import Piece
from doae.recordings.labels import class_numbers
from doae.recordings.recording import Motion, Recording, check_size
from doae.recordings.resample import RATE_TOLERANCE, hold_last, nearest, resample, spread

MOTION_RATE = 30.0
MAX_UPSAMPLING = 100
GROUND_SPEED = "ground speed"
# A column of text states is a channel of zeros and ones for each, named like "mode = auto".
STATE = " = "


class Segment(NamedTuple):
    """An unbroken stretch of a recording, as a model sees it."""

    values: np.ndarray
    rows: np.ndarray
    """For each frame of the stretch, its row of `values`."""
    frames: np.ndarray
    """For each row of `values`, its frame of the recording."""


class Grid(NamedTuple):
    """Where a model's rows lie in a segment of which only a part is at hand."""

    origin: float | None
    """The time of the segment's first frame; None if frames are rows as they are."""
    stride: int
    """A part's rows start at a multiple of this."""


@dataclass(frozen=True)
class Intake:
    """Channels by name, one rate, and the preparation of motion capture."""

    channels: tuple[str, ...]
    rate: float | None
    angle_centres: dict[str, float]
    """Each angle's usual value, in degrees. A segment starts within half a turn of it."""
    ground: tuple[str, ...]
    """Floor coordinates, which give way to one signal of speed."""
    max_gap: float | None = None
    """For logs on change, how long a value was held."""

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Intake":
        """The intake that suits these training recordings."""
        recordings = [with_silent(recording) for recording in recordings]
        channels = Counter(r.channels for r in recordings).most_common(1)[0][0]
        typical = next(r for r in recordings if r.channels == channels)
        states = dict.fromkeys(x for r in recordings for x in r.channels if STATE in x)
        channels += tuple(name for name in states if name not in channels)
        rates = [r.rate for r in recordings if r.rate]
        rate = median_low(rates) if rates else None
        if rate and typical.motion.angles:
            rate = min(rate, MOTION_RATE)
        turns = np.zeros(len(typical.motion.angles), dtype=complex)
        for recording in recordings:
            channel_columns(recording, [name for name in channels if STATE not in name])
            channel_columns(typical, [name for name in recording.channels if STATE not in name])
            angles = recording.values[:, channel_columns(recording, typical.motion.angles)]
            turns += np.nansum(np.exp(1j * np.radians(angles)), axis=0)
        centres = dict(zip(typical.motion.angles, np.angle(turns, deg=True).tolist(), strict=True))
        return cls(channels, rate, centres, typical.motion.ground, typical.max_gap)

    @property
    def signals(self) -> tuple[str, ...]:
        """The names of the prepared columns."""
        kept = tuple(name for name in self.channels if name not in self.ground)
        return (GROUND_SPEED, *kept) if self.ground else kept

    def completed(self, recording: Recording) -> Recording:
        """With its channels of zeros, and those of the states that it is never in."""
        whole = with_silent(recording)
        present = {channel_key(name) for name in whole.channels}
        groups = {channel_key(state_of(x)): at for at, x in enumerate(whole.channels) if STATE in x}
        absent = {
            name: 0 * whole.values[:, groups[channel_key(state_of(name))]]
            for name in self.channels
            if channel_key(name) not in present and channel_key(state_of(name)) in groups
        }
        if not absent:
            return whole
        values = np.column_stack([whole.values, *absent.values()])
        return whole.replace(values=values, channels=[*whole.channels, *absent])

    def values(self, recording: Recording) -> np.ndarray:
        """The recording's values in `channels`, as yet unprepared."""
        if recording.channels == self.channels:
            return recording.values
        whole = self.completed(recording)
        return whole.values[:, channel_columns(whole, self.channels)]

    def check_rate(self, source: object, rate: float | None) -> None:
        if self.rate and rate and self.rate > MAX_UPSAMPLING * rate:
            raise DoaeError(
                f"{source or 'Recording'}: its rate is {rate:g} Hz, and the model's is "
                f"{self.rate:g} Hz. Check the unit of its time column."
            )

    def segments(self, recording: Recording, grid: Grid | None = None) -> list[Segment]:
        recording = recording.loaded()
        self.check_rate(recording.name, recording.rate)
        values, times, segments = self.values(recording), recording.times, []
        for span in recording.segments:
            part, _ = self.unwrapped(values[span])
            rows = frames = np.arange(len(part))
            if self.rate and recording.rate:
                own = spread(times[span])
                check_size(recording.name, (own[-1] - own[0]) * self.rate, len(self.channels))
                origin, stride = grid or Grid(self.origin(own[0], own[-1], len(own)), 1)
                if origin is not None:
                    first, last = (own[[0, -1]] - origin) * self.rate
                    first = stride * np.ceil(first / stride)
                    moments = origin + np.arange(first, round(last) + 1) / self.rate
                    part = resample(part, own, moments)
                    rows, frames = nearest(moments, own), nearest(own, moments)
            segments.append(Segment(self.with_speed(part), rows, frames + span.start))
        return segments

    def origin(self, first: float, last: float, n_frames: int) -> float | None:
        """The `Grid.origin` of a segment whose frames run between these times."""
        steps = (last - first) * (self.rate or 1)
        return None if abs(steps - (n_frames - 1)) <= max(0.5, RATE_TOLERANCE * steps) else first

    def pieces(self, recordings: Sequence[Recording], classes: np.ndarray) -> list[Piece]:
        """Every segment of `recordings`, with its labels as positions in `classes`."""
        return [
            Piece(segment.values, numbers[segment.frames], recording.subject, source)
            for source, recording in enumerate(recordings)
            for numbers in [class_numbers(recording, classes)]
            for segment in self.segments(recording)
        ]

    def unwrapped(self, values: np.ndarray, before: Any = None) -> tuple[np.ndarray, Any]:
        """The values with no jumps in their angles, and `before` for the frames that follow."""
        if not self.angle_centres:
            return values, None
        columns = [self.channels.index(name) for name in self.angle_centres]
        angles = values[:, columns]
        going_on = np.vstack(
            [list(self.angle_centres.values()) if before is None else before, angles]
        )
        unwrapped = np.unwrap(hold_last(going_on, len(going_on)), period=360, axis=0)[1:]
        values = values.copy()
        values[:, columns] = np.where(np.isnan(angles), np.nan, unwrapped)
        return values, unwrapped[-1]

    def with_speed(self, values: np.ndarray) -> np.ndarray:
        if not self.ground:
            return values
        columns = [self.channels.index(name) for name in self.ground]
        steps = np.linalg.norm(np.diff(values[:, columns], axis=0), axis=1)
        speed = np.append(steps[0] if len(steps) else np.nan, steps) * (self.rate or 1)
        return np.column_stack([speed, np.delete(values, columns, axis=1)])


def with_silent(recording: Recording) -> Recording:
    """The recording with its channels of zeros put back."""
    if not recording.silent:
        return recording
    values = np.pad(recording.values, ((0, 0), (0, len(recording.silent))))
    return recording.replace(
        values=values, channels=recording.channels + recording.silent, silent=()
    )


def state_of(channel: str) -> str:
    """The column or tag that a channel came from."""
    return channel.partition(STATE)[0]


@lru_cache(4096)
def channel_key(name: str) -> str:
    """What is left of a name without case and separators."""
    return re.sub(r"[\s_]|(?<=\w)[-.](?=[^\W\d])", "", normalize("NFKC", name).casefold())


def select_channels(recording: Recording, names: Sequence[str]) -> Recording:
    """Only the named channels; the ground speed stands for the two that it is made from."""
    angles, ground = recording.motion
    wanted = [x for name in names for x in (ground if ground and name == GROUND_SPEED else [name])]
    states = [x for x in recording.channels if STATE in x]
    wanted = [
        x
        for name in wanted
        for x in [s for s in states if channel_key(state_of(s)) == channel_key(name)] or [name]
    ]
    columns = sorted(set(channel_columns(recording, list(dict.fromkeys(wanted)))))
    kept = [recording.channels[column] for column in columns]
    motion = Motion(tuple(x for x in angles if x in kept), ground * (set(ground) <= set(kept)))
    return recording.replace(values=recording.frames.take(columns, 1), channels=kept, motion=motion)


def channel_columns(recording: Recording, names: Sequence[str]) -> list[int]:
    return name_columns(recording.name, recording.channels, names)


def name_columns(source: object, present: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where `names` are among those `present`, whatever their order, case or separators."""
    exact = {name: at for at, name in enumerate(present)}
    if all(name in exact for name in names):
        return [exact[name] for name in names]
    positions = {channel_key(name): at for at, name in enumerate(present)} | exact
    found = [positions.get(name, positions.get(channel_key(name), -1)) for name in names]
    for name, at in zip(names, found, strict=True):
        if at < 0 or (found.count(at) > 1 and present[at] != name):
            others = [other for other in present if other not in names]
            similar = get_close_matches(name, others, n=1, cutoff=0)
            remedy = f'If it is "{similar[0]}", use --rename' if similar else "Add it"
            raise DoaeError(
                f'{source or "Recording"}: the channel "{name}" is missing. {remedy}; every '
                "recording needs the channels of training, and an empty column stands for a dead "
                "sensor."
            )
    return found
