"""Arguments and options that several commands share."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from doae.errors import DoaeError
from doae.files import check_output, check_page

if TYPE_CHECKING:
    from doae.model.model import Model
    from doae.workflows.search import Search

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A file made by doae fit.")]
CsvPath = Annotated[
    Path | None, Option("--output", "-o", help="The CSV file to write; stdout if not given.")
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
        help="How far a label may look ahead, 0 to inf; else the median labelled stretch.",
    ),
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]


@dataclass
class Training:
    """The method and its settings."""

    method: Annotated[
        str | None,
        Option(
            help="default, paper, undercomplete, sparse, denoising, contractive, variational, "
            "gsn, rbm, dbn, crbm, ppca, factor or ica."
        ),
    ] = None
    settings_path: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="Use what doae search found.")
    ] = None
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting, as in hidden=50,50."),
    ] = None
    seed: Seed = 0

    def search(self) -> "Search | None":
        from doae.workflows.search import Search

        return Search.load(self.settings_path) if self.settings_path else None

    def settings(self) -> dict[str, Any]:
        from doae.methods.table import make_recipe

        search = self.search()
        given = dict(search.settings) if search else {}
        method = given.pop("method", self.method or "default")
        if self.method not in (None, method):
            raise DoaeError(f'{self.settings_path} is for the method "{method}". Drop --method.')
        for change in self.changes or []:
            name, _, text = change.partition("=")
            value: Any = text
            with suppress(ValueError):
                value = json.loads(f"[{text.lower().strip('[]()')}]")
                value = value[0] if len(value) == 1 else tuple(value)
            given[name.strip().replace("-", "_")] = value
        make_recipe(method, given)  # Refuse a mistake before the data is read.
        return given | {"method": method, "random_state": self.seed}


def label_settings(background: str | None, max_delay: str | None) -> dict[str, Any]:
    """The settings that only a classifier has."""
    from doae.io.text.stamps import duration
    from doae.methods.default.delay import checked_delay

    seconds = max_delay and (
        float("inf") if max_delay == "inf" else duration(max_delay, "--max-delay")
    )
    return {"background": background, "max_delay": checked_delay(seconds)}


def open_model(path: Path, *kinds: str) -> "Model":
    """The model, if it belongs to one of the estimator classes `kinds`."""
    from doae.model.file import load_model
    from doae.model.model import Model

    model = load_model(path)
    if isinstance(model, Model) and model.kind in kinds:
        return model
    if model.kind == "SignalEncoder":
        raise DoaeError(f"{path} was fitted without labels. Label some frames and fit again.")
    raise DoaeError(f"{path} is a doae.{model.kind}. Use it from Python, with doae.load.")


def report_path(
    named: Path | None, output: Path | None, inputs: list[Path], usual: str = "report.html"
) -> Path:
    """The page that was named, or else one beside `output`; checked before any work is done."""
    page = named or (output.parent / f"{output.stem}.html" if output else Path(usual))
    if output:
        check_output(output)
        if page.resolve() == output.resolve():
            raise DoaeError(f"{page} would be both the result and its report. Rename one of them.")
    (check_output if named else check_page)(page, inputs)
    return page
