"""Kokoro's front, written again from the published weights: phoneme ids to what the decoder reads.

    ids ─ embedding ─ ALBERT ─ LSTMs ─ durations ─┬─ LSTM ─ pitch, energy
    ids ─ text encoder ───────────────────────────┴─ each id's features, once for each of its frames

It is three graphs, since ALBERT is one layer that runs twelve times. As one graph, the runtime
would keep twelve copies of that layer's weights, and none would stay in the processor's cache.
"""

import numpy as np
import onnx
from numpy.typing import DTypeLike

from voicekit.onnx_graphs.builder import MICROSOFT, Builder, rounded
from voicekit.onnx_graphs.graph import Graph, Shape, attribute
from voicekit.types import Tensor

HIDDEN, HEADS, STYLE = 768, 12, 128
_ALBERT = "bert/encoder/albert_layer_groups.0/albert_layers.0"


def parts(graph: Graph, int8: bool) -> list[onnx.ModelProto]:
    """The embedding, ALBERT's layer, and the predictor."""
    embedding = _Net(graph, int8=False).embedding()
    return [embedding, _Net(graph, int8).albert(), _Net(graph, int8).predictor()]


def _ints(*values: int) -> Tensor:
    return np.array(values, np.int64)


class _Net(Builder):
    """Data is [time, channels], but [1, channels, time] on its way to pitch and energy."""

    def __init__(self, graph: Graph, int8: bool) -> None:
        super().__init__()
        self._graph, self._int8 = graph, int8

    def embedding(self) -> onnx.ModelProto:
        words, places, kinds = (
            self.weights(f"bert/embeddings/{name}_embeddings/Gather")[0]
            for name in ("word", "position", "token_type")
        )
        x = self("Slice", places + kinds[0], _ints(0), self("Shape", "ids"))
        x = self("Add", self("Gather", words, "ids"), x)
        x = self.norm(x, "bert/embeddings/LayerNorm")
        x = self.linear(x, "bert/encoder/embedding_hidden_mapping_in")
        return self.model({"ids": (np.int64, [None])}, [x])

    def albert(self) -> onnx.ModelProto:
        x = self("Unsqueeze", "hidden", _ints(0))
        three = [self.linear(x, f"{_ALBERT}/attention/{n}") for n in ("query", "key", "value")]
        mixed = self("MultiHeadAttention", *three, num_heads=HEADS, domain=MICROSOFT)
        x = self("Add", x, self.linear(mixed, f"{_ALBERT}/attention/dense"))
        x = self.norm(x, f"{_ALBERT}/attention/LayerNorm")
        wide = self("FastGelu", self.linear(x, f"{_ALBERT}/ffn"), domain=MICROSOFT)
        x = self("Add", x, self.linear(wide, f"{_ALBERT}/ffn_output"))
        x = self("Squeeze", self.norm(x, f"{_ALBERT}/full_layer_layer_norm"), _ints(0))
        return self.model({"hidden": (np.float32, [None, HIDDEN])}, [x])

    def predictor(self) -> onnx.ModelProto:
        """The graph that gives the values and the counts of `engine.Frames`."""
        style = self("Slice", "style", _ints(STYLE), _ints(2 * STYLE), _ints(1))
        styles = self("Expand", style, self("Concat", self("Shape", "ids"), _ints(STYLE), axis=0))
        x = self("Concat", self.linear("hidden", "bert_encoder"), styles, axis=1)
        for at in (0, 2, 4):
            x = self.lstm(x, f"predictor/text_encoder/lstms.{at}")
            factors = self.styled(style, f"predictor/text_encoder/lstms.{at + 1}")
            x = self("Concat", self("LayerNormalization", x, *factors), styles, axis=1)
        counts = self.durations(x)
        owners = self.owners(counts)
        shared = self.channels_first(self.lstm(self("Gather", x, owners), "shared"))
        pitch, energy = (self.curve(shared, style, name) for name in ("F0", "N"))
        halved = [self.halved(pitch, "F0"), self.halved(energy, "N")]
        pitch = self("Reshape", pitch, _ints(-1, 2))
        values = self("Concat", self("Gather", self.text(), owners), *halved, pitch, axis=1)
        inputs: dict[str, tuple[DTypeLike, Shape]] = {
            "ids": (np.int64, [None]),
            "hidden": (np.float32, [None, HIDDEN]),
            "style": (np.float32, [1, 2 * STYLE]),
            "speed": (np.float32, [None]),
        }
        return self.model(inputs, [values, counts])

    def text(self) -> str:
        x = self("Gather", self.weights("text_encoder/embedding/Gather")[0], "ids")
        for at in range(3):
            name = f"text_encoder/cnn.{at}/cnn.{at}"
            x = self.norm(self.convolution(x, f"{name}.0"), f"{name}.1")
            x = self("LeakyRelu", x, alpha=0.2)
        return self.lstm(x, "text_encoder/lstm")

    def durations(self, x: str) -> str:
        """Each id's count of frames."""
        x = self.lstm(x, "predictor/lstm")
        x = self.linear(x, "predictor/duration_proj/linear_layer", exact=True)
        frames = self("ReduceSum", self("Sigmoid", x), _ints(1), keepdims=0)
        return self("Max", self("Round", self("Div", frames, "speed")), np.float32(1))

    def owners(self, counts: str) -> str:
        """The index of each frame's id."""
        ends = self("CumSum", counts, np.array(0))
        frames = self("Range", np.float32(0), self("Gather", ends, np.array(-1)), np.float32(1))
        passed = self("GreaterOrEqual", self("Unsqueeze", frames, _ints(1)), ends)
        return self("ArgMin", self("Cast", passed, to=onnx.TensorProto.FLOAT), axis=1, keepdims=0)

    def curve(self, x: str, style: str, name: str) -> str:
        """Three residual blocks, of which the second doubles the steps, down to one channel."""
        for at in range(3):
            block, shortcut = f"{name}.{at}", x
            y = self.adapted(x, style, f"{block}/norm1")
            if at == 1:
                pool = self.weights(f"{block}/pool/ConvTranspose")
                doubling = {"strides": [2], "pads": [1, 1], "output_padding": [1]}
                y = self("ConvTranspose", y, *pool, group=len(pool[0]), **doubling)
                shortcut = self.across(x, f"{block}/conv1x1")
                shortcut = self("Resize", shortcut, "", np.array([1, 1, 2], np.float32))
            y = self.adapted(self.across(y, f"{block}/conv1"), style, f"{block}/norm2")
            x = self("Add", self.across(y, f"{block}/conv2"), shortcut)
            x = self("Mul", x, np.float32(0.5**0.5))
        return self("Conv", x, *self.weights(f"{name}_proj/Conv"))

    def halved(self, curve: str, name: str) -> str:
        """Halve a curve's steps, so that it has one value for each frame."""
        weights = self.weights(f"{name}_conv/Conv", "/decoder/decoder/")
        halved = self("Conv", curve, *weights, strides=[2], pads=[1, 1])
        return self("Reshape", halved, _ints(-1, 1))

    def adapted(self, x: str, style: str, name: str) -> str:
        """Normalized over time, styled and activated."""
        normal = self("InstanceNormalization", x, *self.styled(style, name))
        return self("LeakyRelu", normal, alpha=0.2)

    def styled(self, style: str, name: str) -> tuple[str, str]:
        """The scale and the shift that a style gives a normalization."""
        weights, bias = self.weights(f"{name}/fc/Gemm")
        half = len(bias) // 2
        both = self("Gemm", style, weights.T, bias + (np.arange(2 * half) < half))
        both = self("Reshape", both, _ints(2, half))
        return self("Gather", both, np.array(0)), self("Gather", both, np.array(1))

    def channels_first(self, x: str) -> str:
        return self("Unsqueeze", self("Transpose", x), _ints(0))

    def across(self, x: str, name: str) -> str:
        """A convolution of [1, channels, time]."""
        rows = self("Transpose", self("Squeeze", x, _ints(0)))
        return self.channels_first(self.convolution(rows, name))

    def convolution(self, x: str, name: str) -> str:
        """A convolution, written as one matrix product."""
        weights, bias, _ = self._graph.convolution(self.node(f"{name}/Conv"))
        taps, length = len(weights), self("Gather", self("Shape", x), np.array(0))
        steps = self("Unsqueeze", self("Range", np.array(0), length, np.array(1)), _ints(1))
        padded = self("Pad", x, _ints(taps // 2, 0, taps // 2, 0))
        rows = self("Flatten", self("Gather", padded, self("Add", steps, np.arange(taps))))
        return self.product(rows, weights.reshape(-1, len(bias)), bias, self._int8)

    def linear(self, x: str, name: str, exact: bool = False) -> str:
        [weights], [bias] = self.weights(f"{name}/MatMul"), self.weights(f"{name}/Add")
        return self.product(x, weights, bias, self._int8 and not exact)

    def lstm(self, x: str, name: str) -> str:
        """An LSTM that runs in both directions."""
        w, r, bias = self.weights(f"{name}/LSTM")[:3]
        x = self("Unsqueeze", x, _ints(1))
        options = {"direction": "bidirectional", "hidden_size": r.shape[2]}
        if not self._int8:
            return self("Flatten", self("LSTM", x, w, r, bias, **options))
        (w, w_scales), (r, r_scales) = (rounded(each.transpose(0, 2, 1)) for each in (w, r))
        zeros = np.zeros(w_scales.shape, np.int8)
        inputs = x, w, r, bias, "", "", "", "", w_scales, zeros, r_scales, zeros
        return self("Flatten", self("DynamicQuantizeLSTM", *inputs, domain=MICROSOFT, **options))

    def norm(self, x: str, name: str) -> str:
        epsilon = attribute(self.node(name := f"{name}/LayerNormalization"), "epsilon")
        return self("LayerNormalization", x, *self.weights(name), epsilon=epsilon)

    def node(self, name: str, root: str = "/encoder/") -> onnx.NodeProto:
        return self._graph.maker[f"{root}{name}_output_0"]

    def weights(self, name: str, root: str = "/encoder/") -> list[Tensor]:
        """A published node's constant inputs."""
        inputs = self.node(name, root).input
        return [self._graph.value(each) for each in inputs if each in self._graph.constants]
