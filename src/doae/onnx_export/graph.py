"""Writing ONNX graphs as arithmetic: each operation on a `Value` adds a node to its `Graph`.

For the sake of small runtimes, graphs have no loops or branches, and no shape depends on values.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, helper, numpy_helper, shape_inference

# Both are older than the library's own, which runtimes may not know yet.
OPSET = 17
IR_VERSION = 8
# As the end of a slice, this means all that is left.
END = np.iinfo(np.int64).max
# The operators whose result is boolean.
COMPARISONS = ("Less", "LessOrEqual", "Greater", "IsNaN")

Shape = Sequence[int | str]
"""A name stands for a size that varies."""


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.inputs: dict[str, Any] = {}
        self.outputs: list[Any] = []
        self.constants: dict[tuple[Any, ...], Any] = {}
        """By content, so that each is stored once."""
        self.names = map("v{}".format, count())

    def input(self, name: str, dtype: Any, shape: Shape) -> "Value":
        """Declaring an input again changes its shape."""
        self.inputs[name] = helper.make_tensor_value_info(name, _code(dtype), shape)
        return Value(self, name, np.dtype(dtype))

    def output(self, name: str, value: "Value", shape: Shape) -> None:
        self.nodes.append(helper.make_node("Identity", [value.name], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, _code(value.dtype), shape))

    def add(self, kind: str, inputs: list[str], dtype: Any, **attributes: Any) -> "Value":
        result = Value(self, next(self.names), np.dtype(dtype))
        self.nodes.append(helper.make_node(kind, inputs, [result.name], **attributes))
        return result

    def constant(self, array: Any, dtype: Any) -> "Value":
        if isinstance(array, Value):
            return array
        array = np.array(array, dtype)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self.constants:
            self.constants[key] = numpy_helper.from_array(array, next(self.names))
        return Value(self, self.constants[key].name, array.dtype)

    def int64(self, numbers: Any) -> "Value":
        return self.constant(numbers, np.int64)

    def model(self, facts: dict[str, Any]) -> ModelProto:
        """The graph so far, with each of the facts as JSON in its metadata."""
        inputs = list(self.inputs.values())
        constants = list(self.constants.values())
        proto = helper.make_model(
            helper.make_graph(self.nodes, "doae", inputs, self.outputs, constants),
            producer_name="doae",
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )
        properties = {name: json.dumps(fact, ensure_ascii=False) for name, fact in facts.items()}
        helper.set_model_props(proto, properties)
        return proto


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

    def cast(self, dtype: Any) -> "Value":
        if self.dtype == dtype:
            return self
        return self.graph.add("Cast", [self.name], dtype, to=_code(dtype))

    def width(self) -> int:
        """The size of the second axis, in a graph whose shapes are fixed."""
        graph = shape_inference.infer_shapes(self.graph.model({})).graph
        [info] = [x for x in (*graph.input, *graph.value_info) if x.name == self.name]
        return info.type.tensor_type.shape.dim[1].dim_value

    def length(self) -> "Value":
        """The size of the first axis."""
        return self.graph.add("Shape", [self.name], np.int64).take(0)

    def arange(self) -> "Value":
        """0, 1, ... up to this number. Positions are int32, which every runtime computes with."""
        return self.graph.int64(0).op("Range", self, 1).cast(np.int32)

    def take(self, positions: Any, axis: int = 0) -> "Value":
        return self.op("Gather", self.graph.int64(positions), axis=axis)

    def cut(self, start: int, stop: int = END, axis: int = 0) -> "Value":
        return self.op("Slice", *(self.graph.int64([x]) for x in (start, stop, axis)))

    def trimmed(self, first: int, last: int, axis: int = 0) -> "Value":
        """Without this many at the start, and at the end."""
        if first == last == 0:
            return self
        return self.cut(first, -last or END, axis)

    def padded(self, before: int, after: int, fill: float) -> "Value":
        """A matrix with more rows."""
        if before == after == 0:
            return self
        return self.op("Pad", self.graph.int64([before, 0, after, 0]), fill)

    def ceil_div(self, size: int) -> "Value":
        if size == 1:
            return self
        return (self + (size - 1)) // size

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", self.graph.int64(shape))

    def transposed(self, *axes: int) -> "Value":
        return self.op("Transpose", perm=axes or (1, 0))

    def joined(self, *others: Any, axis: int) -> "Value":
        if not others:
            return self
        return self.op("Concat", *others, axis=axis)

    def sum(self, axis: int) -> "Value":
        """The axis is kept, with size 1."""
        return self.op("ReduceSum", self.graph.int64([axis]))

    def norm(self, axis: int) -> "Value":
        """The Euclidean length along an axis, which is kept."""
        return (self * self).sum(axis).op("Sqrt")

    def nan_to_zero(self) -> "Value":
        return self.where(self.op("IsNaN").op("Not"), 0)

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

    def __gt__(self, other: Any) -> "Value":
        return self.op("Greater", other)


def _code(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
