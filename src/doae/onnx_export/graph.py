"""Writing ONNX graphs as arithmetic: each operation on a `Value` adds a node to its `Graph`."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

# As the end of a slice, this means all that is left.
END = np.iinfo(np.int64).max
# The operators whose result is boolean.
COMPARISONS = ("Less", "LessOrEqual", "IsNaN")


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.names = map("v{}".format, count())

    def add(self, kind: str, inputs: list[str], dtype: Any, **attributes: Any) -> "Value":
        result = Value(self, next(self.names), np.dtype(dtype))
        self.nodes.append(helper.make_node(kind, inputs, [result.name], **attributes))
        return result

    def constant(self, array: Any, dtype: Any) -> "Value":
        if isinstance(array, Value):
            return array
        tensor = numpy_helper.from_array(np.array(array, dtype))
        return self.add("Constant", [], dtype, value=tensor)

    def int64(self, numbers: Any) -> "Value":
        return self.constant(numbers, np.int64)

    def tiled(self, n_rows: "Value", size: int, tile: Callable[["Value"], "Value"]) -> "Value":
        """A loop, so that memory does not grow with the input.

        `tile` is given the position of its first row, and gives `size` rows.
        """
        n_tiles = n_rows.ceil_div(size)
        # The nodes that `tile` adds make the loop's body, which is a graph of its own.
        outer_nodes = self.nodes
        self.nodes = []
        number = Value(self, next(self.names), np.dtype(np.int64))
        goes_on = Value(self, next(self.names), np.dtype(bool))
        rows = tile(number * size)
        inputs = [number.info([]), goes_on.info([])]
        outputs = [goes_on.op("Identity").info([]), rows.info(None)]
        body = helper.make_graph(self.nodes, "tile", inputs, outputs)
        self.nodes = outer_nodes
        always = self.constant(True, bool)
        tiles = self.add("Loop", [n_tiles.name, always.name], rows.dtype, body=body)
        return tiles.op("Flatten", axis=2).cut(0, n_rows)


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str
    dtype: np.dtype

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        """Plain numbers among `others` take this value's type."""
        names = [self.graph.constant(other, self.dtype).name for other in others]
        dtype = bool if kind in COMPARISONS else self.dtype
        return self.graph.add(kind, [self.name, *names], dtype, **attributes)

    def info(self, shape: Any) -> Any:
        """How this value is declared as an input or output of a graph."""
        return helper.make_tensor_value_info(self.name, self._code(self.dtype), shape)

    def named(self, name: str) -> "Value":
        """This value under a name that programs can ask for."""
        self.graph.nodes.append(helper.make_node("Identity", [self.name], [name]))
        return Value(self.graph, name, self.dtype)

    def cast(self, dtype: Any) -> "Value":
        return self.graph.add("Cast", [self.name], dtype, to=self._code(dtype))

    def length(self) -> "Value":
        """The size of the first axis."""
        return self.graph.add("Shape", [self.name], np.int64).take(0)

    def arange(self) -> "Value":
        """0, 1, ... up to this number."""
        return self.graph.int64(0).op("Range", self, 1)

    def take(self, positions: Any, axis: int = 0) -> "Value":
        return self.op("Gather", self.graph.int64(positions), axis=axis)

    def cut(self, start: Any, stop: Any = END, axis: int = 0) -> "Value":
        ends = (self.graph.int64(x).reshape(1) for x in (start, stop))
        return self.op("Slice", *ends, self.graph.int64([axis]))

    def ceil_div(self, size: int) -> "Value":
        return (self + (size - 1)) // size

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", self.graph.int64(shape))

    def transposed(self, *axes: int) -> "Value":
        return self.op("Transpose", perm=axes or (1, 0))

    def joined(self, *others: Any, axis: int) -> "Value":
        return self.op("Concat", *others, axis=axis)

    def sum(self, axis: int) -> "Value":
        """The axis is kept, with size 1."""
        return self.op("ReduceSum", self.graph.int64([axis]))

    def clip(self, low: Any, high: Any) -> "Value":
        return self.op("Max", low).op("Min", high)

    def where(self, condition: "Value", other: Any) -> "Value":
        """This where `condition` holds, and else `other`."""
        names = [condition.name, self.name, self.graph.constant(other, self.dtype).name]
        return self.graph.add("Where", names, self.dtype)

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    __floordiv__ = __truediv__  # Of whole numbers that are not negative.

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)

    def __lt__(self, other: Any) -> "Value":
        return self.op("Less", other)

    @staticmethod
    def _code(dtype: Any) -> int:
        return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
