"""The fault model's scores again, in ONNX. `doae.faults.detector` says what they mean.

Every value is (frames, columns).
"""

import numpy as np
from scipy.linalg import block_diag

from doae.faults.conditional import residual_covariances
from doae.faults.detector import ENERGY_FLOOR, HOLD_FRAMES, N_FEATURES, AnomalyDetector
from doae.faults.fault_model import FaultModel
from doae.faults.precision import EVIDENCE_FRAMES, STRAY_ONE_IN, TOLERANCE
from doae.onnx_export.graph import Value
from doae.onnx_export.indexing import mirrored
from doae.stages.layers import SCALED_LIMIT

# ONNX cannot solve equations, so it takes this many steps of conjugate gradients. Three for each
# signal that is missing or rounded at the same time are exact, and fewer come close.
MAX_STEPS = 24
# Keeps a frame that has converged from dividing zero by zero.
TINY = 1e-30


def signal_scores(fault_model: FaultModel, values: Value) -> Value:
    """(frames, signals), from the intake's rows."""
    scaled = (values - fault_model.mean) / fault_model.deviation
    steps = _rounded_to(values, fault_model.coarser_steps) / fault_model.deviation
    noise = steps * steps / 12
    members = [np.arange(len(fault_model.mean))[group.signals] for group in fault_model.groups]
    first, *others = (
        _scores(group.detector, scaled.take(own, axis=1), noise.take(own, axis=1))
        for group, own in zip(fault_model.groups, members, strict=True)
    )
    return first.joined(*others, axis=1).take(np.argsort(np.concatenate(members)), axis=1)


def _rounded_to(values: Value, candidates: np.ndarray | None) -> Value:
    """As `doae.faults.precision.rounded_to`."""
    size = values.op("Abs")
    is_evidence = (size * -1 < 0).cast(np.float32)
    found = is_evidence.cast(np.float64) * 0
    for row in () if candidates is None else candidates:
        is_candidate = ~np.isnan(row)
        steps = np.where(is_candidate, row, 1)
        error = (values - (values / steps).op("Round") * steps).op("Abs")
        is_on = error.op("LessOrEqual", size * TOLERANCE).cast(np.float32)
        votes = is_evidence * (is_on * STRAY_ONE_IN - (STRAY_ONE_IN - 1)) * is_candidate
        pads = [EVIDENCE_FRAMES - 1, 0]
        means = _pooled(votes, len(row), EVIDENCE_FRAMES, pads=pads, count_include_pad=1)
        found = found.where(means * EVIDENCE_FRAMES < 0.5, steps)
    return found


def _scores(detector: AnomalyDetector, scaled: Value, noise: Value) -> Value:
    width = len(detector.alpha)
    features, unknown = _features(scaled, width, detector.pool)
    # Each signal's features are turned to the axes of its C, which is then diagonal.
    variances, axes = np.linalg.eigh(residual_covariances(detector.precision, detector.groups))
    turn = block_diag(*axes)[np.argsort(detector.groups.ravel())]
    precision = turn.T @ detector.precision @ turn
    gradient = (features - detector.mean).cast(np.float64) @ (detector.precision @ turn)

    signal_of = np.arange(width).repeat(N_FEATURES)
    is_known = (unknown * (detector.pool + 2) < 0.5).take(signal_of, axis=1)
    noise = noise.take(signal_of, axis=1).where(is_known, 0)
    is_exact = is_known.op("And", noise < TINY)
    stiffness = noise.op("Reciprocal").where((noise < TINY).op("Not"), 0)
    moves = _solved(precision, stiffness, is_exact.op("Not").cast(np.float64), gradient)
    gradient = (gradient - moves @ precision).where(is_exact, stiffness * moves)

    squares = gradient * gradient * (noise + variances.ravel())
    sums = squares.reshape(-1, width, N_FEATURES).sum(2).reshape(-1, width)
    return sums.cast(np.float32).op("Sqrt") * detector.alpha


def _features(scaled: Value, width: int, pool: int) -> tuple[Value, Value]:
    """As `signal_features`. In place of `unknown`, the share of the window that is missing."""
    frames = scaled.length().arange()
    held = scaled
    for age in range(1, HOLD_FRAMES + 1):
        held = scaled.take((frames - age).op("Max", 0)).where(held.op("IsNaN"), held)
    is_missing = held.op("IsNaN")
    values = held.where(is_missing.op("Not"), 0).clip(-SCALED_LIMIT, SCALED_LIMIT).cast(np.float32)
    steps = (values - values.take((frames - 1).op("Max", 0))).op("Abs")
    energies = (_centred_mean(steps, width, pool) + ENERGY_FLOOR).op("Log")
    features = values.joined(_centred_mean(values, width, pool), energies, axis=1)
    return features, _centred_mean(is_missing.cast(np.float32), width, pool + 2)


def _centred_mean(rows: Value, width: int, size: int) -> Value:
    places = (rows.length() + (size - 1)).arange() - size // 2
    return _pooled(rows.take(mirrored(places, rows.length(), size, repeat_end=True)), width, size)


def _pooled(rows: Value, width: int, size: int, **padding: object) -> Value:
    series = rows.transposed().reshape(1, width, -1)
    return series.op("AveragePool", kernel_shape=[size], **padding).reshape(width, -1).transposed()


def _solved(precision: np.ndarray, stiffness: Value, is_free: Value, gradient: Value) -> Value:
    """For each frame, the u with (P + diag(stiffness)) u = gradient, in the free columns alone."""
    matrix = gradient.graph.constant(precision, np.float64)
    preconditioner = is_free / (stiffness + np.diag(precision))
    residual = gradient
    direction = preconditioner * residual
    size = (residual * direction).sum(1)
    moves = direction * 0
    for _ in range(min(len(precision), MAX_STEPS)):
        response = direction @ matrix + stiffness * direction
        length = size / ((direction * response).sum(1) + TINY)
        moves = moves + length * direction
        residual = residual - length * response
        downhill = preconditioner * residual
        previous_size, size = size, (residual * downhill).sum(1)
        direction = downhill + size / (previous_size + TINY) * direction
    return moves
