"""The options that say how points and worn sensors are prepared."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.cli.source import names

if TYPE_CHECKING:
    from doae.recordings.body_options import BodyOptions

PANEL = "Bodies"

Points = Annotated[
    list[str] | None,
    Option(
        metavar="A,B",
        help="Which named points are a body's: these, all or none. Else their distances decide.",
        rich_help_panel=PANEL,
    ),
]
Up = Annotated[
    str | None,
    Option(
        metavar="AXIS",
        help="Which way is up for points in 3-D, as in z or -y. Else the data decides.",
        rich_help_panel=PANEL,
    ),
]
KeepPlace = Annotated[
    bool,
    Option(
        "--keep-place",
        help="Also learn from where a body is and which way it faces, as in a maze.",
        rich_help_panel=PANEL,
    ),
]
AnyOrientation = Annotated[
    bool,
    Option(
        "--any-orientation",
        help="Ignore how inertial sensors are turned, as on a collar or in a pocket.",
        rich_help_panel=PANEL,
    ),
]
Inertial = Annotated[
    list[str] | None,
    Option(
        metavar="X,Y,Z",
        help="One worn device's axes in threes, the accelerometer first; repeat it for each "
        "device, or give none. Else the names decide.",
        rich_help_panel=PANEL,
    ),
]


def body_options(
    points: list[str] | None,
    up: str | None,
    keep_place: bool = False,
    any_orientation: bool = False,
    inertial: list[str] | None = None,
) -> "BodyOptions":
    """The options, checked. Their fields are the estimators' parameters."""
    from doae.recordings.body_options import ALL, NONE, BodyOptions

    named = tuple(names(points))
    chosen = named[0] if named in ((ALL,), (NONE,)) else named
    devices = NONE if inertial == [NONE] else tuple(tuple(names([x])) for x in inertial or [])
    return BodyOptions(chosen or None, up, keep_place, any_orientation, devices or None)
