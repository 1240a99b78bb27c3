"""The command that labels recordings."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.model_input import read_for
from doae.cli.options import (
    CsvPath,
    MinConfidence,
    ModelPath,
    open_classifier,
)
from doae.cli.source import Source
from doae.cli.workers import Workers
from doae.errors import DoaeError

if TYPE_CHECKING:
    pass


@command("predict model.doae new/ -o predicted.csv")
def predict(
    model_path: ModelPath,
    source: Source,
    workers: Workers,
    output: CsvPath = None,
    segments: Annotated[
        bool, Option("--segments", help="A row for each run of a label, as in labels.csv.")
    ] = False,
    every: Annotated[
        str | None,
        Option(metavar="TIME", help="One label for each epoch of this length, as in 30s."),
    ] = None,
    summary: Annotated[
        str | None, Option(metavar="TIME", help="Time and bouts by subject and class, as in 1h.")
    ] = None,
    min_confidence: MinConfidence = None,
) -> None:
    """Label every frame: file, time, label, confidence."""
    from doae.io.output import write_tables
    from doae.io.text.time_units import duration
    from doae.workflows.summary import summary_tables
    from doae.workflows.tables import Labeller, epoch_tables, frame_tables, segment_tables

    if sum(map(bool, [segments, every, summary])) > 1:
        raise DoaeError("--segments, --every and --summary each make their own table. Give one.")
    epoch = duration(every, "--every") if every else None
    period = duration(summary, "--summary") if summary else None
    model = open_classifier(model_path)
    labeller = Labeller.of(model, min_confidence)
    recordings = read_for(model, source, output, model_path)
    if period is not None:
        tables = summary_tables(model, labeller, recordings, period)
    elif epoch is not None:
        tables = epoch_tables(model, labeller, recordings, epoch)
    elif segments:
        tables = segment_tables(model, labeller, recordings)
    else:
        tables = frame_tables(model, labeller, recordings)
    write_tables(tables, output)
