"""The whole graph, from raw frames to probabilities, and what it says of itself."""

import json

import numpy as np
from onnx import helper

from doae.export.emitters import prepared, run, through, without_failures
from doae.export.graph import Graph, Value
from doae.model.model import SUMMARY_COSINES, Model, TableModel
from doae.stages.batch import total_reach

# Older than the library's own, which runtimes may not know yet.
OPSET, IR_VERSION = 17, 8


def onnx_bytes(model: Model | TableModel) -> bytes:
    graph = Graph()
    frames = Value(graph, "frames", np.dtype(np.float32))
    values = without_failures(frames.cast(np.float64))
    if isinstance(model, TableModel):
        channels = model.columns or list(map(str, range(len(model.scale.gain))))
        rows, facts = run((model.scale, *model.encoder, *model.head), values), {"rate": None}
    else:
        channels, facts = model.intake.channels, {"rate": model.intake.rate}
        if model.kind == "RecordingClassifier":
            rows = _whole_recording(model, prepared(model.intake, values))
        else:
            rows = _each_frame(model, prepared(model.intake, values))
            facts |= {"delay": model.delay, "min_confidence": model.min_confidence}
    output = Value(graph, "probabilities", rows.dtype)
    graph.nodes.append(helper.make_node("Identity", [rows.name], [output.name]))
    shape = [1 if model.kind == "RecordingClassifier" else "frames", len(model.class_labels)]
    whole = helper.make_model(
        helper.make_graph(
            graph.nodes, model.kind, [frames.info(["frames", len(channels)])], [output.info(shape)]
        ),
        producer_name="doae",
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    facts = {"channels": channels, "classes": model.class_labels} | facts
    helper.set_model_props(whole, {x: json.dumps(y, ensure_ascii=False) for x, y in facts.items()})
    return whole.SerializeToString()


def _each_frame(model: Model, values: Value) -> Value:
    stages = model.encoder + model.head
    return run(stages, values).take(values.length().count_up() // total_reach(stages).stride)


def _whole_recording(model: Model, values: Value) -> Value:
    code = run(model.encoder, values).cast(np.float64)
    length = code.length().cast(np.float64)
    phase = (code.length().count_up().cast(np.float64) + 0.5) / length * np.pi
    cosines = (phase * np.arange(SUMMARY_COSINES)[:, None]).cast(np.float32).op("Cos")
    summary = cosines.cast(np.float64) @ code / length
    return through(model.head, summary.cast(np.float32).reshape(1, -1))
