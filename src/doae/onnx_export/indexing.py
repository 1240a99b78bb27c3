"""The indexing that several emitters share."""

import numpy as np

from doae.onnx_export.graph import Value


def last_seen(rows: Value, width: int) -> tuple[Value, Value]:
    """Each column's latest value that is not NaN, and its age. The first row must have no NaN."""
    flat = rows.transposed().reshape(-1)
    places = flat.length().arange()
    seen = flat.op("IsNaN").op("Not")
    counts = seen.cast(np.int64).op("CumSum", 0)
    latest = places.op("Compress", seen).take(counts - 1)
    values = flat.take(latest).reshape(width, -1).transposed()
    ages = (places - latest).reshape(width, -1).transposed()
    return values, ages


def mirrored(places: Value, n_rows: Value, known: int, repeat_end: bool) -> Value:
    """As `doae.stages.features.mirrored`, for these places."""
    size = n_rows.op("Min", known).where(places < 0, n_rows)
    period = ((size + (repeat_end - 1)) * 2).op("Max", 1)
    places = places.op("Mod", period)
    return places.op("Min", period - int(repeat_end) - places)
