"""`Posture` again, in ONNX. Every value is (axes, points, frames), with 1 for an axis it lacks."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import previous, recent_sums
from doae.stages.posture import TOUCHING, Posture


def posture(stage: Posture, rows: Value, time: TimeAxis) -> Value:
    points = rows.transposed().take(stage.columns)
    points = _missing_with(points, points.sum(0))  # A point that lacks one coordinate lacks all.
    n_own = len(stage.weights)
    raw = points.cut(0, n_own, axis=1)
    weights = _weights(stage, raw)
    # The scene is first brought near the origin, where float32 is precise.
    points = points - (raw.nan_to_zero() * weights).sum(1)
    own = points.cut(0, n_own, axis=1)
    middle = (own.nan_to_zero() * weights).sum(1)
    cos, sin = _heading(stage, own, middle, weights)
    size = _size(stage, own, time)

    def turned(vectors: Value) -> Value:
        scaled = vectors / size
        if not stage.turns:
            return scaled
        x, y = scaled.cut(0, 1), scaled.cut(1, 2)
        vertical = [scaled.cut(2)] if len(stage.template) == 3 else []
        return (cos * x + sin * y).joined(cos * y - sin * x, *vertical, axis=0)

    in_body = turned(points - middle) + (weights * stage.template[..., None]).sum(1)
    steps = raw - _previous(raw, n_own, time)
    step = (steps.nan_to_zero() * _weights(stage, steps)).sum(1)
    turn = sin * _previous(cos, 1, time) - cos * _previous(sin, 1, time)
    signals = [in_body.cut(0, n_own, axis=1), turned(step), step.norm(0) / size, turn]
    if stage.targets:
        signals += _surroundings(stage, in_body)
    first, *others = (signal.op("Flatten", axis=2) for signal in signals)
    return first.joined(*others, axis=0).transposed()


def _heading(stage: Posture, own: Value, middle: Value, weights: Value) -> tuple[Value, Value]:
    offsets = (own.nan_to_zero() - middle) * weights
    x, y = offsets.cut(0, 1), offsets.cut(1, 2)
    forward, sideways = stage.template[:2, :, None]
    heading = (x * forward + y * sideways).joined(y * forward - x * sideways, axis=0).sum(1)
    is_enough = _seen(own).sum(1) > 1
    heading = (heading / heading.norm(0)).where(is_enough, np.nan)
    return heading.cut(0, 1), heading.cut(1, 2)


def _size(stage: Posture, own: Value, time: TimeAxis) -> Value:
    lengths = (own.take(stage.links[0], axis=1) - own.take(stage.links[1], axis=1)).norm(0)
    usual = _seen(lengths) * stage.lengths[:, None]
    by_links = lengths.nan_to_zero().joined(usual, axis=0).sum(1)
    template = own.graph.constant(stage.template[..., None], own.dtype)
    by_spread = _spread(own).joined(_spread(_missing_with(template, own)), axis=0)
    totals = by_links.where(usual.sum(1) > 0, by_spread)
    recent = recent_sums(_as_rows(totals), time, stage.memory)
    size = (recent.cut(0, 1, axis=1) / recent.cut(1, 2, axis=1)).reshape(1, 1, -1)
    return size.where(size > 0, np.nan)


def _surroundings(stage: Posture, points: Value) -> list[Value]:
    ends = points.take(stage.ends, axis=1)
    usual_ends = points.graph.constant(stage.template[:, stage.ends, None], points.dtype)
    ends = usual_ends.where(ends.op("IsNaN"), ends)
    found = [_target(points.take(x, axis=1), ends, len(stage.ends)) for x in stage.targets]
    if stage.crowd:
        nearest, *others = found[: stage.crowd]
        for other in others:
            is_nearer = nearest.cut(0, 1).nan_to_zero() < other.cut(0, 1).nan_to_zero()
            nearest = other.where(is_nearer, nearest)
        found[: stage.crowd] = [nearest]
    return found + [_nearness(points.take([at], axis=1) - ends) for at in stage.other_ends]


def _target(members: Value, ends: Value, n_ends: int) -> Value:
    place = _mean(members)
    contacts = []
    for end in range(n_ends):
        nearness = _nearness(members - ends.take([end], axis=1)).nan_to_zero()
        contacts.append(_missing_with(nearness.op("ReduceMax", axes=[1]), place.cut(0, 1)))
    return _nearness(place).joined(*contacts, place / (place.norm(0) + TOUCHING), axis=0)


def _weights(stage: Posture, own: Value) -> Value:
    """Those of the points that are seen sum to 1."""
    weights = _seen(own) * stage.weights[:, None]
    return weights / weights.sum(1)


def _spread(points: Value) -> Value:
    return (points - _mean(points)).norm(0).nan_to_zero().sum(1)


def _mean(points: Value) -> Value:
    return points.nan_to_zero().sum(1) / _seen(points).sum(1)


def _seen(points: Value) -> Value:
    return points.cut(0, 1).op("IsNaN").op("Not").cast(points.dtype)


def _missing_with(values: Value, others: Value) -> Value:
    """NaN where the others are. Adding 0 times them would not do: runtimes simplify that away."""
    return others.where(others.op("IsNaN"), values)


def _nearness(vectors: Value) -> Value:
    return vectors.graph.constant(1, vectors.dtype) / ((vectors * vectors).sum(0) + 1)


def _previous(values: Value, n_points: int, time: TimeAxis) -> Value:
    # A size of 0 is kept as it is.
    return previous(_as_rows(values), time).reshape(0, -1, n_points).transposed(1, 2, 0)


def _as_rows(values: Value) -> Value:
    return values.op("Flatten", axis=2).transposed()
