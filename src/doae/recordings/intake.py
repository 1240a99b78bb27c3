"""What a model expects of a recording, and how a recording is brought to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.channels import GROUND_SPEED, channel_columns, with_silent
from doae.recordings.conventions import Conventions, converted
from doae.recordings.details import State
from doae.recordings.labels import class_numbers
from doae.recordings.names import channel_key
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording, check_size
from doae.recordings.resample import RATE_TOLERANCE, hold_last, nearest, resample, spread

# In Hz. The paper lowers motion capture to this rate.
MOTION_RATE = 30.0
# A rate this many times below the model's points to a wrong unit of time, not a slow sensor.
MAX_UPSAMPLING = 100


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
    states: dict[str, State] = field(default_factory=dict)
    """The channels that each stand for one value of a column of text."""
    units: dict[str, str] = field(default_factory=dict)
    """By channel, where the files of training stated them."""
    rotations: tuple[tuple[str, ...], ...] = ()
    """Each joint's three angles, in the order in which it turns by them."""
    min_likelihood: float | None = 0.0
    """For a tracker's files, as in training: None for its usual threshold, and 0 for none."""

    def __post_init__(self) -> None:
        # A model file gives them back as plain tuples.
        object.__setattr__(self, "states", {k: State(*x) for k, x in self.states.items()})

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Intake":
        """The intake that suits these training recordings."""
        conventions = Conventions.of(recordings)
        recordings = [converted(with_silent(r), conventions) for r in recordings]
        [(channels, _)] = Counter(r.channels for r in recordings).most_common(1)
        typical = next(r for r in recordings if r.channels == channels)
        states = {name: state for r in recordings for name, state in r.states.items()}
        # Each recording needs the others' channels, but may never be in some of their states.
        for recording in recordings:
            channel_columns(recording, [name for name in channels if name not in states])
            channel_columns(typical, [name for name in recording.channels if name not in states])
        channels += tuple(name for name in states if name not in channels)
        rates = [r.rate for r in recordings if r.rate]
        rate = median_low(rates) if rates else None
        if rate and typical.motion.angles:
            rate = min(rate, MOTION_RATE)
        centres = _circular_means(recordings, typical.motion.angles)
        return cls(
            channels,
            rate,
            centres,
            typical.motion.ground,
            typical.max_gap,
            states,
            units=dict(conventions.units),
            rotations=conventions.rotations,
            min_likelihood=typical.motion.min_likelihood,
        )

    @property
    def signals(self) -> tuple[str, ...]:
        """The names of the prepared columns."""
        kept = tuple(name for name in self.channels if name not in self.ground)
        return (GROUND_SPEED, *kept) if self.ground else kept

    def column_of(self, channel: str) -> str:
        """The column or tag that a channel comes from: its own name, unless it is a state."""
        return self.states[channel].column if channel in self.states else channel

    def converted(self, recording: Recording) -> Recording:
        """In the units and orders of rotation of training."""
        return converted(recording, Conventions(self.units, self.rotations))

    def completed(self, recording: Recording) -> Recording:
        """With its channels of zeros, and those of the states that it is never in."""
        whole = with_silent(recording)
        present = {channel_key(name) for name in whole.channels}
        states = self.states | whole.states
        siblings = {
            channel_key(states[name].column): at
            for at, name in enumerate(whole.channels)
            if name in states
        }
        absent = {}
        for name, state in self.states.items():
            sibling = siblings.get(channel_key(state.column))
            if sibling is not None and channel_key(name) not in present:
                absent[name] = 0 * whole.values[:, sibling]  # Missing where the column is empty.
        if not absent:
            return whole
        values = np.column_stack([whole.values, *absent.values()])
        return whole.replace(values=values, channels=[*whole.channels, *absent], states=states)

    def values(self, recording: Recording) -> np.ndarray:
        """The recording's values in `channels`, as yet unprepared."""
        recording = self.converted(recording)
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
        values = self.values(recording)
        times = recording.times
        segments = []
        for span in recording.segments:
            part, _ = self.unwrapped(values[span])
            rows = frames = np.arange(len(part))
            if self.rate and recording.rate:
                own_times = spread(times[span])
                row_times = self._row_times(recording, own_times, self.rate, grid)
                if row_times is not None:
                    part = resample(part, own_times, row_times)
                    rows = nearest(row_times, own_times)
                    frames = nearest(own_times, row_times)
            segments.append(Segment(self.with_speed(part), rows, frames + span.start))
        return segments

    def _row_times(
        self, recording: Recording, times: np.ndarray, rate: float, grid: Grid | None
    ) -> np.ndarray | None:
        """When the model's rows fall among a segment's frames; None if those serve as they are."""
        check_size(recording.name, (times[-1] - times[0]) * rate, len(self.channels))
        origin, stride = grid or Grid(self.origin(times[0], times[-1], len(times)), 1)
        if origin is None:
            return None
        first, last = (times[[0, -1]] - origin) * rate
        first = stride * np.ceil(first / stride)
        return origin + np.arange(first, round(last) + 1) / rate

    def origin(self, first: float, last: float, n_frames: int) -> float | None:
        """The `Grid.origin` of a segment whose frames run between these times."""
        steps = (last - first) * (self.rate or 1)
        # Less than half a step over the whole segment would move no frame to another row.
        if abs(steps - (n_frames - 1)) <= max(0.5, RATE_TOLERANCE * steps):
            return None
        return first

    def pieces(self, recordings: Sequence[Recording], classes: np.ndarray) -> list[Piece]:
        """Every segment of `recordings`, with its labels as positions in `classes`."""
        pieces = []
        for source, recording in enumerate(recordings):
            numbers = class_numbers(recording, classes)
            for segment in self.segments(recording):
                labels = numbers[segment.frames]
                pieces.append(Piece(segment.values, labels, recording.subject, source))
        return pieces

    def unwrapped(self, values: np.ndarray, before: Any = None) -> tuple[np.ndarray, Any]:
        """The values with no jumps in their angles, and `before` for the frames that follow."""
        if not self.angle_centres:
            return values, None
        columns = [self.channels.index(name) for name in self.angle_centres]
        angles = values[:, columns]
        if before is None:
            before = list(self.angle_centres.values())
        continued = np.vstack([before, angles])
        unwrapped = np.unwrap(hold_last(continued, len(continued)), period=360, axis=0)[1:]
        values = values.copy()
        values[:, columns] = np.where(np.isnan(angles), np.nan, unwrapped)
        return values, unwrapped[-1]

    def with_speed(self, values: np.ndarray) -> np.ndarray:
        """The values with the speed over the floor first, in place of the position on it."""
        if not self.ground:
            return values
        columns = [self.channels.index(name) for name in self.ground]
        steps = np.linalg.norm(np.diff(values[:, columns], axis=0), axis=1)
        speed = np.append(steps[0] if len(steps) else np.nan, steps) * (self.rate or 1)
        return np.column_stack([speed, np.delete(values, columns, axis=1)])


def _circular_means(recordings: Sequence[Recording], names: Sequence[str]) -> dict[str, float]:
    """The mean direction of each of these angles, in degrees."""
    if not names:
        return {}
    resultant = np.zeros(len(names), dtype=complex)
    for recording in recordings:
        angles = recording.values[:, channel_columns(recording, names)]
        resultant += np.nansum(np.exp(1j * np.radians(angles)), axis=0)
    return dict(zip(names, np.angle(resultant, deg=True).tolist(), strict=True))
