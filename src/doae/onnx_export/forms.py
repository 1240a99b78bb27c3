"""The two forms of a graph: its inputs, its outputs, and what it says of itself."""

from typing import Any, Protocol

import numpy as np
from onnx import ModelProto

from doae.onnx_export.graph import Graph, Value
from doae.onnx_export.step import StepAxis
from doae.onnx_export.time_axis import TimeAxis, WholeAxis
from doae.stages.stage import Reach

Outputs = dict[str, tuple[Value, list[int]]]
"""By name, each output and the shape of one of its rows."""


class Form(Protocol):
    @property
    def frames(self) -> Value: ...

    @property
    def time(self) -> TimeAxis: ...

    def finished(self, outputs: Outputs, time: TimeAxis, facts: dict[str, Any]) -> ModelProto:
        """The whole graph, given outputs that have a row for each block, on `time`."""
        ...


class WholeForm:
    """Any number of frames in, and a row for each out."""

    def __init__(self, n_channels: int, block: int) -> None:
        self.frames = Graph().input("frames", np.float32, ["frames", n_channels])
        self.time = WholeAxis(self.frames.length())
        self.block = block

    def finished(self, outputs: Outputs, time: TimeAxis, facts: dict[str, Any]) -> ModelProto:
        graph = self.frames.graph
        for name, (rows, shape) in outputs.items():
            if self.block > 1:
                rows = rows.take(self.time.places(Reach()) // self.block)
            graph.output(name, rows, ["frames", *shape])
        return graph.model(facts)


class StepForm:
    """One block and the state in; one row, the frames that it is for, and the next state out."""

    def __init__(self, n_channels: int, block: int) -> None:
        graph = Graph()
        self.frames = graph.input("frames", np.float32, [block, n_channels])
        self.time = StepAxis.of_frames(graph.input("n_frames", np.int64, [1]), block)
        self.block = block

    def finished(self, outputs: Outputs, time: TimeAxis, facts: dict[str, Any]) -> ModelProto:
        assert isinstance(time, StepAxis)
        graph = self.frames.graph
        for name, (row, shape) in outputs.items():
            graph.output(name, row, [1, *shape])
        first_frame = time.places(Reach()) * self.block
        n_due = (self.time.n_rows - first_frame).clip(0, self.block).where(first_frame > -1, 0)
        # Looked up, since tract takes whatever is cast to int64 for a shape.
        graph.output("n_due", graph.int64(np.arange(self.block + 1)).take(n_due), [1])
        self.time.state.declare()
        sizes = {"block": self.block, "state_size": self.time.state.size, "wait": time.late}
        return graph.model(facts | sizes)
