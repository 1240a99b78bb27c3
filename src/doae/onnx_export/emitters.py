"""Each stage again, in ONNX. Its NumPy original says what it means."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from doae.onnx_export.graph import END, Value
from doae.onnx_export.indexing import last_seen, mirrored
from doae.onnx_export.inertial import along_gravity
from doae.onnx_export.posture import posture
from doae.stages.batch import chunk_frames
from doae.stages.decision import MAX_LOG_POWER, Head, Smooth
from doae.stages.features import Bank, Departure, Log, Pool
from doae.stages.inertial import AlongGravity
from doae.stages.layers import SCALED_LIMIT, Concat, Dense, Lags, Residual, Scale, unnested
from doae.stages.posture import Posture
from doae.stages.pyramid import Pyramid
from doae.stages.stage import Stage, ceil_div, total_reach

# The filter bank works on about this many frames at a time, which keeps its responses small.
BANK_TILE_FRAMES = 256
ACTIVATIONS = {
    "linear": "Identity",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "relu": "Relu",
    "softmax": "Softmax",
}


def run(stages: Sequence[Stage], values: Value) -> Value:
    """The stages in turn, on all the frames at once, which any runtime can do.

    A `Bank`, which only models of earlier releases have, would need far too much memory for that.
    Those models run chunk by chunk in a loop, as in `doae.stages.batch.run`.
    """
    if not any(isinstance(stage, Bank) for stage in unnested(stages)):
        return through(stages, values)
    back, ahead, stride = total_reach(stages)
    size = chunk_frames(stride) // stride

    def chunk(first: Value) -> Value:
        start = (first * stride - back).op("Max", 0)
        rows = through(stages, values.cut(start, (first + size) * stride + ahead))
        own = first - start // stride + np.arange(size)
        return rows.take(own.op("Min", rows.length() - 1))  # The last chunk is filled up.

    return values.graph.tiled(values.length().ceil_div(stride), size, chunk)


def through(stages: Sequence[Stage], rows: Value) -> Value:
    for stage in stages:
        rows = EMITTERS[type(stage)](stage, rows)
    return rows


def _scale(stage: Scale, rows: Value) -> Value:
    width = len(stage.gain)
    scaled = ((rows - stage.mean) * stage.gain).cast(np.float32)
    zeros = rows.graph.constant(np.zeros((1, width)), np.float32)
    held, age = last_seen(zeros.joined(scaled, axis=0), width)
    return held.where(age < stage.hold + 1, 0).cut(1).clip(-SCALED_LIMIT, SCALED_LIMIT)


def _dense(stage: Dense, rows: Value) -> Value:
    return (rows @ stage.weights + stage.bias).op(ACTIVATIONS[stage.activation])


def _lags(stage: Lags, rows: Value) -> Value:
    lags = np.arange(stage.reach.back + 1)
    earlier = (rows.length().arange().reshape(-1, 1) - lags).op("Max", 0)
    windows = rows.take(earlier).transposed(0, 2, 1).op("Flatten", axis=1)
    return windows.take(stage.signals * len(lags) + stage.lags, axis=1)


def _residual(stage: Residual, rows: Value) -> Value:
    width = len(stage.bias)
    active = rows.op("Relu").transposed().reshape(1, width, -1)
    kernels = stage.weights.transpose(2, 1, 0)
    pads = [stage.reach.back, stage.ahead]
    sums = active.op("Conv", kernels, stage.bias, dilations=[stage.dilation], pads=pads)
    return rows + sums.reshape(width, -1).transposed()


def _concat(stage: Concat, rows: Value) -> Value:
    first, *others = (through(branch, rows) for branch in stage.branches)
    return first.joined(*others, axis=1)


def _bank(stage: Bank, rows: Value) -> Value:
    n_groups, n_units, n_taps = stage.weights.shape
    block = stage.block
    size = ceil_div(BANK_TILE_FRAMES, block)
    n_rows = rows.length()
    signals = rows.transposed()
    # Taps are copied a whole tile at a time, from a table of each signal at each lag in use.
    lags, lag_numbers = np.unique(stage.lags, return_inverse=True)
    pairs, taps = np.unique(stage.signals * len(lags) + lag_numbers, return_inverse=True)
    pair_signals, pair_lags = np.divmod(pairs, len(lags))
    offsets = np.arange(-lags.max(), size * block - lags.min())
    starts = pair_signals * len(offsets) + lags.max() - lags[pair_lags]
    table = rows.graph.int64(starts[:, None]) + np.arange(size * block)

    def block_means(values: Value) -> Value:
        blocks = values.reshape(n_groups * n_units, size, block)
        return blocks.op("ReduceMean", axes=[2], keepdims=0)

    def tile(first: Value) -> Value:
        places = mirrored(first * block + offsets, n_rows, stage.ahead + block, repeat_end=False)
        seen = signals.take(places, axis=1).reshape(-1).take(table).take(taps.reshape(-1, n_taps))
        responses = rows.graph.constant(stage.weights, np.float32) @ seen
        sizes = block_means(responses.op("Abs"))
        counts = block_means(responses.clip(stage.low[..., None], stage.high[..., None]))
        return sizes.joined(counts, axis=0).transposed()

    return rows.graph.tiled(n_rows.ceil_div(block), size, tile)


def _pyramid(stage: Pyramid, rows: Value) -> Value:
    n_signals = stage.octaves[0].mixes.shape[1]
    n_blocks = rows.length().ceil_div(stage.block)
    before, after = stage.padding
    places = (n_blocks * stage.block + (before + after)).arange() - before + stage.shift
    places = mirrored(places, rows.length(), stage.ahead + stage.block, repeat_end=False)
    signals = rows.take(places).transposed().reshape(1, n_signals, -1)

    def means(values: Value, size: int) -> Value:
        return values.op("AveragePool", kernel_shape=[size], strides=[size])

    own = signals.cut(before, n_blocks * stage.block + before, axis=2)
    dead = (means(own.op("Abs"), stage.block) < np.finfo(np.float32).tiny).cast(np.float32)
    features = []
    scale = 1
    for octave in stage.octaves:
        while scale < octave.scale:
            if scale < stage.block:
                signals = means(signals, 2)
            else:
                apart = scale // stage.block
                signals = (signals.cut(0, -apart, axis=2) + signals.cut(apart, axis=2)) / 2
            scale *= 2
        n_groups, _, n_taps = octave.filters.shape
        step, dilation, lead = stage.placing(octave)
        per_block = stage.block // step
        first = before // step - lead
        stop = n_blocks * per_block + (first + (n_taps - 1) * dilation)
        mixed = signals.cut(first, stop, axis=2).op("Conv", octave.mixes[..., None])
        kernels = octave.filters.reshape(-1, 1, n_taps)
        responses = mixed.op("Conv", kernels, group=n_groups, dilations=[dilation])
        clipped = responses.clip(octave.low.reshape(-1, 1), octave.high.reshape(-1, 1))
        energies = (means(responses.op("Abs"), per_block) + 1).op("Log")
        both = energies.joined(means(clipped, per_block), axis=1) - octave.centres.reshape(-1, 1)
        features.append(both.where(dead.op("Conv", octave.uses[..., None]) < 0.5, 0))
    return features[0].joined(*features[1:], axis=1).reshape(stage.width, -1).transposed()


def _departure(stage: Departure, rows: Value) -> Value:
    chosen = rows.take(stage.columns, axis=1)
    series = chosen.transposed().reshape(1, len(stage.columns), -1)
    # The padding is left out of each mean.
    means = series.op("AveragePool", kernel_shape=[stage.length], pads=[stage.length - 1, 0])
    return rows.joined(chosen - means.reshape(len(stage.columns), -1).transposed(), axis=1)


def _pool(stage: Pool, rows: Value) -> Value:
    back, ahead, _ = stage.reach
    n_rows = rows.length()
    places = (n_rows + (back + ahead)).arange() - back
    padded = rows.take(mirrored(places, n_rows, ahead + 1, repeat_end=True))
    sums = []
    for kernel, width in zip(stage.kernels, stage.widths, strict=True):
        image = padded.cut(stage.skipped(kernel)).cut(0, width, axis=1).reshape(1, 1, -1, width)
        convolved = image.op("Conv", kernel.reshape(1, 1, -1, 1))
        sums.append(convolved.reshape(-1, width).cut(0, n_rows))
    return sums[0].joined(*sums[1:], axis=1)


def _log(stage: Log, rows: Value) -> Value:
    logs = (rows.cut(0, stage.width, axis=1) + stage.floor).op("Log")
    return logs.joined(rows.cut(stage.width, END, axis=1), axis=1)


def _head(stage: Head, rows: Value) -> Value:
    scores = rows @ stage.weights + stage.bias
    score_distance = _squared_distances(scores, np.eye(len(stage.bias))).op("Sqrt")
    whitened = rows.cut(0, len(stage.whitening), axis=1) @ stage.whitening
    code_distance = (_squared_distances(whitened, stage.centres) / stage.spreads).op("Sqrt")
    support = (code_distance - 1) * -stage.distance_weight - score_distance
    return scores.joined(support, axis=1)


def _squared_distances(rows: Value, centres: np.ndarray) -> Value:
    """In float64, since the terms nearly cancel for a row that is close to a centre."""
    rows = rows.cast(np.float64)
    centres = centres.astype(np.float64)
    squares = (rows * rows).sum(1) + np.vecdot(centres, centres)
    return (squares - rows @ (2 * centres.T)).op("Max", 0).cast(np.float32)


def _smooth(stage: Smooth, rows: Value) -> Value:
    n_classes = len(stage.transitions)
    scores = rows.cut(0, n_classes, axis=1)
    support = rows.cut(n_classes, END, axis=1)
    seen = ((scores * stage.sharpness).op("Softmax") + stage.floor).op("Pow", stage.evidence)
    joint = seen
    if stage.lag:
        joint = joint * _messages(seen, stage.transitions, range(-stage.lag, 0))
    if stage.ahead:
        joint = joint * _messages(seen, stage.transitions.T, range(stage.ahead, 0, -1))
    belief = joint / joint.sum(1)
    log_power = (belief * support).sum(1) * stage.slope + stage.offset
    power = log_power.clip(-MAX_LOG_POWER, MAX_LOG_POWER).op("Exp")
    return (power * (belief + stage.floor).op("Log")).op("Softmax")


def _messages(seen: Value, transitions: np.ndarray, shifts: range) -> Value:
    """For each row, the message from the rows at these `shifts` from it, the farthest first."""
    n_rows = seen.length()
    places = n_rows.arange()
    step = seen.graph.constant(transitions, np.float32)
    message = seen.graph.constant(1, np.float32)
    for shift in shifts:
        wanted = places + shift
        nearest = wanted.clip(0, n_rows - 1)
        exists = ((wanted - nearest).op("Abs") < 1).reshape(-1, 1)
        message = message * seen.take(nearest)
        message = (message / message.sum(1) @ step).where(exists, 1)
    return message


EMITTERS: dict[type, Callable[[Any, Value], Value]] = {
    Posture: posture,
    Scale: _scale,
    Dense: _dense,
    Lags: _lags,
    Residual: _residual,
    Concat: _concat,
    Pyramid: _pyramid,
    Departure: _departure,
    Bank: _bank,
    Pool: _pool,
    Log: _log,
    Head: _head,
    Smooth: _smooth,
    AlongGravity: along_gravity,
}
