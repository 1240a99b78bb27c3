"""How an emitter sees other moments than a row's own.

An emitter asks its time axis for a *window*: its input rows, with as many before and after as its
reach says. From a window it computes only the rows that lie wholly within. So the same emitter
serves a whole recording, here, and one block at a time, in `step.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from doae.onnx_export.graph import Value
from doae.stages.stage import Reach


class TimeAxis(Protocol):
    """Where some rows lie in their recording. Rows are float32 (rows, columns)."""

    @property
    def n_rows(self) -> Value:
        """How many rows the recording has, as far as is known."""
        ...

    def after(self, reach: Reach) -> "TimeAxis":
        """The axis of the rows that are computed from a window of this reach."""
        ...

    def places(self, reach: Reach) -> Value:
        """The positions of a window's rows in the recording. Some may lie beyond its ends."""
        ...

    def gathered(self, rows: Value, reach: Reach, places: Value) -> Value:
        """A window that holds the rows at these positions, which lie within the recording."""
        ...

    def padded(self, rows: Value, reach: Reach, fill: float) -> Value:
        """A window that holds `fill` beyond the recording's ends. The stride must be 1."""
        ...

    def aligned(self, rows: Value, other: "TimeAxis") -> Value:
        """The rows on another axis of the same stride, which has looked at least as far ahead."""
        ...

    def continued(self, first: np.ndarray, follow: Callable[[Value], Value]) -> Value:
        """The rows that `follow` makes of the row before them, which at the start is `first`."""
        ...


@dataclass(frozen=True)
class WholeAxis:
    """All the rows of a recording, of any length."""

    length: Value

    @property
    def n_rows(self) -> Value:
        return self.length.cast(np.int32)

    def after(self, reach: Reach) -> "WholeAxis":
        return WholeAxis(self.length.ceil_div(reach.stride))

    def places(self, reach: Reach) -> Value:
        back, ahead, stride = reach
        return (self.length.ceil_div(stride) * stride + (back + ahead)).arange() - back

    def gathered(self, rows: Value, reach: Reach, places: Value) -> Value:
        return rows.take(places)

    def padded(self, rows: Value, reach: Reach, fill: float) -> Value:
        return rows.padded(reach.back, reach.ahead, fill)

    def aligned(self, rows: Value, other: TimeAxis) -> Value:
        return rows

    def continued(self, first: np.ndarray, follow: Callable[[Value], Value]) -> Value:
        return follow(self.length.graph.constant(first[None], np.float32))
