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
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import held, mirrored, moving_sums, recent_sums, with_past
from doae.stages.layers import SCALED_LIMIT
from doae.stages.stage import Reach

# ONNX cannot solve equations, so it takes this many steps of conjugate gradients. Three for each
# signal that is missing or rounded at the same time are exact, and fewer come close.
MAX_STEPS = 24
# Keeps a frame that has converged from dividing zero by zero.
TINY = 1e-30


def signal_scores(fault_model: FaultModel, values: Value, time: TimeAxis) -> Value:
    """(frames, signals), from the intake's rows."""
    values = values.cast(np.float64)
    scaled = ((values - fault_model.mean) / fault_model.deviation).cast(np.float32)
    steps = _rounded_to(values, time, fault_model.coarser_steps) / fault_model.deviation
    # Rounding to a step s adds the variance s² / 12.
    noise = time.aligned((steps * steps / 12).cast(np.float32), time.after(fault_model.reach))
    members = [np.arange(len(fault_model.mean))[group.signals] for group in fault_model.groups]
    first, *others = (
        _scores(group.detector, scaled.take(own, axis=1), noise.take(own, axis=1), time)
        for group, own in zip(fault_model.groups, members, strict=True)
    )
    return first.joined(*others, axis=1).take(np.argsort(np.concatenate(members)), axis=1)


def _rounded_to(values: Value, time: TimeAxis, candidates: np.ndarray | None) -> Value:
    """As `doae.faults.precision.rounded_to`."""
    size = values.op("Abs")
    is_evidence = (size > 0).cast(np.float32)
    found = is_evidence.cast(np.float64) * 0
    if candidates is None:
        return found
    for row in candidates:
        is_candidate = ~np.isnan(row)
        steps = np.where(is_candidate, row, 1)
        multiples = (values / steps).cast(np.float32).op("Round")  # tract rounds no float64.
        error = (values - multiples.cast(np.float64) * steps).op("Abs")
        is_on = error.op("LessOrEqual", size * TOLERANCE).cast(np.float32)
        votes = is_evidence * (is_on * STRAY_ONE_IN - (STRAY_ONE_IN - 1)) * is_candidate
        found = found.where(recent_sums(votes, time, EVIDENCE_FRAMES) < 0.5, steps)
    return found


def _scores(detector: AnomalyDetector, scaled: Value, noise: Value, time: TimeAxis) -> Value:
    width = len(detector.alpha)
    features, n_missing = _features(scaled, time, detector.pool)
    # Each signal's features are turned to the axes of its C, which is then diagonal.
    variances, axes = np.linalg.eigh(residual_covariances(detector.precision, detector.groups))
    turn = block_diag(*axes)[np.argsort(detector.groups.ravel())]
    precision = turn.T @ detector.precision @ turn
    gradient = (features - detector.mean).cast(np.float64) @ (detector.precision @ turn)

    signal_of = np.arange(width).repeat(N_FEATURES)
    is_known = n_missing.take(signal_of, axis=1) < 0.5
    noise = noise.take(signal_of, axis=1).where(is_known, 0).cast(np.float64)
    is_exact = is_known.op("And", noise < TINY)
    stiffness = noise.op("Reciprocal").where((noise < TINY).op("Not"), 0)
    moves = _solved(precision, stiffness, is_exact.op("Not").cast(np.float64), gradient)
    gradient = (gradient - moves @ precision).where(is_exact, stiffness * moves)

    squares = gradient * gradient * (noise + variances.ravel())
    sums = squares.reshape(-1, width, N_FEATURES).sum(2).reshape(-1, width)
    return sums.cast(np.float32).op("Sqrt") * detector.alpha


def _features(scaled: Value, time: TimeAxis, pool: int) -> tuple[Value, Value]:
    """As `signal_features`. In place of `unknown`, how many values nearby are missing."""
    side = pool // 2 + 1

    def around(rows: Value) -> Value:
        return mirrored(rows, time, Reach(side, side), side + 1, repeat_end=True)

    def means(window: Value) -> Value:
        return moving_sums(window.trimmed(1, 1), pool) / pool

    values = held(scaled, time, HOLD_FRAMES)
    is_missing = values.op("IsNaN")
    values = values.where(is_missing.op("Not"), 0).clip(-SCALED_LIMIT, SCALED_LIMIT)
    steps = (values - with_past(values, time, 1).trimmed(0, 1)).op("Abs")
    energies = (means(around(steps)) + ENERGY_FLOOR).op("Log")
    window = around(values)
    features = window.trimmed(side, side).joined(means(window), energies, axis=1)
    return features, moving_sums(around(is_missing.cast(np.float32)), pool + 2)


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
