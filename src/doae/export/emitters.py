"""Each stage again, in ONNX. Its NumPy original says what it means."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from doae.export.graph import END, Value
from doae.recordings.intake import Intake
from doae.recordings.recording import MAX_MAGNITUDE
from doae.stages.base import SCALED_LIMIT, Bank, Dense, Join, Lags, Log, Pool, Scale, Stage
from doae.stages.batch import chunk_frames, total_reach
from doae.stages.decision import Head, Smooth

BANK_FRAMES = 256
ACTIVATIONS = {
    "linear": "Identity",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "relu": "Relu",
    "softmax": "Softmax",
}


def prepared(intake: Intake, values: Value) -> Value:
    """Motion capture's unwrapped angles and ground speed."""
    order = list(range(len(intake.channels)))
    if intake.angle_centres:
        columns = [intake.channels.index(name) for name in intake.angle_centres]
        angles, centres = values.take(columns, 1), [list(intake.angle_centres.values())]
        going_on = values.graph.constant(centres, np.float64).joined(angles, axis=0)
        held, _ = _last_seen(going_on, len(columns))
        turns = ((held.cut(1) - held.cut(0, -1)) / 360).op("Round")
        values = values.joined(angles - turns.op("CumSum", values.graph.whole(0)) * 360, axis=1)
        order = [len(order) + columns.index(at) if at in columns else at for at in order]
    kept = [
        at for at, name in zip(order, intake.channels, strict=True) if name not in intake.ground
    ]
    if not intake.ground:
        return values.take(kept, 1) if intake.angle_centres else values
    ground, length = (
        values.take([intake.channels.index(x) for x in intake.ground], 1),
        values.length(),
    )
    # A lone frame has no speed.
    ground = ground.joined([[np.nan] * len(intake.ground)], axis=0)
    later = length.count_up().op("Max", 1)
    steps = ground.take(later) - ground.take(later - 1)
    speed = (steps * steps).sum(1).op("Sqrt") * (intake.rate or 1)
    return speed.joined(values.take(kept, 1), axis=1)


def without_failures(values: Value) -> Value:
    return values.where(values.op("Abs").op("LessOrEqual", MAX_MAGNITUDE), np.nan)


def run(stages: Sequence[Stage], values: Value) -> Value:
    back, ahead, stride = total_reach(stages)
    size = chunk_frames(stride) // stride

    def chunk(first: Value) -> Value:
        start = (first * stride - back).op("Max", 0)
        rows = through(stages, values.cut(start, (first + size) * stride + ahead))
        return rows.take((first - start // stride + np.arange(size)).op("Min", rows.length() - 1))

    return values.graph.tiled((values.length() + (stride - 1)) // stride, size, chunk)


def through(stages: Sequence[Stage], rows: Value) -> Value:
    for stage in stages:
        rows = EMITTERS[type(stage)](stage, rows)
    return rows


def _last_seen(rows: Value, width: int) -> tuple[Value, Value]:
    """Each column's latest value that is not NaN, and its age. The first row has no NaN."""
    flat = rows.transposed().reshape(-1)
    places, seen = flat.length().count_up(), flat.op("IsNaN").op("Not")
    counts = seen.cast(np.int64).op("CumSum", 0)
    latest = places.op("Compress", seen).take(counts - 1)
    value, age = (x.reshape(width, -1).transposed() for x in (flat.take(latest), places - latest))
    return value, age


def _mirrored(places: Value, n_rows: Value, known: int, repeat_end: bool) -> Value:
    size = n_rows.op("Min", known).where(places < 0, n_rows)
    period = ((size + (repeat_end - 1)) * 2).op("Max", 1)
    places = places.op("Mod", period)
    return places.op("Min", period - int(repeat_end) - places)


def _scale(stage: Scale, rows: Value) -> Value:
    width, scaled = len(stage.gain), ((rows - stage.mean) * stage.gain).cast(np.float32)
    zeros = rows.graph.constant(np.zeros((1, width)), np.float32)
    held, age = _last_seen(zeros.joined(scaled, axis=0), width)
    return held.where(age < stage.hold + 1, 0).cut(1).clip(-SCALED_LIMIT, SCALED_LIMIT)


def _dense(stage: Dense, rows: Value) -> Value:
    return (rows @ stage.weights + stage.bias).op(ACTIVATIONS[stage.activation])


def _lags(stage: Lags, rows: Value) -> Value:
    lags = np.arange(stage.reach.back + 1)
    earlier = (rows.length().count_up().reshape(-1, 1) - lags).op("Max", 0)
    windows = rows.take(earlier).transposed(0, 2, 1).op("Flatten", axis=1)
    return windows.take(stage.signals * len(lags) + stage.lags, 1)


def _join(stage: Join, rows: Value) -> Value:
    return through(stage.stages, rows).joined(rows, axis=1)


def _bank(stage: Bank, rows: Value) -> Value:
    (_, ahead, block), (n_groups, n_units, n_taps) = stage.reach, stage.weights.shape
    size, n_rows = -(-BANK_FRAMES // block), rows.length()
    # Taps are copied a whole tile at a time, from a table of each signal at each lag in use.
    lags, numbers = np.unique(stage.lags, return_inverse=True)
    pairs, taps = np.unique(stage.signals * len(lags) + numbers, return_inverse=True)
    span = np.arange(-lags.max(), size * block - lags.min())
    starts = pairs // len(lags) * len(span) + lags.max() - lags[pairs % len(lags)]
    table = rows.graph.whole(starts[:, None]) + np.arange(size * block)
    signals, low, high = rows.transposed(), stage.low[..., None], stage.high[..., None]

    def tile(first: Value) -> Value:
        places = _mirrored(first * block + span, n_rows, ahead + block, repeat_end=False)
        seen = signals.take(places, 1).reshape(-1).take(table).take(taps.reshape(-1, n_taps))
        responses = rows.graph.constant(stage.weights, np.float32) @ seen
        means = [
            x.reshape(n_groups * n_units, size, block).op("ReduceMean", axes=[2], keepdims=0)
            for x in (responses.op("Abs"), responses.clip(low, high))
        ]
        return means[0].joined(means[1], axis=0).transposed()

    return rows.graph.tiled((n_rows + (block - 1)) // block, size, tile)


def _pool(stage: Pool, rows: Value) -> Value:
    (back, ahead, _), n_rows = stage.reach, rows.length()
    places = (n_rows + (back + ahead)).count_up() - back
    padded, sums = rows.take(_mirrored(places, n_rows, ahead + 1, repeat_end=True)), []
    for kernel, width in zip(stage.kernels, stage.widths, strict=True):
        image = padded.cut(stage.skipped(kernel)).cut(0, width, 1).reshape(1, 1, -1, width)
        sums.append(image.op("Conv", kernel.reshape(1, 1, -1, 1)).reshape(-1, width).cut(0, n_rows))
    return sums[0].joined(*sums[1:], axis=1)


def _log(stage: Log, rows: Value) -> Value:
    logs = (rows.cut(0, stage.width, 1) + stage.floor).op("Log")
    return logs.joined(rows.cut(stage.width, END, 1), axis=1)


def _head(stage: Head, rows: Value) -> Value:
    scores = rows @ stage.weights + stage.bias
    strays = _squared_distances(scores, np.eye(len(stage.bias)))
    distances = _squared_distances(rows @ stage.whitening, stage.centres) / stage.spreads
    support = (distances.op("Sqrt") - 1) * -stage.distance_weight - strays.op("Sqrt")
    return scores.joined(support, axis=1)


def _squared_distances(rows: Value, centres: np.ndarray) -> Value:
    rows, centres = rows.cast(np.float64), centres.astype(np.float64)
    squares = (rows * rows).sum(1) + np.vecdot(centres, centres)
    return (squares - rows @ (2 * centres.T)).op("Max", 0).cast(np.float32)


def _smooth(stage: Smooth, rows: Value) -> Value:
    n_classes, n_rows = len(stage.transitions), rows.length()
    scores, support = rows.cut(0, n_classes, 1), rows.cut(n_classes, END, 1)
    seen = ((scores * stage.sharpness).op("Softmax") + stage.floor).op("Pow", stage.evidence)
    places, joint = n_rows.count_up(), seen
    for lag, sign, matrix in (
        (stage.reach.back, -1, stage.transitions),
        (stage.reach.ahead, 1, stage.transitions.T),
    ):
        if not lag:
            continue
        belief, steps = (rows.graph.constant(x, np.float32) for x in (1, matrix))
        for shift in range(lag, 0, -1):
            wanted = places + sign * shift
            nearest = wanted.clip(0, n_rows - 1)
            exists = ((wanted - nearest).op("Abs") < 1).reshape(-1, 1)
            belief = belief * seen.take(nearest)
            belief = (belief / belief.sum(1) @ steps).where(exists, 1)
        joint = joint * belief
    joint = joint / joint.sum(1)
    power = ((joint * support).sum(1) * stage.slope + stage.offset).clip(-8, 8).op("Exp")
    return (power * (joint + stage.floor).op("Log")).op("Softmax")


EMITTERS: dict[type, Callable[[Any, Value], Value]] = {
    Scale: _scale,
    Dense: _dense,
    Lags: _lags,
    Join: _join,
    Bank: _bank,
    Pool: _pool,
    Log: _log,
    Head: _head,
    Smooth: _smooth,
}
