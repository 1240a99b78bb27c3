"""The command that takes a model into other programs."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.false_alarms import FalseAlarms
from doae.cli.favour import Favour, with_favour
from doae.cli.options import ModelPath
from doae.errors import DoaeError
from doae.files import check_output
from doae.terminal import plain


@command("export model.doae -o model.onnx")
def export(
    model_path: ModelPath,
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file to write.")],
    part: Annotated[
        str | None,
        Option(help="classifier, detector or encoder; else the classifier if there is one."),
    ] = None,
    false_alarms: FalseAlarms = None,
    favour: Favour = None,
    step: Annotated[
        bool,
        Option("--step", help="Fixed shapes, for live use: one block and a state at each call."),
    ] = False,
) -> None:
    """Write a model as ONNX: raw frames in; probabilities, alarms or codes out."""
    from rich.filesize import decimal

    from doae.model.file import load_model
    from doae.model.model import Model
    from doae.onnx_export.writing import export_model

    check_output(output, [model_path])
    model = load_model(model_path)
    if favour:
        if part not in (None, "classifier") or not isinstance(model, Model):
            raise DoaeError("Only a classifier of frames can favour a class. Leave --favour out.")
        model = with_favour(model, favour)
    written = export_model(model, output, part, false_alarms, step)
    if part is None and written == "encoder":
        print("The model has no classifier, so this is its encoder.", file=sys.stderr)
    print(plain(f"Wrote {output} ({decimal(output.stat().st_size)})."))
