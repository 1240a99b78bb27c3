"""The options that describe an estimator: its method, settings and seed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from doae.cli.bodies import AnyOrientation, Inertial, KeepPlace, Points, Up, body_options
from doae.cli.options import Seed
from doae.errors import DoaeError
from doae.methods.table import METHODS, make_recipe

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.workflows.search import Search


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
