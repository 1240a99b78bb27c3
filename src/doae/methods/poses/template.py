"""A body's mean shape, by generalised Procrustes analysis with missing points."""

from dataclasses import replace

import numpy as np

from doae.recordings.points import observed_quantiles
from doae.stages.posture import Posture

# The shape hardly moves after this many rounds of fitting it and averaging.
ROUNDS = 5
# In body sizes. A point counts by how steady it is in the body, down to this deviation, so that
# the trunk sets the frame and yet no one point does.
STEADY = 0.15


def fit_template(stage: Posture, rows: np.ndarray, next_rows: np.ndarray) -> Posture:
    """The stage with its template, weights and lengths. `rows` are frames in any order.

    `next_rows` are the frames that follow them, and show which way the body goes.
    """
    own = stage.own_points(rows)
    memory = stage.memory
    with np.errstate(invalid="ignore", divide="ignore"):
        stage = _first_guess(replace(stage, memory=1), own)
        for _ in range(ROUNDS):
            stage = _refitted(stage, own)
        if stage.turns:
            stage = _facing_forward(stage, own, stage.own_points(next_rows))
    return replace(stage, memory=memory)


def _first_guess(stage: Posture, own: np.ndarray) -> Posture:
    """The shape in a frame that shows the most points and is of the usual size."""
    lengths = np.linalg.norm(own[:, stage.links[0]] - own[:, stage.links[1]], axis=0)
    stage = replace(stage, lengths=np.nan_to_num(_median(lengths)))
    sizes = stage.placement(own).size
    n_seen = np.sum(~np.isnan(own[0]), axis=0)
    oddness = np.nan_to_num(abs(np.log(sizes)), nan=np.inf)
    shape = own[..., np.lexsort([oddness, -n_seen])[0]]
    return _with_shape(stage, shape, np.ones(len(stage.weights)))


def _refitted(stage: Posture, own: np.ndarray) -> Posture:
    """Medians keep a tracker's wild points out of the shape."""
    in_body = stage.in_body(own, stage.placement(own))
    shape = _median(in_body)
    misfits = _median(np.sum((in_body - shape[..., None]) ** 2, axis=0))
    return _with_shape(stage, shape, 1 / (np.nan_to_num(misfits, nan=1) + STEADY**2))


def _with_shape(stage: Posture, shape: np.ndarray, weights: np.ndarray) -> Posture:
    """Centred, and brought to a size of 1. A point that is never seen lies at the centre."""
    is_seen = ~np.isnan(shape[0])
    if is_seen.sum() < 2:
        return stage
    centre = np.average(shape[:, is_seen], axis=1, weights=weights[is_seen])
    template = np.nan_to_num(shape - centre[:, None])
    size = np.sqrt(np.sum(template**2) / is_seen.sum())
    return replace(stage, template=template / size, weights=weights, lengths=stage.lengths / size)


def _facing_forward(stage: Posture, own: np.ndarray, next_own: np.ndarray) -> Posture:
    """Forward is along one of the shape's own axes: the one that the body travels along most."""
    placement = stage.placement(own)
    steps = stage.in_body(next_own, placement) - stage.in_body(own, placement)
    travel = np.nansum(np.nan_to_num(_median(steps.swapaxes(1, 2))).clip(-1, 1), axis=1)[:2]
    level = stage.template[:2]
    _, axes = np.linalg.eigh(level * stage.weights @ level.T)
    directions = np.hstack([axes, -axes]).T
    cos, sin = directions[np.argmax(directions @ travel)]
    turned = np.array([[cos, sin], [-sin, cos]]) @ level
    return replace(stage, template=np.vstack([turned, stage.template[2:]]))


def _median(values: np.ndarray) -> np.ndarray:
    """Over the last axis, of what is not NaN."""
    return observed_quantiles(np.moveaxis(values, -1, 0), [0.5])[0]
