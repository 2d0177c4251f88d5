"""An index over an ONNX graph, for finding its parts by structure and lifting them out."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

Shape = Sequence[int | str | None]


class StructureError(Exception):
    """The graph does not have the structure that was looked for."""


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    """The value of one of the node's attributes."""
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), default)


def floats(name: str, shape: Shape | None = None) -> onnx.ValueInfoProto:
    """Declare a float32 input or output."""
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


class Graph:
    """A model's nodes, in running order, with who makes and who reads each tensor."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self.constants = {tensor.name: tensor for tensor in model.graph.initializer}
        self.nodes: list[NodeProto] = []
        for node in model.graph.node:
            if node.op_type == "Constant" and (value := attribute(node, "value")) is not None:
                self.constants[node.output[0]] = value
            elif node.op_type == "Identity" and node.input[0] in self.constants:
                self.constants[node.output[0]] = self.constants[node.input[0]]
            else:
                self.nodes.append(node)
        self.maker = {name: node for node in self.nodes for name in node.output}
        self.readers: dict[str, list[NodeProto]] = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                self.readers[name].append(node)

    def value(self, name: str) -> NDArray[Any]:
        """A constant tensor."""
        if name not in self.constants:
            raise StructureError(f"{name} is not a constant")
        return np.asarray(numpy_helper.to_array(self.constants[name]))

    def convolution(self, node: NodeProto) -> tuple[NDArray[Any], NDArray[Any], int]:
        """A 1-D convolution's weights as [taps, channels, outputs], its bias and its dilation."""
        order = (2, 0, 1) if node.op_type == "ConvTranspose" else (2, 1, 0)
        values = self.value(node.input[1]).transpose(order)
        bias = self.value(node.input[2]) if node.input[2:] else np.zeros(values.shape[2], "f")
        return values, bias, attribute(node, "dilations", [1])[0]

    def downstream(self, name: str) -> set[str]:
        """A tensor, and all that are computed from it."""
        found = {name}
        for node in self.nodes:
            if found.intersection(node.input):
                found.update(node.output)
        return found

    def before(self, name: str, op_type: str) -> NodeProto:
        """The nearest node of a type on the way to a tensor."""
        return _nearest(
            op_type, name, lambda n: [self.maker[n]] if n in self.maker else [], "input"
        )

    def after(self, name: str, op_type: str) -> NodeProto:
        """The nearest node of a type that a tensor leads to."""
        return _nearest(op_type, name, lambda n: self.readers.get(n, []), "output")

    def between(self, inputs: Iterable[str], outputs: Iterable[str]) -> list[NodeProto]:
        """The nodes that compute `outputs` from `inputs`, which must be all that they need."""
        given, wanted, kept = {*inputs, *self.constants, ""}, set(outputs), []
        for node in reversed(self.nodes):
            if any(name in wanted and name not in given for name in node.output):
                kept.append(node)
                wanted.update(node.input)
        if missing := wanted - given - self.maker.keys():
            raise StructureError(f"the part also needs {sorted(missing)}")
        return kept[::-1]

    def lift(
        self,
        nodes: Sequence[NodeProto],
        inputs: Sequence[onnx.ValueInfoProto],
        outputs: Sequence[onnx.ValueInfoProto],
    ) -> onnx.ModelProto:
        """A model of these nodes, with just the constants and inputs that they read."""
        read = {name for node in nodes for name in node.input}
        weights = [
            numpy_helper.from_array(self.value(name), name)
            for name in sorted(read & self.constants.keys())
        ]
        used = [value for value in inputs if value.name in read]
        return helper.make_model(
            helper.make_graph(nodes, "part", used, outputs, weights),
            opset_imports=self.model.opset_import,
            ir_version=self.model.ir_version,
        )


def _nearest(
    op_type: str, start: str, step: Callable[[str], list[NodeProto]], side: str
) -> NodeProto:
    queue, seen = deque([start]), {start}
    while queue:
        for node in step(queue.popleft()):
            if node.op_type == op_type:
                return node
            fresh = [name for name in getattr(node, side) if name not in seen]
            seen.update(fresh)
            queue.extend(fresh)
    raise StructureError(f"no {op_type} node near {start}")
