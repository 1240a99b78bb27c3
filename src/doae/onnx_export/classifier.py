"""The whole graph, from raw frames to probabilities, and what it says of itself."""

import json
from typing import Any

import numpy as np
from onnx import ModelProto, helper

from doae.model.model import SUMMARY_COSINES, Model, TableModel
from doae.onnx_export.emitters import run, through
from doae.onnx_export.graph import Graph, Value
from doae.onnx_export.intake import prepared, without_failures
from doae.stages.stage import total_reach

# Both are older than the library's own, which runtimes may not know yet.
OPSET = 17
IR_VERSION = 8


def onnx_bytes(model: Model | TableModel) -> bytes:
    frames = Value(Graph(), "frames", np.dtype(np.float32))
    values = without_failures(frames.cast(np.float64))
    facts = _facts(model)
    n_rows = "frames"
    if isinstance(model, TableModel):
        rows = run(model.stages, values)
    elif model.labels_recordings:
        rows = _whole_recording(model, prepared(model.intake, values))
        n_rows = 1
    else:
        rows = _each_frame(model, prepared(model.intake, values))
    output = Value(frames.graph, "probabilities", rows.dtype)
    frames.graph.nodes.append(helper.make_node("Identity", [rows.name], [output.name]))
    proto = as_onnx_model(
        frames.graph,
        model.kind,
        frames.info(["frames", len(facts["channels"])]),
        output.info([n_rows, len(model.class_labels)]),
    )
    properties = {name: json.dumps(fact, ensure_ascii=False) for name, fact in facts.items()}
    helper.set_model_props(proto, properties)
    return proto.SerializeToString()


def as_onnx_model(graph: Graph, name: str, input_info: Any, output_info: Any) -> ModelProto:
    return helper.make_model(
        helper.make_graph(graph.nodes, name, [input_info], [output_info]),
        producer_name="doae",
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )


def _facts(model: Model | TableModel) -> dict[str, Any]:
    """What a program must know to use the graph. It is kept in the file's metadata."""
    if isinstance(model, TableModel):
        columns = model.columns or [str(at) for at in range(len(model.scale.gain))]
        return {"channels": columns, "classes": model.class_labels, "rate": None}
    facts = {
        "channels": model.intake.channels,
        "classes": model.class_labels,
        "rate": model.intake.rate,
    }
    if model.labels_frames:
        facts["delay"] = model.delay
        facts["min_confidence"] = model.min_confidence
    return facts


def _each_frame(model: Model, values: Value) -> Value:
    blocks = values.length().arange() // total_reach(model.stages).stride
    return run(model.stages, values).take(blocks)


def _whole_recording(model: Model, values: Value) -> Value:
    """As `Model.recording_probabilities`."""
    code = run(model.encoder, values).cast(np.float64)
    length = code.length().cast(np.float64)
    phase = (code.length().arange().cast(np.float64) + 0.5) / length * np.pi
    cosines = (phase * np.arange(SUMMARY_COSINES)[:, None]).cast(np.float32).op("Cos")
    summary = cosines.cast(np.float64) @ code / length
    return through(model.head, summary.cast(np.float32).reshape(1, -1))
