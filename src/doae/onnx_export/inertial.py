"""The stage of `doae.stages.inertial` again, in ONNX."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.stages.inertial import MAX_READING, AlongGravity


def along_gravity(stage: AlongGravity, rows: Value) -> Value:
    vectors = [rows.take(triad, axis=1).cast(np.float64) for triad in stage.triads]
    up = _direction(vectors[0], stage.length)
    signals = []
    for vector in vectors:
        along = (vector * up).sum(1)
        signals += [along, _length(vector - along * up)]
    signals += [_length(up - _direction(up, past)) for past in stage.pasts]
    return signals[0].joined(*signals[1:], axis=1).cast(rows.dtype)


def _direction(vectors: Value, length: int) -> Value:
    is_whole = vectors.op("Abs").sum(1) < MAX_READING
    totals = vectors.where(is_whole, 0).op("CumSum", vectors.graph.int64(0))
    earlier = totals.op("Pad", vectors.graph.int64([length, 0, 0, 0])).cut(0, -length)
    sums = totals - earlier
    return sums / _length(sums)


def _length(vectors: Value) -> Value:
    return (vectors * vectors).sum(1).op("Sqrt")
