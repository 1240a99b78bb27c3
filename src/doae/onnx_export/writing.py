"""Writing the ONNX file."""

from os import PathLike
from pathlib import Path
from typing import Any

from doae.errors import DoaeError
from doae.extras import require
from doae.files import replacing
from doae.model.model import Model, TableModel


def export(estimator: Any, path: str | PathLike[str]) -> None:
    """Write a fitted classifier as ONNX: raw float32 (frames, channels) in, probabilities out."""
    if not hasattr(estimator, "fitted"):
        raise DoaeError(
            f"The estimator is of type {type(estimator).__name__}. Give one of doae's classifiers."
        )
    export_model(estimator.fitted(), Path(path))


def export_model(model: Model | TableModel, path: Path) -> None:
    if not model.head:
        raise DoaeError(f"Only a classifier can be exported, not a {model.kind}. Fit with labels.")
    require("onnx", "onnx", f"{path}: writing it")
    from doae.onnx_export.classifier import onnx_bytes

    with replacing(path) as scratch:
        scratch.write_bytes(onnx_bytes(model))
