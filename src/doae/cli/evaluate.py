"""The command that scores a model on labels that it has not seen."""

from pathlib import Path
from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.favour import Favour, class_weights
from doae.cli.model_input import open_classifier, read_for
from doae.cli.options import AsJson, Background, MaxDelay
from doae.cli.predict import MinBout
from doae.cli.reports import NoReport, report_path, write_report
from doae.cli.source import Source
from doae.cli.training import Training
from doae.cli.workers import Workers
from doae.errors import DoaeError

USUAL_FOLDS = 5


@command("evaluate new/ --model model.doae --every 30s")
def evaluate(
    source: Source,
    workers: Workers,
    training: Training,
    model_path: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Score this saved model, and fit nothing."),
    ] = None,
    background: Background = None,
    max_delay: MaxDelay = None,
    folds: Annotated[int, Option(min=2, max=1000, help="At most this many folds.")] = USUAL_FOLDS,
    every: Annotated[
        str | None, Option(metavar="TIME", help="Score epochs of this length, as in 30s.")
    ] = None,
    min_bout: MinBout = None,
    favour: Favour = None,
    learning_curve: Annotated[
        bool,
        Option("--learning-curve", help="Also fit on fewer labels, to see if more would help."),
    ] = False,
    predictions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the held-out predictions: .csv, .csv.gz or .parquet."),
    ] = None,
    report: Annotated[
        Path | None,
        Option("--report", "--output", "-o", metavar="PAGE", help="Instead of evaluation.html."),
    ] = None,
    no_report: NoReport = False,
    as_json: AsJson = False,
) -> None:
    """Cross-validate by subject, recording or block of time; or score a saved model."""
    from doae.cli import printing
    from doae.cli.scores import evaluation_text
    from doae.io.output import check_format, write_tables
    from doae.recordings.odd_files import warn_of_odd_files
    from doae.workflows.evaluate import score_model
    from doae.workflows.held_out import Decision
    from doae.workflows.search import score_fairly

    decision = Decision.of(every, min_bout, class_weights(favour), ("--every", "--min-bout"))
    check_format(predictions)
    inputs = source.inputs(training.settings_path, model_path)
    page = None if no_report else report_path(report, None, inputs, "evaluation.html")
    if page and predictions and page.resolve() == predictions.resolve():
        raise DoaeError(f"{page} would be both the predictions and the report. Rename one of them.")

    if model_path:
        if training != Training() or max_delay or learning_curve or folds != USUAL_FOLDS:
            raise DoaeError(
                "--model scores a model as it was saved, so options for fitting, such as --set, "
                "--folds and --learning-curve, would do nothing. Leave them out, or else --model."
            )
        classifier = None
        model = open_classifier(model_path)
        recordings = read_for(model, source, predictions, model_path)
        result = score_model(model, recordings, decision, background)
    else:
        classifier = training.classifier(background, max_delay)
        recordings = source.read(predictions, training.settings_path)
        warn_of_odd_files(recordings)
        result = score_fairly(
            classifier,
            recordings,
            training.search(),
            folds,
            decision=decision,
            learning_curve=learning_curve,
        )
        # The report's signals and features are those of a model of all the data.
        model = classifier.fit(recordings).fitted() if page else None

    paragraphs = evaluation_text(result)
    if predictions:
        write_tables(result.comparison.prediction_tables(), predictions)
        paragraphs.append(f"The predictions are in {predictions}.")
    if page:
        paragraphs.append(write_report(page, model, recordings, result))
    data = result.to_dict() | {"report": page and str(page)}
    if as_json:  # The checksum reads all the data again.
        data |= result.provenance.to_dict() | {"methods": result.methods}
    if classifier is None:
        printing.show(as_json, data, *paragraphs)
    else:
        printing.show_learned(as_json, classifier, data, *paragraphs)
