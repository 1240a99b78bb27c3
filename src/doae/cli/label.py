"""The command that opens the labelling page."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from typer import Option

from doae.cli.app import command
from doae.cli.bodies import body_options
from doae.cli.options import Background, MaxDelay
from doae.cli.source import Source
from doae.cli.training import Training

Port = Annotated[int, Option(min=0, max=65535, help="The page's port; 0 for any that is free.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


def label_demo(training: Training, folder: Path | None, port: int, no_browser: bool) -> None:
    """What `doae demo --label` does. With no folder, the labels are kept among the user's data."""
    from doae.datasets.cmu import CREDIT
    from doae.labeller.demo import write_takes

    takes = (folder or user_data_path("doae") / "demo") / "takes"
    write_takes(takes)
    print(f"Label where the figure walks, jogs, runs and jumps. {CREDIT}", file=sys.stderr)
    _serve(Source(takes), training, port, no_browser)


@command("label recordings/")
def label(
    source: Source,
    training: Training,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Keep labels.csv and the results in this folder."),
    ] = None,
    videos: Annotated[
        list[str] | None,
        Option("--video", metavar="PATH", help="A video, a folder of them, or RECORDING=FILE."),
    ] = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
    background: Background = None,
    max_delay: MaxDelay = None,
) -> None:
    """See the signals in a browser, label a few stretches, and watch the rest fill in."""
    _serve(source, training, port, no_browser, output, videos or [], background, max_delay)


def _serve(
    source: Source,
    training: Training,
    port: int,
    no_browser: bool,
    output: Path | None = None,
    videos: Sequence[str] = (),
    background: str | None = None,
    max_delay: str | None = None,
) -> None:
    from doae.labeller.plan import Plan
    from doae.labeller.server import serve
    from doae.labeller.session import Session

    classifier = partial(training.classifier, background, max_delay)
    if training != Training() or max_delay:
        classifier()  # A mistake is refused at once, at the cost of a slower start.
    bodies = body_options(training.points, training.up)
    plan = Plan(classifier, training.search, bodies, background)
    session = Session(source.data, source.options(), output, videos, plan)
    serve(session, port, browser=not no_browser)
