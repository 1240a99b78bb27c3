"""The command that labels recordings."""

from typing import Annotated

from typer import Option

from doae.cli.app import command
from doae.cli.favour import Favour, with_favour
from doae.cli.model_input import open_classifier, read_for
from doae.cli.options import CsvPath, MinConfidence, ModelPath
from doae.cli.source import Source
from doae.cli.workers import Workers
from doae.errors import DoaeError

MinBout = Annotated[
    str | None,
    Option(metavar="TIME", help="Join bouts shorter than this to their neighbours, as in 2s."),
]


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
        str | None,
        Option(metavar="PERIOD", help="Time, share, bouts and latency by class, as in 1h or all."),
    ] = None,
    transitions: Annotated[
        bool, Option("--transitions", help="Count the changes from each class to each other.")
    ] = False,
    by: Annotated[
        str | None,
        Option(metavar="WHAT", help="Sum up by subject (the default) or by recording."),
    ] = None,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="Write for boris, elan, audacity or edf, to the file or folder of -o.",
        ),
    ] = None,
    min_confidence: MinConfidence = None,
    min_bout: MinBout = None,
    favour: Favour = None,
) -> None:
    """Label every frame: file, time, label, confidence."""
    from doae.io.annotations.writing import choose_format
    from doae.io.output import write_tables
    from doae.io.text.time_units import duration
    from doae.workflows import summary as summaries
    from doae.workflows import tables
    from doae.workflows.annotations import write_predictions

    is_summed = summary is not None or transitions
    chosen = choose_format(output, format_name)
    if segments and (every or is_summed):
        raise DoaeError(
            "--segments, --every and --summary or --transitions each make their own table. "
            "Drop --segments, or give it alone."
        )
    if chosen and is_summed:
        raise DoaeError(f"{output} would hold bouts, not their summary. Write that to a .csv file.")
    if by and not is_summed:
        raise DoaeError("--by is for --summary and --transitions. Add one, or drop --by.")
    by = by or "subject"
    summaries.check_grouping(by, "--by")
    epoch = duration(every, "--every") if every else None
    period = summaries.period_seconds(summary or summaries.WHOLE, "--summary")
    floor = tables.min_bout_seconds(min_bout, "--min-bout")
    model = with_favour(open_classifier(model_path), favour)
    labeller = tables.Labeller.of(model, min_confidence, floor)

    if chosen and output:
        recordings = read_for(model, source, None, model_path)
        inputs = source.inputs(model_path)
        write_predictions(model, labeller, recordings, epoch, chosen, output, inputs)
        return
    recordings = read_for(model, source, output, model_path)
    if is_summed:
        groups = summaries.predicted_groups(model, labeller, recordings, period, by, epoch)
        sum_up = summaries.transitions if transitions else summaries.time_budget
        write_tables([sum_up(groups, model.class_labels, period)], output)
    elif segments or every:
        found = tables.find_intervals(model, labeller, recordings, epoch)
        write_tables(tables.interval_tables(labeller, found), output)
    else:
        write_tables(tables.frame_tables(model, labeller, recordings), output)
