"""An intake's work again, in ONNX: all but resampling, which is left to the caller."""

import numpy as np

from doae.onnx_export.graph import Value
from doae.onnx_export.indexing import last_seen
from doae.recordings.intake import Intake
from doae.recordings.recording import MAX_MAGNITUDE


def without_failures(values: Value) -> Value:
    """Infinite and absurd readings become missing."""
    return values.where(values.op("Abs").op("LessOrEqual", MAX_MAGNITUDE), np.nan)


def prepared(intake: Intake, values: Value) -> Value:
    """From channels to signals: motion capture's unwrapped angles and ground speed."""
    if intake.angle_centres:
        values = _unwrapped(intake, values)
    if intake.ground:
        values = _with_speed(intake, values)
    return values


def _unwrapped(intake: Intake, values: Value) -> Value:
    columns = [intake.channels.index(name) for name in intake.angle_centres]
    angles = values.take(columns, axis=1)
    centres = values.graph.constant([list(intake.angle_centres.values())], np.float64)
    held, _ = last_seen(centres.joined(angles, axis=0), len(columns))
    jumps = ((held.cut(1) - held.cut(0, -1)) / 360).op("Round")
    turns = jumps.op("CumSum", values.graph.int64(0))
    # The unwrapped angles go beside the channels, and are then taken in place of the wrapped.
    order = np.arange(len(intake.channels))
    order[columns] = len(order) + np.arange(len(columns))
    return values.joined(angles - turns * 360, axis=1).take(order, axis=1)


def _with_speed(intake: Intake, values: Value) -> Value:
    ground = values.take([intake.channels.index(name) for name in intake.ground], axis=1)
    ground = ground.joined([[np.nan] * len(intake.ground)], axis=0)  # A lone frame has no speed.
    later = values.length().arange().op("Max", 1)  # The first frame's speed is the second's.
    steps = ground.take(later) - ground.take(later - 1)
    speed = (steps * steps).sum(1).op("Sqrt") * (intake.rate or 1)
    kept = [at for at, name in enumerate(intake.channels) if name not in intake.ground]
    return speed.joined(values.take(kept, axis=1), axis=1)
