"""The commands. Each imports what it needs when called, so that `--help` is instant."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from doae.cli.options import (
    AsJson,
    CsvPath,
    ModelPath,
    Seed,
    Source,
    Training,
    open_model,
    spread_groups,
)
from doae.errors import DoaeError
from doae.files import check_output
from doae.progress import show_progress

Background = Annotated[
    str | None,
    Option(metavar="NAME", help="Make the unlabelled time of annotated recordings this class."),
]

log = logging.getLogger("doae")
app = Typer(
    help="Label every frame of sensor recordings from few labels, and learn which signals matter.",
    epilog="Example: doae fit recordings/ -o model.doae",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def command(example: str) -> Callable[[Callable[..., None]], object]:
    register = app.command(epilog=f"Example: doae {example}")
    return lambda function: register(spread_groups(show_progress()(function)))


@command("demo -o demo/")
def demo(
    training: Training,
    folder: Annotated[
        Path | None, Option("--output", "-o", help="Keep the trials, model and labels here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from bundled motion capture, and label held-out trials."""
    from doae.cli import printing
    from doae.formats.output import write_csv
    from doae.network.model_file import save_model
    from doae.workflows.demo import CREDIT, read_trials, run_demo, unpack_trials
    from doae.workflows.tables import label_tables

    model, train, test, result = run_demo(read_trials(), training.settings())
    if folder:
        unpack_trials(folder / "recordings")
        save_model(model, folder / "model.doae")
        write_csv(label_tables(model, test, model.min_confidence, False), folder / "predicted.csv")
    printing.show(
        as_json,
        printing.evaluation_data(result) | {"signals": printing.table_data(model.signals)},
        printing.table_text(model.signals.iloc[list(model.ranking)]),
        f"Learned {', '.join(model.class_labels)} from {len(train)} trials.\n"
        f"On {len(test)} held-out trials: {printing.scores_text(result)}",
        CREDIT,
    )


@command("inspect recordings/")
def inspect(source: Source, as_json: AsJson = False) -> None:
    """Show what is read: recordings, channels, rate, gaps, labels and columns set aside."""
    from doae.cli import printing
    from doae.workflows.describe import describe

    description = describe(source.read())
    printing.show(as_json, description, *printing.description_text(description))


@command("fit recordings/ -o model.doae")
def fit(
    source: Source,
    training: Training,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    background: Background = None,
    hold_out: Annotated[bool, Option(help="First score one held-out group.")] = True,
    as_json: AsJson = False,
) -> None:
    """Learn a classifier or, with no labels, an encoder."""
    from doae.cli import printing
    from doae.learning.fit import fit_model
    from doae.network.model_file import save_model
    from doae.recordings.labels import find_classes, looks_like_events
    from doae.workflows.search import score_fairly

    settings, recordings = training.settings(), source.read(output, training.settings_path)
    if background is None and looks_like_events(recordings):
        log.warning(
            "The labels look like sparse events. If the time between them is none of your "
            "classes, add --background NAME; if it is only unlabelled, all is well."
        )
    labelled = len(find_classes(recordings)) > 0 or background is not None
    settings |= {"background": background} if labelled else {}
    model = fit_model(recordings, "FrameClassifier" if labelled else "SignalEncoder", settings)
    save_model(model, output)
    data = {"model": str(output), "kind": model.kind, "classes": model.class_labels}
    what = f"a classifier of {', '.join(model.class_labels)}"
    lines = [f"Wrote {output}: {what if labelled else 'an encoder, since nothing is labelled'}."]
    if labelled and hold_out:
        try:
            result = score_fairly(recordings, settings, training.search(), first_only=True)
        except DoaeError as error:
            lines.append(f"There is no held-out score. {error}")
        else:
            data |= printing.evaluation_data(result)
            lines.append(f"One fold held out by {result.split}: {printing.scores_text(result)}")
    printing.show(as_json, data, "\n".join(lines))


@command("predict model.doae new/ -o predicted.csv")
def predict(
    model_path: ModelPath,
    source: Source,
    output: CsvPath = None,
    segments: Annotated[
        bool, Option("--segments", help="A row for each run of a label, as in labels.csv.")
    ] = False,
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, help="Call frames below this unknown; 0 labels every frame."),
    ] = None,
) -> None:
    """Label every frame: file, time, label, confidence."""
    from doae.formats.output import write_csv
    from doae.workflows.tables import label_tables

    model = open_model(model_path, "FrameClassifier")
    least = model.min_confidence if min_confidence is None else min_confidence
    write_csv(label_tables(model, source.read(output, model_path), least, segments), output)


@command("evaluate recordings/ --method paper")
def evaluate(
    source: Source,
    training: Training,
    background: Background = None,
    folds: Annotated[int, Option(min=2, max=1000, help="At most this many folds.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Cross-validate by subject, else by recording, else by blocks of time."""
    from doae.cli import printing
    from doae.workflows.search import score_fairly

    settings = training.settings() | {"background": background}
    result = score_fairly(source.read(), settings, training.search(), folds)
    printing.show(as_json, printing.evaluation_data(result), *printing.evaluation_text(result))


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
    from doae.workflows.suggest import pick_stretches

    model = open_model(model_path, "FrameClassifier", "SignalEncoder")
    table = pick_stretches(model, source.read(output, model_path), count, seconds, seed)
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
    write_csv(code_tables(model, source.read(output, model_path)), output)


@command("search recordings/ --method paper -o settings.json")
def search(
    source: Source,
    training: Training,
    output: Annotated[
        Path, Option("--output", "-o", help="The file for --settings. A rerun goes on from it.")
    ] = Path("settings.json"),
    background: Background = None,
    trials: Annotated[int, Option(min=1, max=1000, help="How many settings to try.")] = 20,
    folds: Annotated[int, Option(min=2, max=1000, help="Validation folds for each.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Try random settings on validation folds, and score the best on a fold left out."""
    from dataclasses import asdict

    from doae.cli import printing
    from doae.workflows.search import run_search

    settings = training.settings() | {"background": background}
    found = run_search(source.read(output, training.settings_path), settings, trials, folds, output)
    printing.show(as_json, asdict(found), *printing.search_text(found, output))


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
        title, sections = paper.TITLE, paper.paper_sections(splits, trials)
    else:
        title, sections = slides.TITLE, slides.slide_sections(mnist)
    write_page(page, title, sections)
    tables = [x for section in sections for x in section.blocks if isinstance(x, Table)]
    printing.show(
        as_json,
        {"page": str(page), "tables": [printing.table_data(x.table) for x in tables]},
        *(f"{x.caption}\n{printing.table_text(x.table)}" for x in tables),
        f"Wrote {page}.",
    )
