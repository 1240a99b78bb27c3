"""Arguments and options that several commands share."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from doae.cli.bodies import AnyOrientation, Inertial, KeepPlace, Points, Up, body_options
from doae.errors import DoaeError
from doae.files import check_output, check_page
from doae.methods.table import METHODS, make_recipe

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.model.model import Model
    from doae.workflows.search import Search

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A file made by doae fit.")]
CsvPath = Annotated[
    Path | None, Option("--output", "-o", help="A .csv, .csv.gz or .parquet file; else stdout.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Background = Annotated[
    str | None,
    Option(metavar="NAME", help="Make the unlabelled time of annotated recordings this class."),
]
ReportPath = Annotated[
    Path | None, Option("--report", metavar="PAGE", help="Write the report here instead.")
]
NoReport = Annotated[bool, Option("--no-report", help="Write no report.")]
MinConfidence = Annotated[
    float | None, Option(min=0, max=1, help="Call frames below this unknown; 0 labels every frame.")
]
MaxDelay = Annotated[
    str | None,
    Option(
        metavar="SECONDS",
        help="How far a label may look ahead, 0 to inf; else as far as accuracy needs.",
    ),
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]


@dataclass
class Training:
    """The method and its settings."""

    method: Annotated[str | None, Option(help=f"One of: {', '.join(METHODS)}.")] = None
    settings_path: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="Use what doae search found.")
    ] = None
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting, as in hidden=50,50."),
    ] = None
    points: Points = None
    up: Up = None
    keep_place: KeepPlace = False
    any_orientation: AnyOrientation = False
    inertial: Inertial = None
    seed: Seed = 0

    def search(self) -> "Search | None":
        from doae.workflows.search import Search

        return Search.load(self.settings_path) if self.settings_path else None

    def classifier(
        self, background: str | None = None, max_delay: str | None = None
    ) -> "FrameClassifier":
        """The estimator that the options describe. A mistake is refused before data is read."""
        from doae.estimators.frames import FrameClassifier

        search = self.search()
        settings = dict(search.settings) if search else {}
        method = settings.pop("method", self.method or "default")
        if self.method not in (None, method):
            raise DoaeError(f'{self.settings_path} is for the method "{method}". Drop --method.')
        settings.update(map(_setting, self.changes or []))
        make_recipe(method, settings)
        bodies = body_options(
            self.points, self.up, self.keep_place, self.any_orientation, self.inertial
        )
        return FrameClassifier(
            method=method,
            background=background,
            max_delay=delay_seconds(max_delay),
            random_state=self.seed,
            **asdict(bodies),
            **settings,
        )


def _setting(change: str) -> tuple[str, Any]:
    """The name and value in NAME=VALUE.

    >>> _setting("hidden=50,20"), _setting("learn-eta=False"), _setting("noise=gaussian")
    (('hidden', (50, 20)), ('learn_eta', False), ('noise', 'gaussian'))
    """
    name, _, text = change.partition("=")
    name = name.strip().replace("-", "_")
    try:
        values = json.loads(f"[{text.lower().strip('[]()')}]")
    except ValueError:
        return name, text
    return name, values[0] if len(values) == 1 else tuple(values)


def delay_seconds(max_delay: str | None) -> float | None:
    from doae.io.text.time_units import duration
    from doae.methods.delay import checked_delay

    if max_delay is None:
        return None
    if max_delay == "inf":
        return float("inf")
    return checked_delay(duration(max_delay, "--max-delay"))


def open_model(path: Path) -> "Model":
    """A model of recordings. It is opened with no estimator, to spare scikit-learn's import."""
    from doae.model.file import load_model
    from doae.model.model import Model

    model = load_model(path)
    if not isinstance(model, Model):
        raise _only_for_python(path, model.kind)
    return model


def open_frame_model(path: Path) -> "Model":
    """A model that has a code for every frame."""
    model = open_model(path)
    if model.labels_recordings:
        raise _only_for_python(path, model.kind)
    return model


def open_classifier(path: Path) -> "Model":
    """A model that has a label for every frame."""
    model = open_frame_model(path)
    if not model.labels_frames:
        raise DoaeError(f"{path} was fitted without labels. Label some frames and fit again.")
    return model


def _only_for_python(path: Path, kind: str) -> DoaeError:
    return DoaeError(f"{path} is a doae.{kind}. Use it from Python, with doae.load.")


def report_path(
    named: Path | None, output: Path | None, inputs: list[Path], usual: str = "report.html"
) -> Path:
    """The page that was named, or else one beside `output`; checked before any work is done."""
    if named:
        page = named
    elif output:
        page = output.parent / f"{output.stem}.html"
    else:
        page = Path(usual)
    if output:
        check_output(output)
        if page.resolve() == output.resolve():
            raise DoaeError(f"{page} would be both the result and its report. Rename one of them.")
    if named:
        check_output(page, inputs)
    else:
        check_page(page, inputs)
    return page
