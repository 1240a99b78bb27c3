"""Each stage again, in ONNX. Its NumPy original says what it means.

An emitter takes float32 rows on a time axis, and gives rows on `time.after(stage.reach)`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from doae.onnx_export.graph import END, Value
from doae.onnx_export.inertial import along_gravity
from doae.onnx_export.posture import posture
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import held, is_inside, mirrored, recent_sums, with_past
from doae.stages.decision import MAX_LOG_POWER, NORMALISE_EVERY, Head, Smooth
from doae.stages.features import Bank, Departure, Log, Pool
from doae.stages.inertial import AlongGravity
from doae.stages.layers import SCALED_LIMIT, Concat, Dense, Lags, Residual, Scale
from doae.stages.posture import Posture
from doae.stages.pyramid import Octave, Pyramid
from doae.stages.stage import Reach, Stage, exact_reach

ACTIVATIONS = {
    "linear": "Identity",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "relu": "Relu",
    "softmax": "Softmax",
}


def through(stages: Sequence[Stage], rows: Value, time: TimeAxis) -> Value:
    """The stages in turn. The result is on `time.after(exact_reach(stages))`."""
    for stage in stages:
        rows = EMITTERS[type(stage)](stage, rows, time)
        time = time.after(stage.reach)
    return rows


def _scale(stage: Scale, rows: Value, time: TimeAxis) -> Value:
    # The mean may be large beside the deviation, so what float32 loses of it is taken off apart.
    rounded = stage.mean.astype(np.float32)
    scaled = (rows - rounded) * stage.gain - (stage.mean - rounded) * stage.gain
    return held(scaled, time, stage.hold).nan_to_zero().clip(-SCALED_LIMIT, SCALED_LIMIT)


def _dense(stage: Dense, rows: Value, time: TimeAxis) -> Value:
    return (rows @ stage.weights + stage.bias).op(ACTIVATIONS[stage.activation])


def _lags(stage: Lags, rows: Value, time: TimeAxis) -> Value:
    back = stage.reach.back
    window = with_past(rows, time, back)
    return _taps(window, back, stage.signals, back - stage.lags).transposed()


def _taps(window: Value, spare: int, signals: np.ndarray, offsets: np.ndarray) -> Value:
    """(taps, rows): each signal from its offset on, in a window that has `spare` rows more."""
    series = window.transposed()
    pieces = []
    for offset in np.unique(offsets).tolist():
        own = series.take(signals[offsets == offset])
        pieces.append(own.trimmed(offset, spare - offset, axis=1))
    in_pieces = np.argsort(offsets, kind="stable")
    return pieces[0].joined(*pieces[1:], axis=0).take(np.argsort(in_pieces))


def _residual(stage: Residual, rows: Value, time: TimeAxis) -> Value:
    back, ahead, _ = stage.reach
    window = time.padded(rows, stage.reach, 0)
    span = back + ahead
    taps = [window.trimmed(offset, span - offset) for offset in (0, stage.dilation, span)]
    active = taps[0].joined(*taps[1:], axis=1).op("Relu")
    return window.trimmed(back, ahead) + (active @ np.concatenate(stage.weights) + stage.bias)


def _concat(stage: Concat, rows: Value, time: TimeAxis) -> Value:
    latest = time.after(stage.reach)
    first, *others = (
        time.after(exact_reach(branch)).aligned(through(branch, rows, time), latest)
        for branch in stage.branches
    )
    return first.joined(*others, axis=1)


def _bank(stage: Bank, rows: Value, time: TimeAxis) -> Value:
    n_groups, n_units, n_taps = stage.weights.shape
    back, ahead, block = stage.reach
    window = mirrored(rows, time, stage.reach, ahead + block, repeat_end=False)
    seen = _taps(window, back + ahead, stage.signals.ravel(), back - stage.lags.ravel())
    weights = rows.graph.constant(stage.weights, np.float32)
    responses = (weights @ seen.reshape(n_groups, n_taps, -1)).reshape(1, n_groups * n_units, -1)
    sizes = _block_means(responses.op("Abs"), block)
    counts = _block_means(responses.clip(_column(stage.low), _column(stage.high)), block)
    return sizes.joined(counts, axis=1).reshape(2 * n_groups * n_units, -1).transposed()


def _pyramid(stage: Pyramid, rows: Value, time: TimeAxis) -> Value:
    n_signals = stage.octaves[0].mixes.shape[1]
    back, ahead, block = stage.reach
    before, after = stage.padding
    window = mirrored(rows, time, stage.reach, ahead + block, repeat_end=False)
    # The stage's padding is in whole blocks, so it may go past the last frame that a tap sees.
    missing = after + stage.shift - ahead
    window = window.trimmed(back - before + stage.shift, max(-missing, 0))
    signals = window.padded(0, max(missing, 0), 0).transposed().reshape(1, n_signals, -1)

    sizes = _block_means(signals.trimmed(before, after, axis=2).op("Abs"), block)
    dead = (sizes < np.finfo(np.float32).tiny).cast(np.float32)
    features = []
    scale = 1
    spare = before + after  # How much longer the signals are than their blocks.
    for octave in stage.octaves:
        while scale < octave.scale:
            if scale < block:
                signals = _block_means(signals, 2)
                spare //= 2
            else:
                apart = scale // block
                earlier = signals.trimmed(0, apart, axis=2)
                signals = (earlier + signals.trimmed(apart, 0, axis=2)) / 2
                spare -= apart
            scale *= 2
        step, dilation, lead = stage.placing(octave)
        first = before // step - lead
        last = spare - first - (octave.filters.shape[-1] - 1) * dilation
        found = _octave(octave, signals.trimmed(first, last, axis=2), dilation, block // step)
        features.append(found.where(_n_dead(octave, dead) < 0.5, 0))
    return features[0].joined(*features[1:], axis=1).reshape(stage.width, -1).transposed()


def _octave(octave: Octave, signals: Value, dilation: int, per_block: int) -> Value:
    """(1, features, blocks)."""
    n_groups, _, n_taps = octave.filters.shape
    mixed = signals.op("Conv", octave.mixes[..., None])
    kernels = octave.filters.reshape(-1, 1, n_taps)
    responses = mixed.op("Conv", kernels, group=n_groups, dilations=[dilation])
    energies = (_block_means(responses.op("Abs"), per_block) + 1).op("Log")
    counts = _block_means(responses.clip(_column(octave.low), _column(octave.high)), per_block)
    return energies.joined(counts, axis=1) - _column(octave.centres)


def _n_dead(octave: Octave, dead: Value) -> Value:
    """(1, features, blocks): how many of the signals that each feature rests on are dead."""
    n_groups, n_units, _ = octave.filters.shape
    group_of_feature = np.tile(np.arange(n_groups).repeat(n_units), 2)
    return dead.op("Conv", octave.mixes[..., None] != 0).take(group_of_feature, axis=1)


def _block_means(series: Value, size: int) -> Value:
    """Along the last axis of (1, columns, rows)."""
    if size == 1:
        return series
    return series.op("AveragePool", kernel_shape=[size], strides=[size])


def _column(numbers: np.ndarray) -> np.ndarray:
    return numbers.reshape(1, -1, 1)


def _departure(stage: Departure, rows: Value, time: TimeAxis) -> Value:
    chosen = rows.take(stage.columns, axis=1)
    shares = rows.graph.constant(1 / np.arange(1, stage.length + 1)[:, None], np.float32)
    share = shares.take(time.places(Reach()).clip(0, stage.length - 1))
    return rows.joined(chosen - recent_sums(chosen, time, stage.length) * share, axis=1)


def _pool(stage: Pool, rows: Value, time: TimeAxis) -> Value:
    back, ahead, _ = stage.reach
    used = rows.cut(0, max(stage.widths), axis=1)
    window = mirrored(used, time, stage.reach, ahead + 1, repeat_end=True)
    sums = []
    for kernel, width in zip(stage.kernels, stage.widths, strict=True):
        first = stage.skipped(kernel)
        own = window.trimmed(first, back + ahead + 1 - first - len(kernel)).cut(0, width, axis=1)
        convolved = own.reshape(1, 1, -1, width).op("Conv", kernel.reshape(1, 1, -1, 1))
        sums.append(convolved.reshape(-1, width))
    return sums[0].joined(*sums[1:], axis=1)


def _log(stage: Log, rows: Value, time: TimeAxis) -> Value:
    logs = (rows.cut(0, stage.width, axis=1) + stage.floor).op("Log")
    return logs.joined(rows.cut(stage.width, END, axis=1), axis=1)


def _head(stage: Head, rows: Value, time: TimeAxis) -> Value:
    scores = rows @ stage.weights + stage.bias
    score_distance = _squared_distances(scores, np.eye(len(stage.bias))).op("Sqrt")
    whitened = rows.cut(0, len(stage.whitening), axis=1) @ stage.whitening
    code_distance = (_squared_distances(whitened, stage.centres) / stage.spreads).op("Sqrt")
    support = (code_distance - 1) * -stage.distance_weight - score_distance
    return scores.joined(support, axis=1)


def _squared_distances(rows: Value, centres: np.ndarray) -> Value:
    """From the differences, since squares would nearly cancel for a row close to a centre."""
    n_centres, width = centres.shape
    offsets = rows.reshape(-1, 1, width) - centres[None]
    return (offsets * offsets).sum(2).reshape(-1, n_centres)


def _smooth(stage: Smooth, rows: Value, time: TimeAxis) -> Value:
    n_classes = len(stage.transitions)
    back, ahead, _ = stage.reach
    scores = rows.cut(0, n_classes, axis=1)
    support = time.aligned(rows.cut(n_classes, END, axis=1), time.after(stage.reach))
    likelihoods = ((scores * stage.sharpness).op("Softmax") + stage.floor).op("Pow", stage.evidence)
    seen = time.padded(likelihoods, stage.reach, 0)
    outside = is_inside(time, stage.reach).op("Not").cast(np.float32)

    def at(window: Value, shift: int) -> Value:
        return window.trimmed(back + shift, ahead - shift)

    def message(transitions: np.ndarray, shifts: range) -> Value:
        """From the rows at these shifts, the farthest first. One outside leaves no knowledge."""
        belief = rows.graph.constant(1, np.float32)
        for shift in shifts:
            belief = (belief * at(seen, shift)) @ transitions + at(outside, shift)
            if abs(shift) % NORMALISE_EVERY == 1:
                belief = belief / belief.sum(1)
        return belief

    past = message(stage.transitions, range(-back, 0))
    future = message(stage.transitions.T, range(ahead, 0, -1))
    joint = past * at(seen, 0) * future
    belief = joint / joint.sum(1)
    log_power = (belief * support).sum(1) * stage.slope + stage.offset
    power = log_power.clip(-MAX_LOG_POWER, MAX_LOG_POWER).op("Exp")
    return (power * (belief + stage.floor).op("Log")).op("Softmax")


EMITTERS: dict[type, Callable[[Any, Value, TimeAxis], Value]] = {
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
