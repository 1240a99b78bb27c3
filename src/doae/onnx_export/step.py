"""The step form: a graph of fixed shapes that takes one block of frames and a state.

The state is one vector, and starts as zeros. It holds two counts, and then the earlier rows of
every window. A window that looks ahead gives rows that are late by as much.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from doae.onnx_export.graph import Graph, Value
from doae.onnx_export.time_axis import TimeAxis
from doae.onnx_export.windows import is_inside
from doae.stages.stage import Reach, ceil_div

# The counts stop at about this many frames, so that float32 holds them exactly for ever. By then
# the recording's start is beyond every stage's reach.
MAX_COUNT = 2**22


class State:
    """The graph's input `state` and its output `next_state`, which grow as parts are added."""

    def __init__(self, graph: Graph) -> None:
        self.vector = graph.input("state", np.float32, ["size"])
        self.size = 0
        self.next_parts: dict[int, Value] = {}
        """By where each part starts."""

    def part(self, *shape: int) -> tuple[Value, Callable[[Value], None]]:
        """A new part of the state, and the function that sets its next value."""
        start = self.size
        self.size += int(np.prod(shape))

        def keep(value: Value) -> None:
            self.next_parts[start] = value.cast(np.float32).reshape(-1)

        return self.vector.cut(start, self.size).reshape(*shape), keep

    def declare(self) -> None:
        """Once all parts are there."""
        graph = self.vector.graph
        first, *others = (self.next_parts[start] for start in sorted(self.next_parts))
        graph.input("state", np.float32, [self.size])
        graph.output("next_state", first.joined(*others, axis=0), [self.size])


@dataclass(frozen=True)
class StepAxis:
    """The few rows that one step adds."""

    state: State
    steps: Value
    """How many steps came before this one."""
    n_rows: Value
    size: int
    """The rows in each step."""
    late: int = 0
    """By how many rows they lag behind the block that the step was given."""

    @classmethod
    def of_frames(cls, n_frames: Value, block: int) -> "StepAxis":
        """The axis of the graph's input, of whose `block` frames `n_frames` are real."""
        state = State(n_frames.graph)
        counts, keep = state.part(2)
        steps = counts.cut(0, 1).cast(np.int32)
        n_earlier = counts.cut(1, 2).cast(np.int32)
        has_ended = n_earlier < steps * block
        n_rows = n_earlier.where(has_ended, n_earlier + n_frames.cast(np.int32).clip(0, block))
        next_counts = (steps + 1).joined(n_rows, axis=0)
        keep((next_counts - [1, block]).where(n_rows > MAX_COUNT, next_counts))
        return cls(state, steps, n_rows, block)

    def after(self, reach: Reach) -> "StepAxis":
        _, ahead, stride = reach
        return replace(
            self,
            n_rows=self.n_rows.ceil_div(stride),
            size=self.size // stride,
            late=ceil_div(self.late + ahead, stride),
        )

    def places(self, reach: Reach) -> Value:
        offsets = np.arange(reach.back + self.size + reach.ahead)
        return self._first(reach) + offsets

    def gathered(self, rows: Value, reach: Reach, places: Value) -> Value:
        n_held = self._n_held(reach)
        # Only rows that are not due ask for what is not held.
        among_held = (places - self._first(reach)).clip(0, n_held + self.size - 1)
        return self._after_held(rows, n_held).take(among_held)

    def padded(self, rows: Value, reach: Reach, fill: float) -> Value:
        if reach == Reach():
            return rows
        if fill == 0:  # The state starts so, and only the new rows need a look.
            return self._after_held(rows.where(is_inside(self, Reach()), 0), self._n_held(reach))
        return self._after_held(rows, self._n_held(reach)).where(is_inside(self, reach), fill)

    def aligned(self, rows: Value, other: TimeAxis) -> Value:
        assert isinstance(other, StepAxis)
        wait = other.late - self.late
        return self._after_held(rows, wait).trimmed(0, wait)

    def continued(self, first: np.ndarray, follow: Callable[[Value], Value]) -> Value:
        previous, keep = self.state.part(1, len(first))
        has_begun = self._first(Reach()) > 0
        rows = follow(previous.where(has_begun, first[None]))
        keep(rows.cut(-1))
        return rows

    def _n_held(self, reach: Reach) -> int:
        """How many of a window's rows come from earlier steps."""
        return self.after(reach).late * reach.stride + reach.back - self.late

    def _first(self, reach: Reach) -> Value:
        """The position of a window's first row."""
        return self.steps * self.size - (self.late + self._n_held(reach))

    def _after_held(self, rows: Value, n_held: int) -> Value:
        """The rows, after as many from earlier steps."""
        if not n_held:
            return rows
        held, keep = self.state.part(n_held, rows.width())
        joined = held.joined(rows, axis=0)
        keep(joined.cut(self.size))
        return joined
