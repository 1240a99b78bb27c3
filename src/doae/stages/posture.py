"""The stage that turns one body's raw points into signals that do not depend on the camera.

Arrays here are (axes, points, frames), or some of those in that order. The first two axes are
level, and any third is the vertical.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from doae.recordings.points import observed_quantiles
from doae.stages.stage import Reach

# In body sizes. Within about this distance, a direction fades to 0 and does not spin.
TOUCHING = 0.25
# Enough frames to find roughly where a scene lies.
CENTRE_FRAMES = 16


class Placement(NamedTuple):
    """Where a body is in each frame. NaN where too little of it is seen."""

    middle: np.ndarray
    """The weighted mean of the points that are seen."""
    middle_in_body: np.ndarray
    """Where the mean of just those points lies in the template."""
    cos: np.ndarray
    sin: np.ndarray
    """Of the heading."""
    size: np.ndarray


@dataclass(frozen=True)
class Posture:
    """A body in its own frame and size, how it moves, and where other things lie from it.

    In each frame the template is moved and turned about the vertical to fit the points that are
    seen, by weighted least squares. Any two points are enough for that. The columns are:

    - each point's coordinates in the template's frame, axis by axis;
    - the body's step along each of its axes, its speed, and the sine of its turn;
    - for each target, its nearness to the body's centre, that of its nearest point to each of
      the body's ends, and its direction;
    - the nearness of each of `other_ends` to each of the body's ends.
    """

    columns: np.ndarray
    """(axes, points): the input's columns. The body's own points come first."""
    template: np.ndarray
    """(axes, own points): its mean shape, facing along the first axis, with a size of 1."""
    weights: np.ndarray
    """For each own point, how much it counts in the fit."""
    links: np.ndarray
    """(2, links): pairs of own points whose distances give the body's size."""
    lengths: np.ndarray
    """Each link's usual length, at a size of 1."""
    memory: int
    """The frames over which the size is averaged, so that stretching is not taken for growth."""
    turns: bool
    """False for a view from the side, whose axes are kept."""
    ends: tuple[int, ...] = ()
    """The own points, such as nose and tail, from which other things are measured."""
    targets: tuple[tuple[int, ...], ...] = ()
    """The points of each other animal, and each landmark."""
    other_ends: tuple[int, ...] = ()
    """The ends of other animals."""
    crowd: int = 0
    """Of this many first targets, only the nearest in each frame is given."""

    @property
    def reach(self) -> Reach:
        return Reach(back=max(self.memory - 1, 1))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        points = _in_single_precision(self.points(rows))
        own = points[:, : len(self.weights)]
        with np.errstate(invalid="ignore", divide="ignore"):  # What is not seen is 0 / 0.
            placement = self.placement(own)
            in_body = self.in_body(points, placement)
            signals = [*in_body[:, : len(self.weights)], self._motion(own, placement)]
            if self.targets:
                signals += self._surroundings(in_body)
        return np.concatenate(signals).T

    def points(self, rows: np.ndarray) -> np.ndarray:
        """A point that lacks one coordinate lacks all."""
        points = rows.T[self.columns]
        is_missing = np.isnan(points)
        if (is_missing != is_missing[0]).any():
            points[:, is_missing.any(axis=0)] = np.nan
        return points

    def own_points(self, rows: np.ndarray) -> np.ndarray:
        return self.points(rows)[:, : len(self.weights)]

    def placement(self, own: np.ndarray) -> Placement:
        is_seen = ~np.isnan(own[0])
        # Weighted sums over the points that are seen: of 1, and of each of the template's axes.
        factors = (self.weights * np.vstack([np.ones(len(self.weights)), self.template])).astype(
            own.dtype
        )
        totals = factors @ is_seen.astype(own.dtype)
        sums = factors[:3] @ _known(own)
        middle = sums[:, 0] / totals[0]
        # (template's level axes, input's level axes, frames), about the middle.
        products = (sums[:2, 1:] - middle[:2, None] * totals[1:3]).swapaxes(0, 1)
        heading = np.array([products[0, 0] + products[1, 1], products[0, 1] - products[1, 0]])
        heading[:, is_seen.sum(axis=0) < 2] = np.nan
        cos, sin = heading / _length(heading)
        return Placement(middle, totals[1:] / totals[0], cos, sin, self._size(own))

    def usual_size(self, own: np.ndarray) -> float:
        """The median over frames in any order, in the input's units; NaN if it is never seen."""
        with np.errstate(invalid="ignore", divide="ignore"):
            sizes = replace(self, memory=1)._size(own)
        return float(observed_quantiles(sizes, [0.5])[0])

    def in_body(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        """The points in the template's frame and size."""
        offsets = self._turned(points - placement.middle[:, None], placement)
        offsets += placement.middle_in_body[:, None]
        return offsets

    def _turned(self, vectors: np.ndarray, placement: Placement) -> np.ndarray:
        """Along the body's axes, and in its size."""
        turned = vectors / placement.size
        if self.turns:
            x, y = turned[:2]
            cos, sin = placement.cos, placement.sin
            turned[0], turned[1] = cos * x + sin * y, cos * y - sin * x
        return turned

    def _size(self, own: np.ndarray) -> np.ndarray:
        lengths = _length(own[:, self.links[0]] - own[:, self.links[1]])
        found = _known(lengths).sum(axis=0)
        usual = self.lengths.astype(own.dtype) @ (~np.isnan(lengths)).astype(own.dtype)
        # Where no link is seen, the points that are seen are compared with the template's.
        is_unlinked = usual == 0
        seen = own[..., is_unlinked]
        found[is_unlinked] = _spread(seen)
        usual[is_unlinked] = _spread(self.template[..., None] + 0 * seen)
        totals = np.cumsum([found, usual], axis=1, dtype=np.float64)
        totals[:, self.memory :] -= totals[:, : -self.memory].copy()
        size = (totals[0] / totals[1]).astype(own.dtype)
        return np.where(size > 0, size, np.nan)

    def _motion(self, own: np.ndarray, placement: Placement) -> np.ndarray:
        """Only points seen in both frames count, so that one which vanishes moves nothing."""
        steps = np.diff(own)
        weights = self.weights.astype(own.dtype)
        step = np.full_like(placement.middle, np.nan)
        step[:, 1:] = weights @ _known(steps) / (weights @ (~np.isnan(steps[0])).astype(own.dtype))
        cos, sin = placement.cos, placement.sin
        turn = sin * _previous(cos) - cos * _previous(sin)
        return np.vstack([self._turned(step, placement), _length(step) / placement.size, turn])

    def _surroundings(self, points: np.ndarray) -> list[np.ndarray]:
        """`points` are in the body's frame."""
        # An end that is hidden, as a nose in another's fur, is taken to be where it usually is.
        ends = points[:, self.ends]
        ends = np.where(np.isnan(ends), self.template[:, self.ends, None].astype(ends.dtype), ends)
        found = [_target(points[:, members], ends) for members in self.targets]
        if self.crowd:
            others = np.array(found[: self.crowd])
            nearest = np.nan_to_num(others[:, 0]).argmax(axis=0)
            found[: self.crowd] = np.take_along_axis(others, nearest[None, None], axis=0)
        return [*found, *_nearness(points[:, self.other_ends, None] - ends[:, None])]


def _in_single_precision(points: np.ndarray) -> np.ndarray:
    """Which is twice as quick. A scene far from the origin is first brought near it."""
    if points.dtype == np.float32:
        return points
    sample = points[..., :: 1 + points.shape[-1] // CENTRE_FRAMES].reshape(len(points), -1)
    centre = np.nan_to_num(observed_quantiles(sample.T, [0.5])[0])
    return np.subtract(points, centre[:, None, None], out=np.empty_like(points, np.float32))


def _target(members: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Its nearness to the body's centre and to each of the body's ends, and then its direction."""
    place = _mean(members)
    contacts = np.fmax.reduce(_nearness(members[:, :, None] - ends[:, None]), axis=0)
    return np.vstack([_nearness(place), contacts, place / (_length(place) + TOUCHING)])


def _spread(points: np.ndarray) -> np.ndarray:
    """The sum of the distances of the points that are seen from their mean."""
    return _known(_length(points - _mean(points)[:, None])).sum(axis=0)


def _mean(points: np.ndarray) -> np.ndarray:
    """Of those that are seen."""
    return _known(points).sum(axis=1) / np.sum(~np.isnan(points[0]), axis=0, dtype=points.dtype)


def _nearness(vectors: np.ndarray) -> np.ndarray:
    """1 / (1 + d²): 1 at a touch, and flat where things are too far apart to matter."""
    return 1 / (1 + _squared_length(vectors))


def _squared_length(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("a...,a...->...", vectors, vectors)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_squared_length(vectors))


def _known(values: np.ndarray) -> np.ndarray:
    """With 0 for NaN."""
    is_missing = np.isnan(values)
    return np.where(is_missing, 0, values) if is_missing.any() else values


def _previous(values: np.ndarray) -> np.ndarray:
    """Each frame's values in the frame before; NaN for the first."""
    before = np.full_like(values[..., :1], np.nan)
    return np.concatenate([before, values[..., :-1]], axis=-1)


TAGS = {"Posture": Posture}
