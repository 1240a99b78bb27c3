"""`Posture` again, in ONNX. Every value is (axes, points, frames), with 1 for an axis it lacks."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.stages.posture import TOUCHING, Posture


def posture(stage: Posture, rows: Value) -> Value:
    points = rows.transposed().take(stage.columns)
    points = points + (points * 0).sum(0)  # A point that lacks one coordinate lacks all.
    n_own = len(stage.weights)
    own = points.cut(0, n_own, axis=1)
    weights = _weights(stage, own)
    middle = (_known(own) * weights).sum(1)
    cos, sin = _heading(stage, own, middle, weights)
    size = _size(stage, own)

    def turned(vectors: Value) -> Value:
        scaled = vectors / size
        if not stage.turns:
            return scaled
        x, y = scaled.cut(0, 1), scaled.cut(1, 2)
        vertical = [scaled.cut(2)] if len(stage.template) == 3 else []
        return (cos * x + sin * y).joined(cos * y - sin * x, *vertical, axis=0)

    in_body = turned(points - middle) + (weights * stage.template[..., None]).sum(1)
    steps = own - _previous(own)
    step = (_known(steps) * _weights(stage, steps)).sum(1)
    turn = sin * _previous(cos) - cos * _previous(sin)
    signals = [in_body.cut(0, n_own, axis=1), turned(step), _length(step) / size, turn]
    if stage.targets:
        signals += _surroundings(stage, in_body)
    first, *others = (signal.op("Flatten", axis=2) for signal in signals)
    return first.joined(*others, axis=0).transposed()


def _heading(stage: Posture, own: Value, middle: Value, weights: Value) -> tuple[Value, Value]:
    offsets = (_known(own) - middle) * weights
    x, y = offsets.cut(0, 1), offsets.cut(1, 2)
    forward, sideways = stage.template[:2, :, None]
    heading = (x * forward + y * sideways).joined(y * forward - x * sideways, axis=0).sum(1)
    is_enough = _seen(own).sum(1) * -1 < -1
    heading = (heading / _length(heading)).where(is_enough, np.nan)
    return heading.cut(0, 1), heading.cut(1, 2)


def _size(stage: Posture, own: Value) -> Value:
    lengths = _length(own.take(stage.links[0], axis=1) - own.take(stage.links[1], axis=1))
    usual = _seen(lengths) * stage.lengths[:, None]
    by_links = _known(lengths).joined(usual, axis=0).sum(1)
    by_spread = _spread(own).joined(_spread(own * 0 + stage.template[..., None]), axis=0)
    totals = by_links.where(usual.sum(1) * -1 < 0, by_spread).cast(np.float64)
    totals = totals.op("CumSum", own.graph.int64(2))
    zeros = own.graph.constant(np.zeros((2, 1, stage.memory)), np.float64)
    recent = totals - zeros.joined(totals, axis=2).cut(0, -stage.memory, axis=2)
    size = (recent.cut(0, 1) / recent.cut(1, 2)).cast(own.dtype)
    return size.where(size * -1 < 0, np.nan)


def _surroundings(stage: Posture, points: Value) -> list[Value]:
    ends = points.take(stage.ends, axis=1)
    usual_ends = points.graph.constant(stage.template[:, stage.ends, None], points.dtype)
    ends = usual_ends.where(ends.op("IsNaN"), ends)
    found = [_target(points.take(x, axis=1), ends, len(stage.ends)) for x in stage.targets]
    if stage.crowd:
        nearest, *others = found[: stage.crowd]
        for other in others:
            nearest = other.where(_known(nearest.cut(0, 1)) < _known(other.cut(0, 1)), nearest)
        found[: stage.crowd] = [nearest]
    return found + [_nearness(points.take([at], axis=1) - ends) for at in stage.other_ends]


def _target(members: Value, ends: Value, n_ends: int) -> Value:
    place = _mean(members)
    contacts = []
    for end in range(n_ends):
        nearness = _known(_nearness(members - ends.take([end], axis=1)))
        # Adding nothing keeps it missing where the whole target is.
        contacts.append(nearness.op("ReduceMax", axes=[1]) + place.cut(0, 1) * 0)
    return _nearness(place).joined(*contacts, place / (_length(place) + TOUCHING), axis=0)


def _weights(stage: Posture, own: Value) -> Value:
    """Those of the points that are seen sum to 1."""
    weights = _seen(own) * stage.weights[:, None]
    return weights / weights.sum(1)


def _spread(points: Value) -> Value:
    return _known(_length(points - _mean(points))).sum(1)


def _mean(points: Value) -> Value:
    return _known(points).sum(1) / _seen(points).sum(1)


def _seen(points: Value) -> Value:
    return points.cut(0, 1).op("IsNaN").op("Not").cast(points.dtype)


def _known(values: Value) -> Value:
    return values.where(values.op("IsNaN").op("Not"), 0)


def _length(vectors: Value) -> Value:
    return (vectors * vectors).sum(0).op("Sqrt")


def _nearness(vectors: Value) -> Value:
    return vectors.graph.constant(1, vectors.dtype) / ((vectors * vectors).sum(0) + 1)


def _previous(values: Value) -> Value:
    return (values.cut(0, 1, axis=2) * np.nan).joined(values, axis=2).cut(0, -1, axis=2)
