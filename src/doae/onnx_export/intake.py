"""An intake's work again, in ONNX: all but resampling, which is left to the caller."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.onnx_export.step import StepAxis
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import mirrored
from doae.recordings.intake import Intake
from doae.recordings.recording import MAX_MAGNITUDE
from doae.stages.stage import Reach

# In degrees.
FULL_TURN = 360


def without_failures(values: Value) -> Value:
    """Infinite and absurd readings become missing."""
    return values.where(values.op("Abs").op("LessOrEqual", MAX_MAGNITUDE), np.nan)


def prepared(intake: Intake, values: Value, time: TimeAxis) -> tuple[Value, TimeAxis]:
    """From channels to signals: motion capture's unwrapped angles and ground speed."""
    if intake.angle_centres:
        values = _unwrapped(intake, values, time)
    if intake.ground:
        return _with_speed(intake, values, time)
    return values, time


def _unwrapped(intake: Intake, values: Value, time: TimeAxis) -> Value:
    columns = [intake.channels.index(name) for name in intake.angle_centres]
    angles = values.take(columns, axis=1)

    def follow(before: Value) -> Value:
        seen = _last_seen(before.joined(angles, axis=0))
        jumps = ((seen.trimmed(1, 0) - seen.trimmed(0, 1)) / FULL_TURN).op("Round")
        turns = jumps.op("CumSum", values.graph.int64(0))
        return seen.trimmed(1, 0) - turns * FULL_TURN

    unwrapped = time.continued(np.array(list(intake.angle_centres.values())), follow)
    unwrapped = angles.where(angles.op("IsNaN"), unwrapped)
    # The unwrapped angles go beside the channels, and are then taken in place of the wrapped.
    order = np.arange(len(intake.channels))
    order[columns] = len(order) + np.arange(len(columns))
    return values.joined(unwrapped, axis=1).take(order, axis=1)


def _last_seen(rows: Value) -> Value:
    """Each column's latest value that is not NaN, however old. The first row must have no NaN."""
    is_seen = rows.op("IsNaN").op("Not")
    counts = is_seen.cast(np.int32).op("CumSum", rows.graph.int64(0))
    # A column's nth value goes to row n, and all that is missing to row 0.
    packed = rows.padded(1, 0, 0).op("ScatterElements", counts.where(is_seen, 0), rows, axis=0)
    return packed.op("GatherElements", counts, axis=0)


def _with_speed(intake: Intake, values: Value, time: TimeAxis) -> tuple[Value, TimeAxis]:
    # The first frame's speed is the second's, for which a step of one frame must wait.
    must_wait = isinstance(time, StepAxis) and time.size == 1
    reach = Reach(back=1, ahead=int(must_wait))
    ground = values.take([intake.channels.index(name) for name in intake.ground], axis=1)
    ground = mirrored(ground, time, reach, known=2, repeat_end=False).trimmed(0, reach.ahead)
    steps = ground.trimmed(1, 0) - ground.trimmed(0, 1)
    speed = steps.norm(1) * (intake.rate or 1)
    speed = speed.where(time.n_rows > 1, np.nan)
    kept = [at for at, name in enumerate(intake.channels) if name not in intake.ground]
    later = time.after(reach)
    return speed.joined(time.aligned(values.take(kept, axis=1), later), axis=1), later
