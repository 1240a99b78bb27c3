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
    from doae.recordings.recording import Recording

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

    def read(self, output: Path | None = None, *inputs: Path) -> "list[Recording]":
        """The recordings, once it is clear that `output` would replace no input."""
        from doae.formats.folder import input_files, read
        from doae.formats.text import split_rows

        if output:
            check_output(output, [*input_files(self.data), *inputs])
        options = vars(self).copy()
        rows = split_rows(Path("--channels"), self.channels or "", ",")
        options["channels"] = [name for _, names in rows for name in names]
        return read(options.pop("data"), **options)


@dataclass
class Training:
    """The method and its settings."""

    method: Annotated[str, Option(help="default, paper, sparse or denoising.")] = "default"
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting, as in hidden=50,50."),
    ] = None
    seed: Seed = 0

    def settings(self) -> dict[str, Any]:
        from doae.learning.methods import make_recipe

        given = {}
        for change in self.changes or []:
            name, _, text = change.partition("=")
            value: Any = text
            with suppress(ValueError):
                value = json.loads(f"[{text.lower().strip('[]()')}]")
                value = value[0] if len(value) == 1 else tuple(value)
            given[name.strip().replace("-", "_")] = value
        make_recipe(self.method, given)  # Refuse a mistake before the data is read.
        return given | {"method": self.method, "random_state": self.seed}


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


def require_kind(path: Path, kind: str, *wanted: str) -> None:
    if kind not in wanted:
        reasons = {
            "SignalEncoder": "was fitted without labels. Label some frames and fit again",
            "RecordingClassifier": "labels whole recordings. Use it from Python, with doae.load",
        }
        raise DoaeError(f"{path} {reasons[kind]}.")
