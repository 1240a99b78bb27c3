"""Which points hold together as bodies, judged by the distances between them alone."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from doae.recordings.gravity import G_IN_UNITS
from doae.recordings.points import observed_quantiles

# A heading takes two points, and a posture one more.
MIN_POINTS = 3
# Two points are linked firmly if the interquartile range of their distance is below this share of
# its median. Between two points of pure noise it is 0.6 or more.
FIRM_SLACK = 0.4
# They must also move the same way, with this mean cosine between their steps. That tells a body
# from signals which only sit at different levels, for which it is 0.
FIRM_AGREEMENT = 0.6
# Two accelerometers on one person may pass both tests. They are known by reading 1 g, in any
# usual unit and to within this share, in directions that differ by more than that.
GRAVITY_SHARE = 0.2
# A step is this share of a recording: long beside a tracker's jitter, yet leaving many of them.
STEP_SHARE = 1 / 32
# A point stays near another if it does so in this share of the frames.
MOSTLY = 0.9
# In choosing links, a bone that is long but steady must beat a pair that is only often near.
SLACK_COST = 12
# The two knees are nearer each other than either is to its hip, yet no bone joins them.
ACROSS_COST = 3
LEFT = re.compile(r"(?i:left|(?<![a-z])l(?![a-z]))|^L(?=[A-Z])|L\d*$")
RIGHT = re.compile(r"(?i:right|(?<![a-z])r(?![a-z]))|^R(?=[A-Z])|R\d*$")
# Quartiles of fewer frames say nothing.
MIN_FRAMES = 4


class Distances(NamedTuple):
    """Each is (points, points). A distance is NaN for two points that are never seen together."""

    usual: np.ndarray
    far: np.ndarray
    """What the distance `MOSTLY` stays within."""
    slack: np.ndarray
    """Its interquartile range."""
    like_gravity: np.ndarray
    """1 if the two look like accelerometers, and else 0."""
    agreement: np.ndarray
    """The mean cosine between the two points' steps, in all the recordings together."""

    @classmethod
    def of(cls, samples: Sequence[np.ndarray]) -> "Distances":
        """The median over recordings, whose cameras may differ. Each is (frames, points, axes)."""
        each = np.array([_distances(positions) for positions in samples])
        usual, far, slack, like_gravity = observed_quantiles(each, [0.5])[0]
        return cls(usual, far, slack, like_gravity, _agreement(samples))

    def among(self, points: Sequence[int]) -> "Distances":
        return Distances(*(table[np.ix_(points, points)] for table in self))


def _distances(positions: np.ndarray) -> np.ndarray:
    together = np.linalg.norm(positions[:, :, None] - positions[:, None], axis=-1)
    low, usual, high, far = observed_quantiles(together, [0.25, 0.5, 0.75, MOSTLY])
    tables = np.array([usual, far, high - low, _like_gravity(positions, usual)])
    return np.where(np.sum(~np.isnan(together), axis=0) >= MIN_FRAMES, tables, np.nan)


def _agreement(samples: Sequence[np.ndarray]) -> np.ndarray:
    """A pair of steps counts by the shorter, so that neither rest nor a wild point counts much."""
    lags = [max(round(STEP_SHARE * len(positions)), 1) for positions in samples]
    steps = np.concatenate([x[lag:] - x[:-lag] for x, lag in zip(samples, lags, strict=True)])
    steps = np.nan_to_num(steps)
    lengths = np.linalg.norm(steps, axis=-1)
    directions = steps / np.where(lengths > 0, lengths, 1)[..., None]
    cosines = directions @ directions.swapaxes(1, 2)
    weights = np.minimum(lengths[:, :, None], lengths[:, None])
    totals = weights.sum(axis=0)
    return np.sum(weights * cosines, axis=0) / np.where(totals > 0, totals, 1)


def _like_gravity(positions: np.ndarray, usual: np.ndarray) -> np.ndarray:
    [radii] = observed_quantiles(np.linalg.norm(positions, axis=-1), [0.5])
    is_one_g = np.any(abs(radii[:, None] / G_IN_UNITS - 1) < GRAVITY_SHARE, axis=1)
    is_one_g &= positions.shape[-1] == 3
    return np.outer(is_one_g, is_one_g) & (usual > GRAVITY_SHARE * radii)


def find_groups(distances: Distances) -> list[list[int]]:
    """The points of each body.

    A body starts as points that firm links join. It then takes in whatever stays within its own
    length of it, such as a tail's tip, or a foot that never moves.
    """
    if len(distances.usual) < MIN_POINTS:
        return []
    is_firm = distances.slack < FIRM_SLACK * distances.usual
    is_firm &= distances.agreement > FIRM_AGREEMENT
    is_firm &= distances.like_gravity == 0
    # Two animals that are far apart may keep pace by chance, but not to within a bone's length.
    bones = np.sort(distances.usual, axis=1)[:, MIN_POINTS - 1]
    is_firm &= distances.slack < np.fmax.outer(bones, bones)
    cores = [group for group in _connected(is_firm) if len(group) >= MIN_POINTS]
    seeds = {point for core in cores for point in core}
    while True:
        is_joined = is_firm.copy()
        for group in cores:
            length = np.nanmax(distances.among(group).usual)
            is_joined[group] |= distances.far[group] <= length
        grown = [x for x in _connected(is_joined | is_joined.T) if not seeds.isdisjoint(x)]
        if grown == cores:
            return cores
        cores = grown


def find_links(distances: Distances, names: Sequence[str]) -> list[tuple[int, int]]:
    """The tree of pairs that are nearest and steadiest, which in a skeleton are its bones.

    Each link on one side is also made on the other, so that a figure is not lopsided.
    """
    costs = np.nan_to_num(distances.usual + SLACK_COST * distances.slack, nan=np.inf)
    is_left, is_right = (np.array([bool(x.search(name)) for name in names]) for x in (LEFT, RIGHT))
    is_across = np.outer(is_left, is_right)
    costs[is_across | is_across.T] *= ACROSS_COST
    # Prim's algorithm, from the point that is seen with the most others.
    linked = [int(np.isfinite(costs).sum(axis=1).argmax())]
    links = []
    while True:
        costs[:, linked[-1]] = np.inf
        row, end = np.unravel_index(costs[linked].argmin(), (len(linked), len(costs)))
        if np.isinf(costs[linked[row], end]):
            return links + _mirrored(links, names)
        links.append((linked[row], int(end)))
        linked.append(int(end))


def _mirrored(links: Sequence[tuple[int, int]], names: Sequence[str]) -> list[tuple[int, int]]:
    """The mirror images that are not yet among `links`.

    >>> _mirrored([(0, 1), (1, 3), (2, 3)], ["nose", "left ear", "right ear", "neck"])
    [(0, 2)]
    """
    parts = [RIGHT.sub("", LEFT.sub("", name)) for name in names]
    twins = list(range(len(names)))
    for first, second in permutations(twins, 2):
        if parts[first] == parts[second] and parts.count(parts[first]) == 2:
            twins[first] = second
    images = [(twins[start], twins[end]) for start, end in links]
    return [x for x in images if x not in links and x[::-1] not in links]


def _connected(is_linked: np.ndarray) -> list[list[int]]:
    from scipy.sparse.csgraph import connected_components  # Applying a model is spared it.

    count, numbers = connected_components(is_linked, directed=False)
    return [np.flatnonzero(numbers == number).tolist() for number in range(count)]
