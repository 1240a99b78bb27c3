"""The small records that describe a recording."""

from typing import NamedTuple


class Source(NamedTuple):
    """Where a recording was read from.

    >>> str(Source("day.xlsx").within("walk"))
    'day.xlsx#walk'
    """

    file: str
    part: tuple[str, ...] = ()
    """What picks it out in a file that holds several: a sheet, a subject, a case's number."""

    def __str__(self) -> str:
        # A file's name may hold bytes that are no text, which no output could take.
        file = self.file.encode(errors="surrogateescape").decode(errors="backslashreplace")
        return "#".join([file, *self.part])

    @property
    def part_name(self) -> str:
        return "#".join(self.part)

    def within(self, *keys: object) -> "Source":
        return Source(self.file, (*self.part, *map(str, keys)))


class State(NamedTuple):
    """One value of a column of text, such as a machine's mode. Its channel is 1 while it holds."""

    column: str
    value: str

    @property
    def channel(self) -> str:
        """The name that its channel is shown by."""
        return f"{self.column} = {self.value}"


class Motion(NamedTuple):
    """The channels of a motion capture recording that need preparing."""

    angles: tuple[str, ...] = ()
    """Channels in degrees, which wrap at ±180."""
    ground: tuple[str, ...] = ()
    """The two coordinates of the body's position on the floor."""
    rotations: tuple[tuple[str, ...], ...] = ()
    """Each joint's three angles, in the order in which it turns by them."""
    tracks: tuple[tuple[str, ...], ...] = ()
    """The channels that the format says are positions: for each animal, if it tells them apart."""
    up: str | None = None
    """The axis that the format implies is up, as in "z" or "-y"."""
    tracker_file: str | None = None
    """For a pose tracker's points, the full path of the file, which also has their likelihoods."""
    min_likelihood: float | None = None
    """Below this, those points were taken as missing; None for the tracker's usual threshold."""


class Event(NamedTuple):
    """Something that a file marks, in the recording's seconds."""

    start: float
    end: float
    text: str


class Assumption(str):
    """A note of something that a reader had to guess. Unlike other notes, it is a warning too."""

    __slots__ = ()
