"""Writing the ONNX file."""

from os import PathLike
from pathlib import Path
from typing import Any

from doae.errors import DoaeError
from doae.extras import require
from doae.faults.alarms import FALSE_ALARMS
from doae.files import replacing
from doae.model.model import Model, TableModel

PARTS = ("classifier", "detector", "encoder")


def export(
    estimator: Any,
    path: str | PathLike[str],
    part: str | None = None,
    *,
    false_alarms: float | None = None,
    step: bool = False,
) -> None:
    """Write a fitted `estimator` to `path` as ONNX, whose input is raw float32 (frames, channels).

    `part` is "classifier" for probabilities, "detector" for scores, alarms and blame, or "encoder"
    for codes. By default it is the classifier if there is one, and else the encoder.
    `false_alarms` sets the detector's threshold, as in `estimator.alarms`.
    With `step`, the graph has fixed shapes, and takes one block of frames and a state at a time.
    """
    if not hasattr(estimator, "fitted"):
        raise DoaeError(
            f"The estimator is of type {type(estimator).__name__}. Give one of doae's estimators."
        )
    needs_fault_model = part == "detector" and hasattr(estimator, "with_fault_model")
    model = estimator.with_fault_model() if needs_fault_model else estimator.fitted()
    export_model(model, Path(path), part, false_alarms, step)


def export_model(
    model: Model | TableModel,
    path: Path,
    part: str | None = None,
    false_alarms: float | None = None,
    step: bool = False,
) -> str:
    """Gives the name of the part that was written."""
    if part is None:
        part = "classifier" if model.head else "encoder"
    if part not in PARTS:
        raise DoaeError(f'There is no part "{part}" to export. Choose from {", ".join(PARTS)}.')
    if false_alarms is not None and part != "detector":
        raise DoaeError(
            f"The {part} has no false-alarm rate. Leave it out, or ask for the detector."
        )
    if step:
        _check_steps(model, part)
    require("onnx", "onnx", f"{path}: writing it")
    content = _content(model, part, FALSE_ALARMS if false_alarms is None else false_alarms, step)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return part


def _check_steps(model: Model | TableModel, part: str) -> None:
    if isinstance(model, TableModel):
        raise DoaeError(
            f"This {model.kind} takes each row on its own, so it has no step form. Leave step "
            "out: the graph then takes any number of rows."
        )
    if part == "classifier" and model.labels_recordings:
        raise DoaeError(
            f"This {model.kind} labels whole recordings, so it has no step form. Leave step out, "
            "or export its encoder."
        )


def _content(model: Model | TableModel, part: str, false_alarms: float, step: bool) -> bytes:
    from doae.onnx_export.parts import classifier_graph, detector_graph, encoder_graph

    if part == "encoder":
        return encoder_graph(model, step).SerializeToString()
    if part == "classifier":
        if not model.head:
            raise DoaeError(
                f"This {model.kind} has no classifier. Fit with labels, or export another part."
            )
        return classifier_graph(model, step).SerializeToString()
    if isinstance(model, TableModel):
        raise DoaeError(f"This {model.kind} has no detector. Only a model of recordings has one.")
    return detector_graph(model, step, false_alarms).SerializeToString()
