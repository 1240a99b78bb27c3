"""Signals that are derived from the intake's before scaling, such as a posture from raw points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doae.stages.layers import Concat, Lags
from doae.stages.stage import Stage


@dataclass(frozen=True)
class Derivation:
    """New signals, and how they are made. One that only keeps `facts` has none."""

    stages: tuple[Stage, ...] = ()
    """From all the intake's signals to the new ones alone.

    They give a row for each row, with NaN for what is missing. They do not
    look ahead, so they add no delay.
    """
    names: tuple[str, ...] = ()
    sources: tuple[tuple[int, ...], ...] = ()
    """For each new signal, the positions of the intake's signals that its scores count for."""
    replaced: frozenset[int] = frozenset()
    """Positions of the intake's signals that the method is not to see."""
    resolution: tuple[float, ...] = ()
    """If given, for each new signal, the deviation below which it is a constant plus rounding."""
    hold: int = 0
    """The frames for which a missing value is to repeat the last one, if longer than usual."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What the model keeps for checks and drawings, under a key for this kind of derivation."""


def combined(derivations: Sequence[Derivation], signals: Sequence[str]) -> Derivation:
    """The intake's `signals` that nothing replaces, and then each derivation's in turn."""
    replaced = frozenset(at for derivation in derivations for at in derivation.replaced)
    kept = [at for at in range(len(signals)) if at not in replaced]
    names = [signals[at] for at in kept]
    sources: list[tuple[int, ...]] = [(at,) for at in kept]
    resolution = [0.0] * len(kept)
    branches = []
    facts = {}
    for derivation in derivations:
        names += derivation.names
        sources += derivation.sources
        resolution += derivation.resolution or [0.0] * len(derivation.names)
        facts |= derivation.facts
        if derivation.stages:
            branches.append(derivation.stages)
    if branches and kept:
        selection = Lags(signals=np.array(kept), lags=np.zeros(len(kept), dtype=int))
        branches.insert(0, (selection,) if replaced else ())
    stages = side_by_side(branches)
    hold = max((derivation.hold for derivation in derivations), default=0)
    return Derivation(
        stages, tuple(names), tuple(sources), replaced, tuple(resolution), hold, facts
    )


def side_by_side(branches: Sequence[tuple[Stage, ...]]) -> tuple[Stage, ...]:
    """Stages that give each branch's columns in turn. A lone branch is spared the copy."""
    if len(branches) > 1:
        return (Concat(tuple(branches)),)
    return branches[0] if branches else ()
