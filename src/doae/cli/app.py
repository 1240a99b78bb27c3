"""The Typer application, and how a function becomes one of its commands."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from typer import Typer

from doae.cli.source import Source
from doae.cli.training import Training
from doae.cli.workers import Workers
from doae.progress import show_progress

app = Typer(
    help="Label every frame of sensor recordings from few labels, and learn which signals matter.",
    epilog="Example: doae fit recordings/ -o model.doae",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def command(example: str) -> Callable[[Callable[..., None]], object]:
    """A command imports what it needs when called, so that `--help` is instant."""
    register = app.command(epilog=f"Example: doae {example}")
    return lambda function: register(_spread_groups(show_progress()(function)))


def _spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a `Source`, `Training` or `Workers` as parameters of their own."""
    signature = inspect.signature(command)
    groups = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if parameter.annotation in (Source, Training, Workers)
    }
    parameters = []
    for name, parameter in signature.parameters.items():
        if name in groups:
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)
    # Only by keyword may those with defaults come before those without.
    parameters = [x.replace(kind=inspect.Parameter.KEYWORD_ONLY) for x in parameters]

    @wraps(command)
    def spread(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(**{key: arguments.pop(key) for key in group.__annotations__})
        with arguments.get("workers", Workers())():
            command(**arguments)

    vars(spread)["__signature__"] = signature.replace(parameters=parameters)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
