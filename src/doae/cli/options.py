"""Arguments and options that several commands share."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from doae.errors import DoaeError
from doae.files import check_output

if TYPE_CHECKING:
    from doae.network.model import Model
    from doae.recordings.recording import Recording
    from doae.workflows.search import Search

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A file made by doae fit.")]
CsvPath = Annotated[
    Path | None, Option("--output", "-o", help="The CSV file to write; stdout if not given.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]


def _reading(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading")


@dataclass
class Source:
    """Where the recordings are, and how to read them."""

    data: Annotated[Path, Argument(metavar="DATA", help="A CSV or AMC file, or a folder of them.")]
    rate: Annotated[float | None, _reading("Frames a second, for files with no time.")] = None
    time_column: Annotated[str | None, _reading("The name of the time column.")] = None
    label_column: Annotated[str | None, _reading("The name of the label column.")] = None
    subject_column: Annotated[str | None, _reading("The name of the subject column.")] = None
    subject_pattern: Annotated[
        str | None, _reading("A regular expression that finds the subject in a file's path.")
    ] = None
    labels_from_folders: Annotated[
        bool, _reading("Label each file by its folder's name.", "--labels-from-folders")
    ] = False
    channels: Annotated[str | None, _reading("Keep only these, separated by commas.")] = None

    def read(self, output: Path | None = None, *inputs: Path | None) -> "list[Recording]":
        """The recordings, once it is clear that `output` would replace no input."""
        from doae.formats.folder import input_files, read
        from doae.formats.text import split_rows

        if output:
            check_output(output, [*input_files(self.data), *filter(None, inputs)])
        options = vars(self).copy()
        rows = split_rows(Path("--channels"), self.channels or "", ",")
        options["channels"] = [name for _, names in rows for name in names]
        return read(options.pop("data"), **options)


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
        from doae.learning.methods import make_recipe

        search = self.settings_path and self.search()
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


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a `Source` or `Training` parameter as parameters of their own."""
    signature = inspect.signature(command)
    groups = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if parameter.annotation in (Source, Training)
    }
    parameters = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        for field in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]

    @wraps(command)
    def spread(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(**{key: arguments.pop(key) for key in group.__annotations__})
        command(**arguments)

    vars(spread)["__signature__"] = signature.replace(parameters=parameters)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def open_model(path: Path, *kinds: str) -> "Model":
    """The model, if it belongs to one of the estimator classes `kinds`."""
    from doae.network.model import Model
    from doae.network.model_file import load_model

    model = load_model(path)
    if isinstance(model, Model) and model.kind in kinds:
        return model
    if model.kind == "SignalEncoder":
        raise DoaeError(f"{path} was fitted without labels. Label some frames and fit again.")
    raise DoaeError(f"{path} is a doae.{model.kind}. Use it from Python, with doae.load.")
