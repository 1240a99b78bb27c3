"""The stage of `doae.stages.inertial` again, in ONNX."""

from doae.onnx_export.graph import Value
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import recent_sums
from doae.stages.inertial import MAX_READING, AlongGravity


def along_gravity(stage: AlongGravity, rows: Value, time: TimeAxis) -> Value:
    vectors = [rows.take(triad, axis=1) for triad in stage.triads]
    up = _direction(vectors[0], time, stage.length)
    signals = []
    for vector in vectors:
        along = (vector * up).sum(1)
        signals += [along, (vector - along * up).norm(1)]
    signals += [(up - _direction(up, time, past)).norm(1) for past in stage.pasts]
    return signals[0].joined(*signals[1:], axis=1)


def _direction(vectors: Value, time: TimeAxis, length: int) -> Value:
    is_whole = vectors.op("Abs").sum(1) < MAX_READING
    sums = recent_sums(vectors.where(is_whole, 0), time, length)
    return sums / sums.norm(1)
