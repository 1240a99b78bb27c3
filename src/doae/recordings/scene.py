"""The bodies among some recordings' channels: their points, their links, and which way is up."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.body_options import ALL, NONE, BodyOptions
from doae.recordings.names import channel_key, distinct
from doae.recordings.points import (
    Point,
    could_be_position,
    in_one_space,
    named_points,
    sampled_positions,
)
from doae.recordings.recording import Recording
from doae.recordings.skeletons import LEFT, MIN_POINTS, RIGHT, Distances, find_groups, find_links
from doae.recordings.vertical import find_up

# Points are judged on this many recordings, and this many frames of each.
MAX_RECORDINGS = 16
MAX_FRAMES = 512
# Every pair of points is measured, so many points get fewer frames: this many distances in all.
MAX_DISTANCES = 2**18
MIN_FRAMES = 32
# Where a table's names put the animal: "adult nose", "mouse_1_nose" and "nose_1".
ANIMAL_AND_PART = (
    re.compile(r"(?P<animal>[^ _.:]+(?:[ _.:]\d+)?)[ _.:](?P<part>\D.*)"),
    re.compile(r"(?P<part>\D+)[ _.:](?P<animal>\d+)"),
)


class Body(NamedTuple):
    name: str
    points: tuple[Point, ...]
    links: tuple[tuple[int, int], ...]
    """Pairs of positions in `points` that make a stick figure."""


class Scene(NamedTuple):
    bodies: tuple[Body, ...] = ()
    landmarks: tuple[Point, ...] = ()
    """Positions that are no part of a body, such as an arena's corners."""
    doubtful: tuple[Point, ...] = ()
    """What is named like a position, but does not behave as one of a body. It stays raw."""
    up: str | None = None
    """As in "z" or "-y". None for points in 2-D that are seen from above or below."""

    @property
    def points(self) -> list[Point]:
        return [*(point for body in self.bodies for point in body.points), *self.landmarks]


def find_scene(
    recordings: Sequence[Recording],
    options: BodyOptions = BodyOptions(),  # noqa: B008
) -> Scene:
    """The recordings must have the same channels. Their order changes nothing."""
    first = recordings[0]
    points, is_sure = _candidates(first, options)
    if len(points) < MIN_POINTS:
        return Scene()
    n_frames = int(np.clip(MAX_DISTANCES // len(points) ** 2, MIN_FRAMES, MAX_FRAMES))
    samples = [sampled_positions(x, points, n_frames) for x in spread_over(recordings)]
    distances = Distances.of(samples)

    groups = []
    for members in _animals(first, points):
        found = [[members[at] for at in own] for own in find_groups(distances.among(members))]
        # An animal that hardly moves shows no firm links, but is one if its file or the user says.
        if not found and is_sure and len(members) >= MIN_POINTS:
            found = [members]
        groups += found
    linked = [(x, find_links(distances.among(x), [points[at].name for at in x])) for x in groups]
    linked = [(group, links) for group, links in linked if _have_length(distances, group, links)]
    in_bodies = {at for group, _ in linked for at in group}
    others = tuple(point for at, point in enumerate(points) if at not in in_bodies)
    if not linked:
        return Scene(doubtful=others)

    members = [tuple(points[at] for at in group) for group, _ in linked]
    names = distinct(map(_body_name, members))
    bodies = tuple(map(Body, names, members, (tuple(links) for _, links in linked)))
    up = options.up
    if len(points[0].channels) == 3 and up is None:
        largest = max((group for group, _ in linked), key=len)
        own = [positions[:, largest] for positions in samples]
        up = find_up(own, [points[at].name for at in largest], first.motion.up)
    elif len(points[0].channels) == 2 and up in ("z", "-z"):
        up = None
    return Scene(bodies, others, (), up) if is_sure else Scene(bodies, (), others, up)


def spread_over(recordings: Sequence[Recording]) -> list[Recording]:
    """A few of them, evenly spaced."""
    numbers = np.unique(np.linspace(0, len(recordings) - 1, MAX_RECORDINGS).astype(int))
    return [recordings[at] for at in numbers]


def _candidates(recording: Recording, options: BodyOptions) -> tuple[list[Point], bool]:
    """The points that may be a body's, and whether they are known to be positions."""
    if options.points == NONE:
        return [], False
    named = named_points(recording.channels + recording.silent)
    if options.points is not None:
        if options.points == ALL:
            chosen = [point for point in named if could_be_position(point, recording)]
        else:
            chosen = sorted({x for name in options.points for x in _called(name, named)})
        return _checked(in_one_space(chosen, recording), recording), True
    if recording.motion.angles:  # A skeleton of joint angles is in its own frame already.
        return [], False
    tracked = {channel for animal in recording.motion.tracks for channel in animal}
    if tracked:
        return in_one_space([x for x in named if x.channels[0] in tracked], recording), True
    return in_one_space([x for x in named if could_be_position(x, recording)], recording), False


def _called(name: str, points: Sequence[Point]) -> list[Point]:
    """The point of that name, or else all those of the animal of that name."""
    key = channel_key(name)
    found = [point for point in points if channel_key(point.name) == key]
    found = found or [point for point in points if point.name.startswith((f"{name} ", f"{name}_"))]
    if found:
        return found
    similar = get_close_matches(name, [point.name for point in points], n=1, cutoff=0)
    remedy = f'Is it "{similar[0]}"?' if similar else "Name channels as in nose_x and nose_y."
    raise DoaeError(f'No point is called "{name}". {remedy}')


def _checked(points: list[Point], recording: Recording) -> list[Point]:
    if len(points) < MIN_POINTS:
        raise recording.error(
            f"a body needs {MIN_POINTS} points with the same axes and unit, and there are "
            f"{len(points)}. Name channels as in nose_x and nose_y, or leave out --points."
        )
    return points


def _animals(recording: Recording, points: Sequence[Point]) -> list[list[int]]:
    """Positions in `points`: those of each animal that the file tells apart, and then the rest."""
    if not recording.motion.tracks:
        return _named_animals(points)
    animal_of = {
        channel: number
        for number, animal in enumerate(recording.motion.tracks)
        for channel in animal
    }
    groups: dict[int | None, list[int]] = {}
    for at, point in enumerate(points):
        groups.setdefault(animal_of.get(point.channels[0]), []).append(at)
    return list(groups.values())


def _named_animals(points: Sequence[Point]) -> list[list[int]]:
    """Names show several animals if each has the same parts, as in "m1 nose" and "m2 nose"."""
    for pattern in ANIMAL_AND_PART:
        parts: dict[str, dict[str, int]] = {}
        for at, point in enumerate(points):
            match = pattern.fullmatch(point.name)
            animal, part = match.group("animal", "part") if match else ("", point.name)
            parts.setdefault(animal, {})[part] = at
        first, *others = parts.values()
        are_alike = len(first) >= MIN_POINTS and all(x.keys() == first.keys() for x in others)
        are_sides = any(side.search(animal) for animal in parts for side in (LEFT, RIGHT))
        if others and are_alike and not are_sides:
            return [list(own.values()) for own in parts.values()]
    return [list(range(len(points)))]


def _have_length(distances: Distances, group: list[int], links: list[tuple[int, int]]) -> bool:
    """Points that are never seen, or always at one spot, give a body no size."""
    return any(distances.usual[group[start], group[end]] > 0 for start, end in links)


def _body_name(points: Sequence[Point]) -> str:
    """The words that all its points' names start with.

    >>> _body_name([Point("mouse_1 nose", ()), Point("mouse_1 neck", ())])
    'mouse_1'
    """
    words = zip(*(re.split(r"(?=[ _.:])", point.name) for point in points), strict=False)
    shared = takewhile(lambda column: len(set(column)) == 1, words)
    return "".join(column[0] for column in shared) or "body"
