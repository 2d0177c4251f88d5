"""Kokoro's front, lifted from the published graph: phoneme ids to what the decoder reads.

It is three graphs, since ALBERT is one layer that runs twelve times. As one graph, the runtime
would keep twelve copies of that layer's weights, and none would stay in the processor's cache.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from numpy.typing import DTypeLike

from voicekit.runtime.builder import MICROSOFT
from voicekit.runtime.graph import Graph, Shape, attribute
from voicekit.runtime.layers import Layers, rounded
from voicekit.runtime.runner import Tensor

_EMBEDDED = "/encoder/bert/encoder/embedding_hidden_mapping_in/Add_output_0"
_LAYER = "/encoder/bert/encoder/albert_layer_groups.0/albert_layers.0/"
FEATURES = "/decoder/decoder/Concat_output_0"  # [1, channels, frames]
PITCH = "/encoder/Reshape_output_0"  # in Hz, twice for each frame
DURATIONS = "/encoder/Clip_output_0"  # of each id, in frames
_INPUTS: dict[str, tuple[DTypeLike, Shape]] = {
    "input_ids": (np.int64, [1, None]),
    "hidden": (np.float32, [1, None, 768]),
    "style": (np.float32, [1, 256]),
    "speed": (np.float32, [None]),  # for each id
}


def parts(graph: Graph, int8: bool) -> list[onnx.ModelProto]:
    """The embedding, ALBERT's layer, and the rest."""
    mask = graph.maker[f"{_LAYER}attention/Add_output_0"].input[1]
    layer_output = f"{_LAYER}full_layer_layer_norm/LayerNormalization_output_0"
    last_output = graph.maker["/encoder/bert_encoder/MatMul_output_0"].input[0]
    own = {name: name for name in _INPUTS}
    return [
        _lifted(graph, False, own, [_EMBEDDED]),
        _lifted(graph, int8, {_EMBEDDED: "hidden", mask: np.zeros((), np.float32)}, [layer_output]),
        _lifted(graph, int8, own | {last_output: "hidden"}, [FEATURES, PITCH, DURATIONS]),
    ]


def _lifted(
    graph: Graph, int8: bool, given: Mapping[str, str | Tensor], outputs: Sequence[str]
) -> onnx.ModelProto:
    net, made, read = Layers(int8), {"": "", **given}, set()
    for node in graph.between(given, outputs):
        inputs = [made[name] if name in made else graph.value(name) for name in node.input]
        read |= {value for value in inputs if isinstance(value, str)}
        attributes = {each.name: attribute(node, each.name) for each in node.attribute}
        x, weights = [*inputs, ""][:2]
        if not (isinstance(x, str) and isinstance(weights, np.ndarray) and weights.size > 1 << 16):
            y = net(node.op_type, *inputs, **attributes)
        elif node.op_type == "MatMul":
            y = net.product(x, weights)
        elif node.op_type == "Conv":
            y = _convolution(net, x, weights, *inputs[2:])
        elif node.op_type == "LSTM" and int8:
            y = net("DynamicQuantizeLSTM", *_lstm_inputs(inputs), domain=MICROSOFT, **attributes)
        else:
            y = net(node.op_type, *inputs, **attributes)
        made[node.output[0]] = y
    used = {name: kind for name, kind in _INPUTS.items() if name in read}
    return net.model(used, [str(made[name]) for name in outputs])


def _convolution(net: Layers, x: str, weights: Tensor, *bias: str | Tensor) -> str:
    """As one matrix product. The front's all keep the length, and have no dilation."""
    rows, edge = net("Transpose", net("Squeeze", x, np.array([0]))), weights.shape[2] // 2
    y = net.convolution(net("Pad", rows, np.array([edge, 0, edge, 0])), weights.transpose(2, 1, 0))
    return net("Unsqueeze", net("Transpose", net("Sum", y, *bias)), np.array([0]))


def _lstm_inputs(inputs: Sequence[str | Tensor]) -> list[str | Tensor]:
    x, *weights = inputs[:3]
    (w, w_scales), (r, r_scales) = (rounded(np.transpose(m, (0, 2, 1)), 1) for m in weights)
    zeros = np.zeros(w_scales.shape, np.int8)
    return [x, w, r, *inputs[3:], "", w_scales, zeros, r_scales, zeros]
