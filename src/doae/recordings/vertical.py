"""Which way is up, for a body's points in 3-D."""

import re
from collections.abc import Sequence

import numpy as np

from doae.recordings.points import observed_quantiles

AXES = "xyz"
# In body sizes. It keeps an axis along which nothing happens from winning by that alone.
USUAL_WANDER = 0.3
# In body sizes. Points that stay within this of one plane are taken to lie on the floor.
FLAT = 0.02
# The data must favour another axis by this much to overrule what a format implies, which writers
# often leave at its default.
STATED_WEIGHT = 1.25
# A laboratory puts its floor at zero. There, an axis with more than this share of the positions
# below zero counts for this much.
BELOW_FLOOR = 0.05
BELOW_FLOOR_WEIGHT = 0.5
# Parts of the names of points at the top of a body, and at the bottom, as Vicon's LFHD and RANK.
TOP = re.compile(r"head|neck|nose|shoulder|^[lr](fhd|bhd|sho)$", re.IGNORECASE)
BOTTOM = re.compile(r"foot|ankle|toe|heel|paw|hoof|^[lr](ank|hee)$", re.IGNORECASE)


def find_up(samples: Sequence[np.ndarray], names: Sequence[str], stated: str | None) -> str:
    """An axis such as "z" or "-y". Each sample is one recording's (frames, points, 3).

    A body travels and turns over the floor, so the vertical is the axis along which its points
    keep their order and their places best. Its sign matters only to drawings.
    `stated` is what a format of motion capture implies.
    """
    shapes = []
    wanders = []
    for positions in samples:
        usual = observed_quantiles(positions, [0.5])[0]
        is_seen = ~np.isnan(usual).any(axis=1)
        if is_seen.sum() < 2:
            continue
        centres = observed_quantiles(positions.swapaxes(0, 1), [0.5])[0]
        offsets = positions - centres[:, None]
        size = np.sqrt(np.nanmean(offsets**2) * len(AXES))
        if size > 0:
            shapes.append(observed_quantiles(offsets, [0.5])[0] / size)
            wanders.append(np.nanmean(abs(positions - usual), axis=(0, 1)) / size)
    if not shapes:
        return stated or "z"
    shape = observed_quantiles(np.array(shapes), [0.5])[0]
    # Facing another way in each recording counts as wandering too.
    wander = np.mean(wanders, axis=0) + np.nanmean(abs(np.array(shapes) - shape), axis=(0, 1))
    extent = np.nanstd(shape, axis=0)
    scores = extent / (wander + USUAL_WANDER)
    scores[extent + wander < FLAT] = np.inf
    if stated:
        scores[AXES.index(stated[-1])] *= STATED_WEIGHT
        below = np.mean(np.concatenate(samples) < 0, axis=(0, 1))
        scores[below > BELOW_FLOOR] *= BELOW_FLOOR_WEIGHT
    at = int(scores.argmax())
    axis = AXES[at]

    top, bottom = (_mean_height(shape[:, at], names, part) for part in (TOP, BOTTOM))
    if top is not None and bottom is not None:
        return axis if top >= bottom else f"-{axis}"
    return stated if stated and stated.endswith(axis) else axis


def upright_axes(up: str | None, n_axes: int) -> list[int]:
    """The axes in right-handed order, with the vertical last, apart from its sign.

    >>> upright_axes("y", 3), upright_axes("-y", 3), upright_axes(None, 2)
    ([2, 0, 1], [0, 2, 1], [0, 1])
    """
    if up is None:
        return list(range(n_axes))
    vertical = AXES.index(up[-1])
    level = [(vertical + step) % n_axes for step in range(1, n_axes)]
    if up.startswith("-"):
        level.reverse()
    return [*level, vertical]


def _mean_height(heights: np.ndarray, names: Sequence[str], part: re.Pattern[str]) -> float | None:
    found = [x for x, name in zip(heights, names, strict=True) if part.search(name)]
    seen = [height for height in found if not np.isnan(height)]
    return float(np.mean(seen)) if seen else None
