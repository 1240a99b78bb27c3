"""Running stages on rows that are still arriving.

Each class here has `push(rows, is_over)`, which takes the new rows and gives the output rows that
have become known. Both are lists of arrays, which are empty when there is nothing new.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from doae.stages.features import Departure
from doae.stages.layers import Concat
from doae.stages.stage import Stage, StageInParts, ceil_div


class BufferedChain:
    """Stages in turn. Each keeps its own context, so that none repeats an earlier one's work."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.stages = [BUFFERS.get(type(stage), BufferedStage)(stage) for stage in stages]

    def push(self, rows: list[np.ndarray], is_over: bool) -> list[np.ndarray]:
        for stage in self.stages:
            rows = stage.push(rows, is_over)
        return rows


class BufferedStage:
    """A stage, and those of its input rows that it will need again."""

    def __init__(self, stage: Stage) -> None:
        self.part = stage.part if isinstance(stage, StageInParts) else partial(_sliced, stage)
        self.reach = stage.reach
        self.held: list[np.ndarray] = []
        self.first = 0
        """The output row at which `held` starts."""
        self.done = 0
        """How many output rows have been given."""

    def push(self, rows: list[np.ndarray], is_over: bool) -> list[np.ndarray]:
        back, ahead, stride = self.reach
        self.held += rows
        count = self.first * stride + sum(map(len, self.held))
        ready = ceil_div(count, stride) if is_over else (count - ahead) // stride
        if ready <= self.done:
            return []
        seen = _joined(self.held)
        output = self.part(seen, self.done - self.first, ready - self.first)
        first = max(ready - ceil_div(back, stride), 0)
        self.held = _rest(seen, (first - self.first) * stride)
        self.first = first
        self.done = ready
        return [output]


class BufferedConcat:
    """Branches side by side. The rows of one that is early wait for the others."""

    def __init__(self, stage: Concat) -> None:
        self.branches = [BufferedChain(branch) for branch in stage.branches]
        self.waiting: list[list[np.ndarray]] = [[] for _ in self.branches]

    def push(self, rows: list[np.ndarray], is_over: bool) -> list[np.ndarray]:
        for branch, waiting in zip(self.branches, self.waiting, strict=True):
            waiting += branch.push(rows, is_over)
        ready = min(sum(map(len, waiting)) for waiting in self.waiting)
        if not ready:
            return []
        outputs = [_joined(waiting) for waiting in self.waiting]
        self.waiting = [_rest(output, ready) for output in outputs]
        return [np.concatenate([output[:ready] for output in outputs], axis=1)]


class BufferedDeparture:
    """It looks far back on a few of many columns, so only those are kept."""

    def __init__(self, stage: Departure) -> None:
        self.columns = stage.columns
        self.narrow = BufferedStage(Departure(np.arange(len(stage.columns)), stage.length))

    def push(self, rows: list[np.ndarray], is_over: bool) -> list[np.ndarray]:
        if not rows:
            return []
        new = _joined(rows)
        outputs = self.narrow.push([new.take(self.columns, axis=1)], is_over)
        return [np.concatenate([new, x[:, len(self.columns) :]], axis=1) for x in outputs]


BUFFERS: dict[type, type] = {Concat: BufferedConcat, Departure: BufferedDeparture}


def _sliced(stage: Stage, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
    return stage(rows)[start:stop]


def _joined(rows: list[np.ndarray]) -> np.ndarray:
    return rows[0] if len(rows) == 1 else np.concatenate(rows)


def _rest(rows: np.ndarray, start: int) -> list[np.ndarray]:
    return [rows[start:]] if start < len(rows) else []
