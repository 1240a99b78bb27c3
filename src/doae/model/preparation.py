"""What a model remembers of the signals that it derives, such as a posture from raw points."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preparation:
    """Describes the output of the stages before `Scale`. Field names are part of the file format.

    The prepared signals are those of the intake that pass unchanged, and then the derived ones.
    """

    signals: tuple[str, ...]
    """The names of the prepared signals."""
    kept: tuple[int, ...]
    """The positions, among the intake's signals, of those that pass unchanged."""
    columns: dict[str, Any]
    """The signals' table, with a row for each prepared signal."""
    ranking: tuple[int, ...]
    """Positions of prepared signals, in the order in which they are worth keeping."""
    facts: dict[str, Any]
    """By kind of derivation, what it keeps for checks and drawings."""
