"""The commands that find states, and name them."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doae.cli.app import command
from doae.cli.bodies import AnyOrientation, Inertial, KeepPlace, Points, Up, body_options
from doae.cli.model_input import open_model, read_for
from doae.cli.options import AsJson, CsvPath, MaxDelay, Seed
from doae.cli.reports import NoReport, ReportPath, report_path
from doae.cli.source import Source
from doae.cli.training import delay_seconds
from doae.cli.workers import Workers
from doae.errors import DoaeError


@command("states recordings/ -o states.doae")
def states(
    source: Source,
    workers: Workers,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    count: Annotated[
        int | None, Option(min=1, max=100, help="How many states; else as many as the data shows.")
    ] = None,
    max_delay: MaxDelay = None,
    points: Points = None,
    up: Up = None,
    keep_place: KeepPlace = False,
    any_orientation: AnyOrientation = False,
    inertial: Inertial = None,
    seed: Seed = 0,
    report: ReportPath = None,
    no_report: NoReport = False,
    as_json: AsJson = False,
) -> None:
    """Find the states that recur, with no labels, and write a report beside their model."""
    from doae.cli import printing
    from doae.estimators.states import StateFinder
    from doae.recordings.odd_files import warn_of_odd_files
    from doae.report.model_report import write_states_report
    from doae.report.states import remarks, shown_table
    from doae.workflows.states import survey_states

    page = None if no_report else report_path(report, output, source.inputs())
    finder = StateFinder(
        n_states=count,
        max_delay=delay_seconds(max_delay),
        random_state=seed,
        **asdict(body_options(points, up, keep_place, any_orientation, inertial)),
    )
    recordings = source.read(output)
    warn_of_odd_files(recordings)
    finder.fit(recordings).save(output)
    model = finder.fitted()
    survey = survey_states(model, recordings)
    lines = [f"Wrote {output}: a model of the states above."]
    if page:
        write_states_report(page, survey, recordings)
        lines.append(f"The report is {page}.")
    data = {
        "model": str(output),
        "kind": model.kind,
        "n_states": finder.n_states_,
        "states": printing.table_data(survey.table),
        "delay": model.delay,
        "report": page and str(page),
    }
    table = printing.table_text(shown_table(survey))
    printing.show(as_json, data, table, "\n".join(remarks(survey)), "\n".join(lines))


@command("name states.doae recordings/ 0=rest 1=walk 2=walk -o recordings/labels.csv")
def name(
    model_path: Annotated[Path, Argument(metavar="MODEL", help="A file made by doae states.")],
    source: Source,
    names: Annotated[
        list[str], Argument(metavar="STATE=NAME...", help="Two states may share a name.")
    ],
    workers: Workers,
    output: CsvPath = None,
) -> None:
    """Turn states into rows for labels.csv, which doae fit can start from."""
    from doae.io.output import write_tables
    from doae.workflows.state_labels import checked_names, named_rows
    from doae.workflows.states import survey_states

    model = open_model(model_path)
    if not model.finds_states:
        raise DoaeError(f"{model_path} is not a model of states. doae states makes one.")
    checked = checked_names(_names_by_state(names), len(model.class_labels))
    if output and output.is_file():
        raise DoaeError(
            f"{output} exists, and may hold labels. To name the states afresh, delete it. To add "
            "to it, write another file and give that to --labels."
        )
    recordings = read_for(model, source, output, model_path)
    write_tables([named_rows(survey_states(model, recordings), checked)], output)


def _names_by_state(pairs: list[str]) -> dict[str, str]:
    """
    >>> _names_by_state(["0=rest", "1,2=walk"])
    {'0': 'rest', '1': 'walk', '2': 'walk'}
    """
    given = {}
    for pair in pairs:
        states, has_name, label = pair.partition("=")
        if not has_name:
            raise DoaeError(f'"{pair}" names no state. Write it as in 0=rest, or 1,2=walk.')
        for state in states.split(","):
            if given.setdefault(state.strip(), label) != label:
                raise DoaeError(f"State {state} is given two names. Choose one.")
    return given
