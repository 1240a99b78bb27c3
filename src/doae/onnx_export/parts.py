"""The graphs of a model's parts, from raw frames on: its classifier, encoder and detector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import ModelProto

from doae.faults.alarms import alarm_threshold, blame_names
from doae.model.model import SUMMARY_COSINES, Model, TableModel
from doae.onnx_export.detector import signal_scores
from doae.onnx_export.emitters import through
from doae.onnx_export.forms import Form, Outputs, StepForm, WholeForm
from doae.onnx_export.graph import Value
from doae.onnx_export.intake import prepared, without_failures
from doae.onnx_export.time_axis import TimeAxis
from doae.stages.stage import Reach, Stage, delay_frames, exact_reach


def classifier_graph(model: Model | TableModel, step: bool) -> ModelProto:
    facts = _facts(model) | {"classes": model.class_labels}
    if isinstance(model, Model):
        if model.labels_recordings:
            return _recording_graph(model, facts)
        facts |= {"delay": model.delay, "min_confidence": model.min_confidence}
    form, probabilities, time = _through(model, model.stages, step)
    outputs: Outputs = {"probabilities": (probabilities, [len(model.class_labels)])}
    if step:
        outputs["label"] = (_position_of_largest(probabilities), [])
    return form.finished(outputs, time, facts)


def encoder_graph(model: Model | TableModel, step: bool) -> ModelProto:
    facts = _facts(model)
    if isinstance(model, TableModel):
        stages = (model.scale, *model.encoder)
    else:
        stages = model.encoder
        facts["delay"] = delay_frames(stages) / (model.intake.rate or 1)
    form, rows, time = _through(model, stages, step)
    codes = rows.cut(0, model.n_components, axis=1)
    return form.finished({"codes": (codes, [model.n_components])}, time, facts)


def detector_graph(model: Model, step: bool, false_alarms: float) -> ModelProto:
    fault_model = model.fault_model
    threshold = alarm_threshold(fault_model, false_alarms)
    form, signals, time = _through(model, (), step)
    scores = signal_scores(fault_model, signals, time)
    score = scores.op("ReduceMax", axes=[1], keepdims=0)
    alarm = score > threshold
    blame = _position_of_largest(scores).where(alarm, -1)
    facts = _facts(model) | {
        "blame": blame_names(model.intake).tolist(),
        "threshold": threshold,
        "delay": delay_frames([fault_model]) / (model.intake.rate or 1),
        "history": fault_model.reach.back / (model.intake.rate or 1),
    }
    outputs: Outputs = {"score": (score, []), "alarm": (alarm, []), "blame": (blame, [])}
    return form.finished(outputs, time.after(fault_model.reach), facts)


def _recording_graph(model: Model, facts: dict[str, Any]) -> ModelProto:
    """As `Model.recording_probabilities`."""
    _, code, time = _through(model, model.encoder, step=False)
    length = time.n_rows.cast(np.float32)
    phase = (time.places(Reach()).cast(np.float32).reshape(1, -1) + 0.5) / length * np.pi
    cosines = (phase * np.arange(SUMMARY_COSINES)[:, None]).op("Cos")
    summary = (cosines @ code / length).reshape(1, -1)
    probabilities = through(model.head, summary, time)
    code.graph.output("probabilities", probabilities, [1, len(model.class_labels)])
    return code.graph.model(facts)


def _through(
    model: Model | TableModel, stages: Sequence[Stage], step: bool
) -> tuple[Form, Value, TimeAxis]:
    """A new graph that runs the model's intake and these stages, with their rows and axis."""
    reach = exact_reach(stages)
    n_channels = len(_facts(model)["channels"])
    form = StepForm(n_channels, reach.stride) if step else WholeForm(n_channels, reach.stride)
    rows = without_failures(form.frames)
    time = form.time
    if isinstance(model, Model):
        rows, time = prepared(model.intake, rows, time)
    return form, through(stages, rows, time), time.after(reach)


def _facts(model: Model | TableModel) -> dict[str, Any]:
    """What a program must know to feed any of the graphs."""
    if isinstance(model, TableModel):
        columns = model.columns or [str(at) for at in range(len(model.scale.gain))]
        return {"channels": columns, "rate": None}
    return {"channels": model.intake.channels, "rate": model.intake.rate}


def _position_of_largest(rows: Value) -> Value:
    return rows.graph.add("ArgMax", [rows.name], np.int64, axis=1, keepdims=0)
