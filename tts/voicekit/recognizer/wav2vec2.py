"""wav2vec 2.0 (base) with its CTC head, written out as an ONNX graph from the published weights."""

import numpy as np
import onnx

from voicekit.onnx_graphs.builder import Builder
from voicekit.types import Tensor

STRIDES = (5, 2, 2, 2, 2, 2, 2)
LAYERS = 12
HEADS = 12


def build(weights: dict[str, Tensor]) -> onnx.ModelProto:
    """Maps samples [1, 1, n], standardized, to letter scores [1, frames, letters]."""
    net = _Net({name.removeprefix("wav2vec2."): value for name, value in weights.items()})
    x = net.features("samples")
    x = net.norm(net("Add", x, net.positions(x)), "encoder.layer_norm")
    for index in range(LAYERS):
        layer = f"encoder.layers.{index}"
        x = net.norm(net("Add", x, net.attention(x, f"{layer}.attention")), f"{layer}.layer_norm")
        wide = net("Gelu", net.linear(x, f"{layer}.feed_forward.intermediate_dense"))
        narrow = net.linear(wide, f"{layer}.feed_forward.output_dense")
        x = net.norm(net("Add", x, narrow), f"{layer}.final_layer_norm")
    return net.model({"samples": (np.float32, [1, 1, None])}, [net.linear(x, "lm_head")])


class _Net(Builder):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self._weights = weights

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def linear(self, x: str, name: str) -> str:
        weight, bias = self._pair(name)
        return self("Add", self("MatMul", x, weight.T), bias)

    def norm(self, x: str, name: str) -> str:
        return self("LayerNormalization", x, *self._pair(name))

    def features(self, x: str) -> str:
        for index, stride in enumerate(STRIDES):
            layer = f"feature_extractor.conv_layers.{index}"
            x = self("Conv", x, self._weights[f"{layer}.conv.weight"], strides=[stride])
            if index == 0:
                x = self("InstanceNormalization", x, *self._pair(f"{layer}.layer_norm"))
            x = self("Gelu", x)
        x = self.norm(self("Transpose", x, perm=[0, 2, 1]), "feature_projection.layer_norm")
        return self.linear(x, "feature_projection.projection")

    def positions(self, x: str) -> str:
        size, direction, bias = (
            self._weights[f"encoder.pos_conv_embed.conv.{part}"]
            for part in ("weight_g", "weight_v", "bias")
        )
        weight = size * direction / np.sqrt(np.square(direction).sum(axis=(0, 1), keepdims=True))
        outputs, inputs, kernel = weight.shape
        x = self("Transpose", x, perm=[0, 2, 1])
        x = self(
            "Conv", x, weight, bias, group=outputs // inputs, pads=[kernel // 2, kernel // 2 - 1]
        )
        return self("Transpose", self("Gelu", x), perm=[0, 2, 1])

    def attention(self, x: str, name: str) -> str:
        def heads(part: str, order: list[int]) -> str:
            split = self("Reshape", self.linear(x, f"{name}.{part}"), np.array([1, 0, HEADS, -1]))
            return self("Transpose", split, perm=order)

        scale = np.array((len(self._weights[f"{name}.q_proj.bias"]) / HEADS) ** -0.5, np.float32)
        scores = self("MatMul", heads("q_proj", [0, 2, 1, 3]), heads("k_proj", [0, 2, 3, 1]))
        shares = self("Softmax", self("Mul", scores, scale))
        mixed = self("MatMul", shares, heads("v_proj", [0, 2, 1, 3]))
        merged = self("Reshape", self("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, 0, -1]))
        return self.linear(merged, f"{name}.out_proj")
