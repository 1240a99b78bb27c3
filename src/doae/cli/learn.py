"""The commands that look at data and learn from it."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from doae.cli.app import command
from doae.cli.bodies import Inertial, Points, Up, body_options
from doae.cli.label import NoBrowser, Port, label_demo
from doae.cli.options import AsJson, Background, MaxDelay
from doae.cli.reports import NoReport, ReportPath, report_path, write_report
from doae.cli.source import Source
from doae.cli.training import Training
from doae.cli.workers import Workers
from doae.files import check_output


@command("demo -o demo/")
def demo(
    training: Training,
    folder: Annotated[
        Path | None,
        Option("--output", "-o", help="Keep the trials, model, labels and report here."),
    ] = None,
    label: Annotated[bool, Option("--label", help="Label it yourself, in a browser.")] = False,
    port: Port = 0,
    no_browser: NoBrowser = False,
    as_json: AsJson = False,
) -> None:
    """Learn from bundled motion capture, and label held-out trials."""
    if label:
        label_demo(training, folder, port, no_browser)
        return

    from doae.cli import printing
    from doae.datasets.cmu import CREDIT, unpack_trials
    from doae.io.text.writer import write_csv
    from doae.workflows.demo import check_folder, read_trials, record_outputs, run_demo
    from doae.workflows.tables import Labeller, frame_tables

    if folder:
        check_folder(folder)
    classifier, train, test, result = run_demo(training.classifier(), read_trials())
    model = classifier.fitted()
    if folder:
        unpack_trials(folder / "recordings")
        classifier.save(folder / "model.doae")
        write_csv(frame_tables(model, Labeller.of(model), test), folder / "predicted.csv")
        write_report(folder / "model.html", model, test + train, result)
        record_outputs(folder)
    printing.show_learned(
        as_json,
        classifier,
        result.to_dict() | {"signals": printing.table_data(model.signals)},
        f"Learned {', '.join(model.class_labels)} from {len(train)} trials.\n"
        f"On {len(test)} held-out trials: {result.summary}",
        printing.top_signals_text(model),
        CREDIT,
    )


@command("inspect recordings/ --labels boris.csv -o check.html")
def inspect(
    source: Source,
    workers: Workers,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Draw the labels over the signals, on this page."),
    ] = None,
    points: Points = None,
    up: Up = None,
    inertial: Inertial = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read: recordings, channels, rate, gaps, labels and columns set aside."""
    from doae.cli import printing
    from doae.workflows.describe import describe

    recordings, remarks = source.read_all(output)
    description = describe(recordings, remarks, body_options(points, up, inertial=inertial))
    if output:
        from doae.report.model_report import trace_blocks
        from doae.report.page import Section, write_page

        hint = "If labels change before or after the signals do, move them with --label-offset."
        sections = [
            Section("", [hint, *description["warnings"]]),
            Section("", trace_blocks(recordings)),
        ]
        write_page(output, f"Labels over signals: {source.data.resolve().name}", sections)
    printing.show(as_json, description, *printing.description_text(description, output))


@command("fit recordings/ -o model.doae")
def fit(
    source: Source,
    workers: Workers,
    training: Training,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    background: Background = None,
    max_delay: MaxDelay = None,
    hold_out: Annotated[bool, Option(help="First score one held-out group.")] = True,
    report: ReportPath = None,
    no_report: NoReport = False,
    as_json: AsJson = False,
) -> None:
    """Learn a classifier or, with no labels, an encoder, and write a report beside it."""
    from doae.cli import printing
    from doae.workflows.fit import fit_and_save

    page = None if no_report else report_path(report, output, source.inputs(training.settings_path))
    classifier = training.classifier(background, max_delay)
    recordings = source.read(output, training.settings_path)
    fitted = fit_and_save(classifier, recordings, output, hold_out, training.search())
    lines = printing.fit_text(fitted, output)
    if page:
        result = fitted.evaluation or fitted.failure or "None was asked for."
        lines.append(write_report(page, fitted.model, recordings, result))
    data = printing.fit_data(fitted, output) | {"report": page and str(page)}
    printing.show_learned(as_json, classifier, data, "\n".join(lines))


@command("search recordings/ --method paper -o settings.json")
def search(
    source: Source,
    workers: Workers,
    training: Training,
    output: Annotated[
        Path, Option("--output", "-o", help="The file for --settings. A rerun goes on from it.")
    ] = Path("settings.json"),
    background: Background = None,
    max_delay: MaxDelay = None,
    trials: Annotated[int, Option(min=1, max=1000, help="How many settings to try.")] = 20,
    folds: Annotated[int, Option(min=2, max=1000, help="Validation folds for each.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Try random settings on validation folds, and score the best on a fold left out."""
    from dataclasses import asdict

    from doae.cli import printing
    from doae.workflows.search import search as run_search

    classifier = training.classifier(background, max_delay)
    recordings = source.read(output, training.settings_path)
    found = run_search(classifier, recordings, trials=trials, folds=folds, path=output)
    paragraphs = printing.search_text(found, output)
    printing.show_learned(as_json, classifier, asdict(found), *paragraphs)


@command("reproduce paper -o paper.html")
def reproduce(
    name: Annotated[
        Literal["paper", "slides"],
        Argument(help="The paper's tables and figures, or pictures of the family."),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The page to write; NAME.html if not given.")
    ] = None,
    splits: Annotated[int, Option(min=2, max=100, help="paper: random splits of the trials.")] = 5,
    trials: Annotated[int, Option(min=1, max=1000, help="paper: settings tried a method.")] = 4,
    mnist: Annotated[Path | None, Option(help="slides: an .npz of MNIST to use.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write one page of the sources' results, offline."""
    from doae.cli import printing
    from doae.report.page import Table, write_page
    from doae.reproduce import paper, slides

    page = output or Path(f"{name}.html")
    check_output(page, [mnist] if mnist else [])
    if name == "paper":
        title = paper.TITLE
        sections = paper.paper_sections(splits, trials)
    else:
        title = slides.TITLE
        sections = slides.slide_sections(mnist)
    write_page(page, title, sections)
    tables = [x for section in sections for x in section.blocks if isinstance(x, Table)]
    printing.show(
        as_json,
        {"page": str(page), "tables": [printing.table_data(x.table) for x in tables]},
        *(f"{x.caption}\n{printing.table_text(x.table)}" for x in tables),
        f"Wrote {page}.",
    )
