"""The commands that fill gaps and find faults."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.false_alarms import FalseAlarms, false_alarm_share
from doae.cli.model_input import open_frame_model, read_as_trained, read_for
from doae.cli.options import AsJson, CsvPath, ModelPath
from doae.cli.reports import NoReport, ReportPath, report_path
from doae.cli.source import Source, names
from doae.cli.workers import Workers
from doae.files import is_device
from doae.progress import clear_progress
from doae.terminal import plain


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
    false_alarms: FalseAlarms = None,
    segments: Annotated[
        bool, Option("--segments", help="A row for each episode of alarms, the worst first.")
    ] = False,
    normal: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The labels that mean no fault; else 0, normal, ok and such."),
    ] = None,
    as_json: AsJson = False,
    report: ReportPath = None,
    no_report: NoReport = False,
) -> None:
    """Find faults: file, time, score, alarm and the channel to blame, with a page beside it.

    With --labels or --label-column, check the alarms against those known faults.
    """
    from doae.io.output import write_tables
    from doae.model.scale_check import check_scale
    from doae.workflows.episodes import score_faults

    to_file = bool(output and not is_device(output))
    wanted = not no_report and (report or to_file)
    page = report_path(report, output, source.inputs(model_path)) if wanted else None
    model = open_frame_model(model_path)
    recordings = read_as_trained(model, source, output, model_path)
    check_scale(model, recordings, allow_drift=True)
    check_labels = any([source.labels, source.label_column, source.labels_from_folders, normal])
    share = false_alarm_share(false_alarms)
    faults = score_faults(model, recordings, share, check_labels, names(normal) or None)
    if output or not as_json:  # JSON has stdout to itself.
        frames = (part for alarms in faults.alarms for part in alarms.frames())
        write_tables([faults.episodes] if segments else frames, output)
    if page:
        from doae.report.alarm_report import write_alarm_report

        write_alarm_report(faults, page)
    clear_progress()
    if as_json:
        print(json.dumps(faults.as_dict(), indent=2))
    else:
        print(plain(str(faults)), file=sys.stdout if to_file else sys.stderr)
    if page:
        print(plain(f"Wrote {page}."), file=sys.stderr)
