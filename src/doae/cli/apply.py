"""The commands that use a fitted model."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.options import AsJson, CsvPath, ModelPath, Seed, open_model
from doae.cli.source import Source
from doae.errors import DoaeError

if TYPE_CHECKING:
    from doae.network.model import Model
    from doae.recordings.recording import Recording

log = logging.getLogger("doae")


@command("predict model.doae new/ -o predicted.csv")
def predict(
    model_path: ModelPath,
    source: Source,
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
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, help="Call frames below this unknown; 0 labels every frame."),
    ] = None,
) -> None:
    """Label every frame: file, time, label, confidence."""
    from doae.formats.output import write_csv
    from doae.formats.stamps import duration
    from doae.workflows.summary import summary_tables
    from doae.workflows.tables import Labeller

    if segments + bool(every) + bool(summary) > 1:
        raise DoaeError("--segments, --every and --summary each make their own table. Give one.")
    seconds = duration(every or summary or 1, "--every" if every else "--summary")
    model = open_model(model_path, "FrameClassifier")
    labeller = Labeller(model, model.min_confidence if min_confidence is None else min_confidence)
    recordings = _read_for(model, source, output, model_path)
    if summary:
        tables = summary_tables(labeller, recordings, seconds)
    elif every:
        tables = labeller.tables(recordings, partial(labeller.epochs, seconds=seconds))
    else:
        tables = labeller.tables(recordings, labeller.segments if segments else labeller.frames)
    write_csv(tables, output)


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

    model = open_model(model_path, "FrameClassifier", "SignalEncoder", "RecordingClassifier")
    table = model.signals.iloc[list(model.ranking)]
    data = {"signals": printing.table_data(table)}
    if keep is None:
        printing.show(as_json, data, printing.table_text(table))
    else:
        names = table.index[:keep].tolist()
        printing.show(as_json, data | {"keep": names}, printing.comma_list(names))


@command("suggest model.doae recordings/ --count 20")
def suggest(
    model_path: ModelPath,
    source: Source,
    output: CsvPath = None,
    count: Annotated[int, Option(min=1, help="How many stretches.")] = 20,
    seconds: Annotated[
        float | None, Option(help="The length of each; by default the model's time scale.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Pick the stretches most worth labelling next, as rows for labels.csv."""
    from doae.cli import printing
    from doae.formats.output import write_csv
    from doae.workflows.suggest import pick_stretches, sample_stretches

    model = open_model(model_path, "FrameClassifier", "SignalEncoder")
    recordings = _read_for(model, source, output, model_path)
    stretches = sample_stretches(model, recordings, seconds, seed)
    table = pick_stretches(model, recordings, stretches, count)
    if len(table) < count:
        log.warning("Only %d unlabelled stretches of that length are left.", len(table))
    if output or not as_json:
        write_csv([table], output)
    if as_json:
        printing.show(True, {"stretches": table.to_dict("records")})


@command("embed model.doae recordings/ -o features.csv")
def embed(model_path: ModelPath, source: Source, output: CsvPath = None) -> None:
    """Write the learned features of every frame."""
    from doae.formats.output import write_csv
    from doae.workflows.tables import code_tables

    model = open_model(model_path, "FrameClassifier", "SignalEncoder")
    write_csv(code_tables(model, _read_for(model, source, output, model_path)), output)


def _read_for(
    model: "Model", source: Source, output: Path | None, model_path: Path
) -> "Sequence[Recording]":
    from doae.network.scale_check import check_scale

    return check_scale(model, source.read(output, model_path))
