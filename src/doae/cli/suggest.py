"""The command that says what to label next."""

import logging
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.model_input import open_frame_model, read_for
from doae.cli.options import AsJson, CsvPath, ModelPath, Seed
from doae.cli.source import Source
from doae.cli.workers import Workers

log = logging.getLogger("doae")


@command("suggest model.doae recordings/ --count 20")
def suggest(
    model_path: ModelPath,
    source: Source,
    workers: Workers,
    output: CsvPath = None,
    count: Annotated[int, Option(min=1, help="How many stretches.")] = 20,
    seconds: Annotated[
        float | None, Option(help="The length of each; by default the model's time scale.")
    ] = None,
    random: Annotated[
        bool, Option("--random", help="Draw them by chance, which makes them a fair test.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Pick the stretches most worth labelling next, as rows for labels.csv."""
    from doae.cli import printing
    from doae.io.output import write_tables
    from doae.workflows.suggest import suggested_rows

    model = open_frame_model(model_path)
    recordings = read_for(model, source, output, model_path)
    table = suggested_rows(model, recordings, count, seconds, random, seed)
    if len(table) < count:
        log.warning("Only %d unlabelled stretches of that length are left.", len(table))
    if output or not as_json:
        write_tables([table], output)
    if as_json:
        printing.show(True, {"stretches": table.to_dict("records")})
