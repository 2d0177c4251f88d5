"""Write an ONNX graph as ordinary function calls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

from voicekit.onnx_graphs.graph import Shape, floats
from voicekit.types import Tensor

OPSET = 20
IR_VERSION = 9
MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operators
WEIGHT_LEVELS = 63  # with more, the sums of AVX2 could saturate


def rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """[..., inputs, outputs] in int8, and each output's scale."""
    scales = np.maximum(np.abs(weights).max(-2), 1e-12) / np.float32(WEIGHT_LEVELS)
    return np.rint(weights / scales[..., None, :]).astype(np.int8), scales


class Builder:
    """Writes an ONNX graph.

    `builder("Add", x, array)` adds a node and gives its output's name. Arrays are weights.
    """

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, op_type: str, *inputs: str | Tensor | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{op_type}{len(self._nodes)}"
        self._nodes.append(helper.make_node(op_type, names, [output], **attributes))
        return output

    def product(self, x: str, weights: Tensor, bias: Tensor, int8: bool) -> str:
        """x @ weights + bias. In int8, x is rounded by its own range at each call."""
        if int8:
            return self("DynamicQuantizeMatMul", x, *rounded(weights), "", bias, domain=MICROSOFT)
        return self("Add", self("MatMul", x, weights), bias)

    def model(
        self, inputs: Mapping[str, tuple[DTypeLike, Shape]], outputs: Sequence[str]
    ) -> onnx.ModelProto:
        """The finished model. Its outputs are float32."""
        declared = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape
            )
            for name, (kind, shape) in inputs.items()
        ]
        graph = helper.make_graph(
            self._nodes, "built", declared, [floats(name) for name in outputs], self._constants
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _constant(self, value: Tensor | np.generic) -> str:
        self._constants.append(
            numpy_helper.from_array(np.asarray(value), f"weight{len(self._constants)}")
        )
        return self._constants[-1].name
