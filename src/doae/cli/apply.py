"""The commands that use a fitted model."""

import logging
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.options import (
    AsJson,
    CsvPath,
    MinConfidence,
    ModelPath,
    NoReport,
    ReportPath,
    Seed,
    open_classifier,
    open_frame_model,
    open_model,
    report_path,
)
from doae.cli.source import Source, names
from doae.cli.workers import Workers
from doae.errors import DoaeError
from doae.files import is_device
from doae.progress import clear_progress
from doae.terminal import plain

if TYPE_CHECKING:
    from doae.model.model import Model
    from doae.recordings.recording import Recording

log = logging.getLogger("doae")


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
    recordings = _read_for(model, source, output, model_path)
    if period is not None:
        tables = summary_tables(model, labeller, recordings, period)
    elif epoch is not None:
        tables = epoch_tables(model, labeller, recordings, epoch)
    elif segments:
        tables = segment_tables(model, labeller, recordings)
    else:
        tables = frame_tables(model, labeller, recordings)
    write_tables(tables, output)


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
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Pick the stretches most worth labelling next, as rows for labels.csv."""
    from doae.cli import printing
    from doae.io.output import write_tables
    from doae.workflows.suggest import pick_stretches, sample_stretches

    model = open_frame_model(model_path)
    recordings = _read_for(model, source, output, model_path)
    stretches = sample_stretches(model, recordings, seconds, seed)
    table = pick_stretches(model, stretches, count)
    if len(table) < count:
        log.warning("Only %d unlabelled stretches of that length are left.", len(table))
    if output or not as_json:
        write_tables([table], output)
    if as_json:
        printing.show(True, {"stretches": table.to_dict("records")})


@command("embed model.doae recordings/ -o features.csv")
def embed(model_path: ModelPath, source: Source, workers: Workers, output: CsvPath = None) -> None:
    """Write the learned features of every frame."""
    from doae.io.output import write_tables
    from doae.workflows.tables import code_tables

    model = open_frame_model(model_path)
    write_tables(code_tables(model, _read_for(model, source, output, model_path)), output)


@command("impute model.doae recordings/ -o filled/")
def impute(
    model_path: ModelPath,
    source: Source,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file for a file, a folder for a folder.")
    ] = None,
) -> None:
    """Copy the data, with missing values filled from other channels and neighbouring time."""
    from doae.workflows.impute import write_imputed

    model = open_frame_model(model_path)
    recordings = _read_for(model, source, None, model_path)
    inputs = source.inputs(model_path)
    count = write_imputed(model, recordings, source.data, output, source.options(), inputs)
    if output:
        clear_progress()
        print(plain(f"Filled {count:,} values, and wrote {output}."))


@command("score model.doae export.csv --from 2024-06-01 --segments -o alarms.csv")
def score(
    model_path: ModelPath,
    source: Source,
    workers: Workers,
    output: CsvPath = None,
    false_alarms: Annotated[
        float | None,
        Option(metavar="SHARE", help="Of sound frames, how many may raise an alarm; else 0.002."),
    ] = None,
    segments: Annotated[
        bool, Option("--segments", help="A row for each episode of alarms, the worst first.")
    ] = False,
    report: ReportPath = None,
    no_report: NoReport = False,
) -> None:
    """Find faults: file, time, score, alarm and the channel to blame, with a page beside it."""
    from doae.faults.alarms import FALSE_ALARMS
    from doae.io.output import write_tables
    from doae.workflows.episodes import COLUMNS, ranked_episodes

    wanted = not no_report and (report or (output and not is_device(output)))
    page = report_path(report, output, source.inputs(model_path)) if wanted else None
    model = open_frame_model(model_path)
    share = FALSE_ALARMS if false_alarms is None else false_alarms
    recordings = _read_for(model, source, output, model_path)
    found = model.alarms(recordings, share)
    episodes = cache(partial(ranked_episodes, found))
    if segments:
        write_tables([episodes()[COLUMNS]], output)
    else:
        write_tables((part for alarms in found for part in alarms.frames()), output)
    if page:
        from doae.report.alarm_report import write_alarm_report

        write_alarm_report(page, found, episodes(), share)
        clear_progress()
        print(plain(f"Wrote {page}."), file=sys.stderr)


def _read_for(
    model: "Model", source: Source, output: Path | None, model_path: Path
) -> "Sequence[Recording]":
    from doae.io.output import check_format
    from doae.model.scale_check import check_choice, check_scale

    check_format(output)
    check_choice(model, names(source.channels), names(source.exclude))
    source.keep(map(model.intake.column_of, model.intake.channels))
    # A log on change is read as in training.
    max_gap = model.intake.max_gap
    if max_gap is not None:
        source.rate = source.rate or model.intake.rate
        if source.max_gap is None and max_gap < float("inf"):
            source.max_gap = str(max_gap)
    return check_scale(model, source.read(output, model_path))
