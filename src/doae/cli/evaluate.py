"""The command that scores a model on labels that it has not seen."""

from pathlib import Path
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.learn import write_report
from doae.cli.options import (
    AsJson,
    Background,
    MaxDelay,
    NoReport,
    Training,
    report_path,
)
from doae.cli.source import Source
from doae.cli.workers import Workers


@command("evaluate recordings/ --method paper")
def evaluate(
    source: Source,
    workers: Workers,
    training: Training,
    background: Background = None,
    max_delay: MaxDelay = None,
    folds: Annotated[int, Option(min=2, max=1000, help="At most this many folds.")] = 5,
    report: Annotated[
        Path | None,
        Option("--report", "--output", "-o", metavar="PAGE", help="Instead of evaluation.html."),
    ] = None,
    no_report: NoReport = False,
    as_json: AsJson = False,
) -> None:
    """Cross-validate by subject, else by recording, else by blocks of time."""
    from doae.cli import printing
    from doae.cli.scores import evaluation_text
    from doae.recordings.odd_files import warn_of_odd_files
    from doae.workflows.search import score_fairly

    classifier = training.classifier(background, max_delay)
    inputs = source.inputs(training.settings_path)
    page = None if no_report else report_path(report, None, inputs, "evaluation.html")
    recordings = source.read()
    warn_of_odd_files(recordings)
    result = score_fairly(classifier, recordings, training.search(), folds)
    paragraphs = evaluation_text(result)
    if page:
        model = classifier.fit(recordings).fitted()
        paragraphs.append(write_report(page, model, recordings, result))
    data = result.to_dict() | {"report": page and str(page)}
    printing.show_learned(as_json, classifier, data, *paragraphs)
