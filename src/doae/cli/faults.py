"""The commands that fill gaps and find faults."""

import sys
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.model_input import read_for
from doae.cli.options import (
    CsvPath,
    ModelPath,
    NoReport,
    ReportPath,
    open_frame_model,
    report_path,
)
from doae.cli.source import Source
from doae.cli.workers import Workers
from doae.files import is_device
from doae.progress import clear_progress
from doae.terminal import plain

if TYPE_CHECKING:
    pass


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
    recordings = read_for(model, source, None, model_path)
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
    recordings = read_for(model, source, output, model_path)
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
