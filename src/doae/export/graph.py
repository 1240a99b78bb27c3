"""Writing ONNX graphs as arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

END = np.iinfo(np.int64).max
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
        return self.add(
            "Constant", [], dtype, value=numpy_helper.from_array(np.array(array, dtype))
        )

    def whole(self, numbers: Any) -> "Value":
        return self.constant(numbers, np.int64)

    def tiled(self, n_rows: "Value", size: int, tile: Callable[["Value"], "Value"]) -> "Value":
        """A loop, so that memory does not grow with the input.

        `tile` is given the position of its first row, and gives `size` rows.
        """
        turns, outer, self.nodes = (n_rows + (size - 1)) // size, self.nodes, []
        turn, going = (Value(self, next(self.names), np.dtype(x)) for x in (np.int64, bool))
        rows = tile(turn * size)
        outputs = [going.op("Identity").info([]), rows.info(None)]
        body = helper.make_graph(self.nodes, "tile", [turn.info([]), going.info([])], outputs)
        self.nodes = outer
        tiles = self.add(
            "Loop", [turns.name, self.constant(True, bool).name], rows.dtype, body=body
        )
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
        return helper.make_tensor_value_info(self.name, self._code(self.dtype), shape)

    def cast(self, dtype: Any) -> "Value":
        return self.graph.add("Cast", [self.name], dtype, to=self._code(dtype))

    def length(self) -> "Value":
        return self.graph.add("Shape", [self.name], np.int64).take(0)

    def count_up(self) -> "Value":
        """0, 1, ... up to this number."""
        return self.graph.whole(0).op("Range", self, 1)

    def take(self, positions: Any, axis: int = 0) -> "Value":
        return self.op("Gather", self.graph.whole(positions), axis=axis)

    def cut(self, start: Any, stop: Any = END, axis: int = 0) -> "Value":
        ends = (self.graph.whole(x).reshape(1) for x in (start, stop))
        return self.op("Slice", *ends, self.graph.whole([axis]))

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", self.graph.whole(shape))

    def transposed(self, *axes: int) -> "Value":
        return self.op("Transpose", perm=axes or (1, 0))

    def joined(self, *others: Any, axis: int) -> "Value":
        return self.op("Concat", *others, axis=axis)

    def sum(self, axis: int) -> "Value":
        return self.op("ReduceSum", self.graph.whole([axis]))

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
