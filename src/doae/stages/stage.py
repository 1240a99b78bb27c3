"""What a stage is, and how far a list of stages reaches.

A stage maps rows in time to rows in time: n rows give ceil(n / stride). It treats the ends of its
input as the ends of a segment, and its `reach` says how much context makes that irrelevant. So a
segment gives the same result whole, in chunks and live.

A stage is a frozen dataclass. Its fields, and its tag in the `TAGS` table at the foot of its
module, are part of the model file format.
"""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np


class Reach(NamedTuple):
    """Which input rows an output row depends on.

    Output row j stands for the `stride` input rows from j × stride on. It may also depend on
    `back` rows before the first of those and `ahead` rows after the last. `ahead` is negative if
    even the last ones are not needed.
    """

    back: int = 0
    ahead: int = 0
    stride: int = 1


class Stage(Protocol):
    @property
    def reach(self) -> Reach: ...

    def __call__(self, rows: np.ndarray) -> np.ndarray: ...


@runtime_checkable
class StageInParts(Stage, Protocol):
    """A stage that can leave out the output for its context, which a stream has had already."""

    def part(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The same as `self(rows)[start:stop]`."""
        ...


def through(stages: Iterable[Stage], rows: np.ndarray) -> np.ndarray:
    """Run stages in turn on all of `rows` at once."""
    for stage in stages:
        rows = stage(rows)
    return rows


def exact_reach(stages: Iterable[Stage]) -> Reach:
    """The reach of `stages` run in turn, in rows of the first one's input."""
    back = 0
    ahead = 0
    stride = 1
    for stage in stages:
        reach = stage.reach
        back += reach.back * stride
        ahead += reach.ahead * stride
        stride *= reach.stride
    return Reach(back, ahead, stride)


def total_reach(stages: Iterable[Stage]) -> Reach:
    """The context that a chunk needs: `exact_reach`, rounded up to whole output rows."""
    back, ahead, stride = exact_reach(stages)
    return Reach(ceil_div(back, stride) * stride, ceil_div(ahead, stride) * stride, stride)


def delay_frames(stages: Iterable[Stage]) -> int:
    """The most frames that must follow one before its output is known."""
    _, ahead, stride = exact_reach(stages)
    return ahead + stride - 1


def ceil_div(count: int, size: int) -> int:
    """How many blocks of `size` cover `count` rows.

    >>> ceil_div(7, 3)
    3
    """
    return (count + size - 1) // size
