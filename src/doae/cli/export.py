"""The command that takes a model into other programs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.options import ModelPath
from doae.files import check_output
from doae.terminal import plain


@command("export model.doae -o model.onnx")
def export(
    model_path: ModelPath,
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file to write.")],
) -> None:
    """Write a classifier as ONNX: raw frames in, probabilities out."""
    from doae.model.file import load_model
    from doae.onnx_export.writing import export_model

    check_output(output, [model_path])
    export_model(load_model(model_path), output)
    print(plain(f"Wrote {output}."))
