"""What a user can say of the points and worn sensors among the channels."""

from collections.abc import Sequence
from dataclasses import dataclass

from doae.errors import DoaeError

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
ALL = "all"
NONE = "none"


@dataclass(frozen=True)
class BodyOptions:
    """The estimators' parameters of the same names describe each."""

    points: str | Sequence[str] | None = None
    up: str | None = None
    keep_place: bool = False
    any_orientation: bool = False
    inertial: str | Sequence[str] | Sequence[Sequence[str]] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.points, str) and self.points not in (ALL, NONE):
            raise DoaeError(
                f'The points are "{self.points}". Give "{ALL}", "{NONE}" or a list of their names.'
            )
        if self.up is not None and self.up not in UP_AXES:
            raise DoaeError(f'Up is "{self.up}". Choose from: {", ".join(UP_AXES)}.')
