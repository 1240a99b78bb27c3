"""The command that applies a model to lines as they arrive."""

import sys
from itertools import chain, islice
from typing import Annotated, Any

from typer import Option

from doae.cli import source
from doae.cli.app import command
from doae.cli.options import MinConfidence, ModelPath, open_classifier


@command("stream model.doae < live.csv")
def stream(
    model_path: ModelPath,
    min_confidence: MinConfidence = None,
    rate: Annotated[float | None, Option(help="Frames a second, if lines have no times.")] = None,
    time_column: source.TimeColumn = None,
    time_unit: source.TimeUnit = None,
    day_first: source.DayFirst = None,
    missing_values: source.MissingValues = None,
    rename: source.Rename = None,
) -> None:
    """Label CSV from stdin as it arrives: time, label, confidence."""
    from doae.cli.printing import delay_text
    from doae.io.live.reader import LiveReader
    from doae.io.options import Options
    from doae.io.text.writer import write_csv
    from doae.workflows.stream import stream_tables
    from doae.workflows.tables import Labeller

    model = open_classifier(model_path)
    names = source.pairs("--rename", rename)
    options = Options(
        rate=rate,
        time_column=time_column,
        time_unit=time_unit,
        day_first=day_first,
        missing_values=source.names(missing_values),
        rename=names,
    )
    lines: Any = sys.stdin.buffer
    frames = LiveReader(model.intake, options).read(lines)
    first = list(islice(frames, 1))  # A wrong header is the only message.
    print(delay_text(model), file=sys.stderr)
    labeller = Labeller.of(model, min_confidence)
    write_csv(stream_tables(model, labeller, chain(first, frames), rate), None)
