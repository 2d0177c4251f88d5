"""A stage with its int8 layers, written in the form that each runtime runs fastest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper

from voicekit.runtime.builder import MICROSOFT
from voicekit.runtime.graph import Graph, StructureError, attribute, floats
from voicekit.runtime.int8 import Layer
from voicekit.runtime.runner import Tensor

_OPENVINO = "org.openvinotoolkit"
# In a narrower layer, rounding and gathering its input take longer than int8 saves.
MIN_CHANNELS = 64
_END = np.iinfo(np.int32).max


class _Rewriter:
    """Like a Builder, but among the nodes of an existing graph."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.graph = Graph(model)
        self.nodes: list[NodeProto] = []
        self.constants: dict[str, Tensor] = {}

    def __call__(self, op_type: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"int8/{op_type}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        self.constants[name := f"int8/weight{len(self.constants)}"] = np.asarray(value)
        return name

    def again(self, node: NodeProto, *inputs: Any) -> str:
        """The node with other inputs."""
        return self(
            node.op_type, *inputs, **{a.name: attribute(node, a.name) for a in node.attribute}
        )

    def stands_for(self, node: NodeProto, output: str) -> None:
        self.nodes.append(helper.make_node("Identity", [output], node.output))

    def model(self, inputs: list[onnx.ValueInfoProto], domain: str) -> onnx.ModelProto:
        model = self.graph.lift(self.nodes, inputs, [floats("y")], self.constants)
        model.opset_import.append(helper.make_opsetid(domain, 1))
        return model


def for_openvino(model: onnx.ModelProto, layers: Mapping[str, Layer]) -> onnx.ModelProto:
    """It makes int8 kernels of convolutions whose input is fake-quantized; transposed ones, not."""
    net, rounded = _Rewriter(model), {}
    for node in net.graph.nodes:
        if node.op_type != "Conv" or not (layer := layers.get(node.output[0])):
            net.nodes.append(node)
            continue
        steps, zero = layer.levels
        if node.input[0] not in rounded:
            ends = np.float32(-zero), np.float32(255 - zero)
            limits = [end * steps.reshape(1, -1, 1, 1) for end in ends]
            rounded[node.input[0]] = net(
                "FakeQuantize", node.input[0], *limits, *ends, domain=_OPENVINO, levels=256
            )
        stored = layer.matrix.weights.transpose(2, 1, 0)[:, :, None]
        weights = net("DequantizeLinear", stored, layer.scales, axis=0)
        net.stands_for(node, net.again(node, rounded[node.input[0]], weights, layer.matrix.bias))
    return net.model(list(model.graph.input), _OPENVINO)


def for_onnx_runtime(model: onnx.ModelProto, layers: Mapping[str, Layer]) -> onnx.ModelProto:
    """It takes and gives [time, channels].

    Its int8 convolution rounds the output too, which is heard. Its matrix product does not.
    Channels stay the second axis, so the nodes between the convolutions need no change.
    """
    net, rounded, stride = _Rewriter(model), {}, 1
    for at, node in enumerate(net.graph.nodes):
        x = node.input[0]
        if layer := layers.get(node.output[0]):
            if x not in rounded:
                rounded[x] = _rounded(net, x, layer, stride)
            y, stride = _product(net, rounded[x], layer), stride * layer.matrix.stride
            channels = len(layer.scales) // layer.matrix.stride
            if node.op_type == "ConvTranspose" and channels < MIN_CHANNELS:
                net.stands_for(
                    node, _blocked(net, net("Unsqueeze", net("Transpose", y), [0, 2]), channels)
                )
                _rest_in_float(net, net.graph.nodes[at + 1 :], stride)
                break
            net.stands_for(node, y)
        elif node.op_type == "Conv" and (weights := net.graph.value(node.input[1])).shape[3] == 1:
            net.stands_for(node, net("Gemm", x, weights[:, :, 0, 0].T, *node.input[2:]))
        elif node.op_type in ("Conv", "ConvTranspose"):
            y = net.again(node, net("Unsqueeze", net("Transpose", x), [0, 2]), *node.input[1:])
            net.stands_for(node, net("Transpose", net("Squeeze", y, [0, 2])))
        elif node.op_type == "Slice" and net.graph.value(node.input[3]).tolist() != [1]:
            start, end = (net.graph.value(name).item() for name in node.input[1:3])
            if start or end < _END:
                raise StructureError("a slice in time")
            net.stands_for(node, x)
        else:
            for name in set(node.input) & net.graph.constants.keys():
                if (value := net.graph.value(name)).ndim > 2:
                    net.constants[name] = value.reshape(1, -1)
            net.nodes.append(node)
    return net.model([floats(name, [None, None]) for name in ("x", "speaker")], MICROSOFT)


def _rounded(net: _Rewriter, x: str, layer: Layer, stride: int) -> str:
    """Scaling costs by the row. After upsampling, `stride` steps can share one."""
    steps, zero = layer.levels
    wide = net("Reshape", x, [-1, stride * len(steps)])
    scaled = net("Mul", wide, np.tile(1 / steps, stride))
    levels = net("QuantizeLinear", scaled, np.float32(1), np.uint8(zero))
    return net("Reshape", levels, [-1, len(steps)])


def _product(net: _Rewriter, levels: str, layer: Layer) -> str:
    weights, bias, offsets, stride, crop = layer.matrix
    zero, first = np.uint8(layer.levels.zero), int(offsets.min())
    extra = int(stride > 1)  # row
    padded = net("Pad", levels, [-first, 0, int(offsets.max()) + extra, 0], zero)
    count = net("Add", net("Gather", net("Shape", levels), 0), extra)
    steps = net("Unsqueeze", net("Range", 0, count, 1), [0])
    places = net("Transpose", net("Add", steps, (offsets - first)[:, None]))
    rows = net("Flatten", net("Gather", padded, places))
    flat = weights.reshape(-1, weights.shape[2])
    inputs = rows, flat, np.float32(1), layer.scales, zero, "", bias
    y = net("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)
    if stride > 1:
        y = net("Slice", net("Reshape", y, [-1, len(bias) // stride]), [crop], [-crop], [0])
    return y


def _rest_in_float(net: _Rewriter, nodes: Sequence[NodeProto], stride: int) -> None:
    """The rest of a narrow stage, on the runtime's own convolutions, then back to time first."""
    *nodes, last = nodes
    for node in nodes:
        readers = [each for each in net.graph.readers[node.output[0]] if each.op_type == "Conv"]
        if node.op_type == "LeakyRelu" and readers:
            channels = net.graph.value(readers[0].input[1]).shape[1]
            net.stands_for(node, net.again(node, _blocked(net, node.input[0], channels)))
        elif node.op_type == "Conv" and len(net.graph.value(node.input[1])) == 1:
            net.stands_for(node, _one_channel(net, node, stride))
        else:
            net.nodes.append(node)
    net.stands_for(last, net("Transpose", net("Squeeze", net.again(last, *last.input), [0, 2])))


def _blocked(net: _Rewriter, x: str, channels: int) -> str:
    """A convolution that changes nothing. After one, the runtime keeps to its fast layout."""
    return net("Conv", x, np.ones((channels, 1, 1, 1), np.float32), group=channels)


def _one_channel(net: _Rewriter, node: NodeProto, stride: int) -> str:
    """The runtime pads one output to a block of eight. So have each make a sample of its own."""
    weights, pads = net.graph.value(node.input[1]), attribute(node, "pads")
    if attribute(node, "dilations") != [1, 1] or node.input[2:]:
        return net.again(node, *node.input)
    shifted = [np.pad(weights, [(0, 0)] * 3 + [(at, stride - 1 - at)]) for at in range(stride)]
    y = net("Conv", node.input[0], np.concatenate(shifted), pads=pads, strides=[1, stride])
    return net("Reshape", net("Transpose", y, perm=[0, 2, 3, 1]), [1, 1, 1, -1])
