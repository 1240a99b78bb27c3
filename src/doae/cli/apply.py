"""The commands that show what a model has learned."""

from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.model_input import open_frame_model, open_model, read_for
from doae.cli.options import AsJson, CsvPath, ModelPath
from doae.cli.source import Source
from doae.cli.workers import Workers


@command("signals model.doae --keep 12")
def signals(
    model_path: ModelPath,
    keep: Annotated[
        int | None, Option(min=1, metavar="N", help="Name the N to keep, for fit --channels.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show each signal's focus, memory, relevance and verdict, the most needed first."""
    from doae.cli import printing

    model = open_model(model_path)
    table = model.signals.iloc[list(model.ranking)]
    data = {"signals": printing.table_data(table)}
    if keep is None:
        printing.show(as_json, data, printing.table_text(table))
    else:
        kept = table.index[:keep].tolist()
        printing.show(as_json, data | {"keep": kept}, printing.comma_list(kept))


@command("embed model.doae recordings/ -o features.csv")
def embed(model_path: ModelPath, source: Source, workers: Workers, output: CsvPath = None) -> None:
    """Write the learned features of every frame."""
    from doae.io.output import write_tables
    from doae.workflows.tables import code_tables

    model = open_frame_model(model_path)
    write_tables(code_tables(model, read_for(model, source, output, model_path)), output)
