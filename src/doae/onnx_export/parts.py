"""The whole graphs of a model's detector and of its encoder."""

import json
from typing import Any

import numpy as np
from onnx import helper

from doae.faults.alarms import alarm_threshold, blame_names
from doae.model.model import Model, TableModel
from doae.onnx_export.classifier import as_onnx_model
from doae.onnx_export.detector import signal_scores
from doae.onnx_export.emitters import run
from doae.onnx_export.graph import Graph, Value
from doae.onnx_export.intake import prepared, without_failures
from doae.stages.stage import delay_frames, total_reach

Outputs = dict[str, tuple[Value, list[Any]]]
"""By name, each output and its shape."""


def detector_bytes(model: Model, false_alarms: float) -> bytes:
    fault_model = model.fault_model
    threshold = alarm_threshold(fault_model, false_alarms)
    frames, values = _input()
    scores = signal_scores(fault_model, prepared(model.intake, values))
    score = scores.op("ReduceMax", axes=[1], keepdims=0)
    alarm = frames.graph.constant(threshold, np.float32) < score
    oddest = frames.graph.add("ArgMax", [scores.name], np.int64, axis=1, keepdims=0)
    outputs = {"score": score, "alarm": alarm, "blame": oddest.where(alarm, -1)}
    facts = {
        "channels": model.intake.channels,
        "rate": model.intake.rate,
        "blame": blame_names(model.intake).tolist(),
        "threshold": threshold,
        "delay": delay_frames([fault_model]) / (model.intake.rate or 1),
        "history": fault_model.reach.back / (model.intake.rate or 1),
    }
    return _file(frames, {name: (x, ["frames"]) for name, x in outputs.items()}, facts)


def encoder_bytes(model: Model | TableModel) -> bytes:
    frames, values = _input()
    if isinstance(model, TableModel):
        codes = run((model.scale, *model.encoder), values)
        columns = model.columns or [str(at) for at in range(len(model.scale.gain))]
        facts = {"channels": columns, "rate": None}
    else:
        blocks = values.length().arange() // total_reach(model.encoder).stride
        codes = run(model.encoder, prepared(model.intake, values)).take(blocks)
        facts = {
            "channels": model.intake.channels,
            "rate": model.intake.rate,
            "delay": delay_frames(model.encoder) / (model.intake.rate or 1),
        }
    codes = codes.cut(0, model.n_components, axis=1)
    return _file(frames, {"codes": (codes, ["frames", model.n_components])}, facts)


def _input() -> tuple[Value, Value]:
    """The graph's input, and the same in float64 with failed readings missing."""
    frames = Value(Graph(), "frames", np.dtype(np.float32))
    return frames, without_failures(frames.cast(np.float64))


def _file(frames: Value, outputs: Outputs, facts: dict[str, Any]) -> bytes:
    first, *others = (value.named(name).info(shape) for name, (value, shape) in outputs.items())
    input_info = frames.info(["frames", len(facts["channels"])])
    proto = as_onnx_model(frames.graph, "doae", input_info, first)
    proto.graph.output.extend(others)
    properties = {name: json.dumps(fact, ensure_ascii=False) for name, fact in facts.items()}
    helper.set_model_props(proto, properties)
    return proto.SerializeToString()
