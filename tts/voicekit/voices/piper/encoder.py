"""VITS's text encoder and duration predictor, written again from an export's weights.

The export has thousands of small nodes, most of them shape arithmetic and masks for batches that
we never send. This is the same function in a few hundred, with time as the first axis so
that every convolution is one matrix product. It takes and gives what the cut encoder does.
"""

import math

import numpy as np
import onnx
from numpy.typing import DTypeLike

from voicekit.onnx_graphs.builder import Builder
from voicekit.onnx_graphs.graph import Graph, Shape
from voicekit.types import Tensor

SPLINE_BOUND = 5.0
SPLINE_FLOOR = 1e-3  # the least width, height and slope of a bin
DEPTHWISE_LAYERS = 3


def rebuild(graph: Graph, int8: bool) -> onnx.ModelProto:
    """Raises StructureError, or gives a graph that must be checked against the export.

    With `int8`, the products of the text encoder's attention and feed-forward layers are rounded.
    """
    net = _Net(graph, int8)
    x = net.text()
    prior = net("Unsqueeze", net("Transpose", net.linear(x, "enc_p.proj")), _ints(0))
    channels = len(net.graph.value("enc_p.proj.bias")) // 2
    outputs = [net.part(prior, at, at + channels, axis=1) for at in (0, channels)]
    x = net.linear(x, "dp.pre")
    if "dp.cond.weight" in net.graph.constants:
        x = net("Add", x, net.linear(net("Gather", net.table("sid"), "sid"), "dp.cond"))
    inputs: dict[str, tuple[DTypeLike, Shape]] = {
        "input": (np.int64, [1, None]),
        "scales": (np.float32, [3]),
        "noise": (np.float32, [1, 2, None]),
        "sid": (np.int64, [1]),
    }
    return net.model(inputs, [*outputs, net.durations(x)])


def _ints(*values: int) -> Tensor:
    return np.array(values, np.int64)


def _float(value: float) -> Tensor:
    return np.array(value, np.float32)


class _Net(Builder):
    def __init__(self, graph: Graph, int8: bool) -> None:
        super().__init__()
        self.graph, self._int8 = graph, int8
        self._ids = self("Reshape", "input", _ints(-1))
        self._row = self("Range", np.array(0), self("Size", self._ids), np.array(1))
        self._column = self("Unsqueeze", self._row, _ints(1))

    def table(self, index: str) -> Tensor:
        return self.graph.value(self.graph.after(index, "Gather").input[0])

    def part(self, x: str, start: int, end: int, axis: int = -1) -> str:
        return self("Slice", x, _ints(start), _ints(end), _ints(axis))

    def norm(self, x: str, name: str) -> str:
        gamma, beta = (self.graph.value(f"{name}.{part}") for part in ("gamma", "beta"))
        return self("LayerNormalization", x, gamma, beta)

    def neighbours(self, x: str, taps: int, dilation: int = 1) -> str:
        """[time, channels] to [time, taps, channels]."""
        padded = self("Pad", x, _ints(taps // 2 * dilation, 0, taps // 2 * dilation, 0))
        return self("Gather", padded, self("Add", self._column, np.arange(taps) * dilation))

    def linear(self, x: str, name: str) -> str:
        weight = self.graph.value(f"{name}.weight")
        if weight.shape[2] > 1:
            x = self("Flatten", self.neighbours(x, weight.shape[2]))
        matrix = weight.transpose(2, 1, 0).reshape(-1, len(weight))
        int8 = self._int8 and name.startswith("enc_p.encoder")
        return self.product(x, matrix, self.graph.value(f"{name}.bias"), int8)

    def text(self) -> str:
        table, at = self.table("input"), "enc_p.encoder"
        x = self("Gather", table * _float(math.sqrt(table.shape[1])), self._ids)
        _, span, width = self.graph.value(f"{at}.attn_layers.0.emb_rel_k").shape
        heads = table.shape[1] // width
        # For each pair of places, its offset's row in the relative embeddings, or a row of zeros.
        offset = self("Sub", self._row, self._column)
        near = self("LessOrEqual", self("Abs", offset), np.array(span // 2))
        rows = self("Where", near, self("Add", offset, np.array(span // 2)), np.array(span))
        band = self("Add", self._column, np.arange(span))
        rows, band = (self("Expand", index, _ints(heads, 1, 1)) for index in (rows, band))
        layer = 0
        while f"{at}.attn_layers.{layer}.emb_rel_k" in self.graph.constants:
            mixed = self.attention(x, f"{at}.attn_layers.{layer}", rows, band)
            x = self.norm(self("Add", x, mixed), f"{at}.norm_layers_1.{layer}")
            wide = self("Relu", self.linear(x, f"{at}.ffn_layers.{layer}.conv_1"))
            narrow = self.linear(wide, f"{at}.ffn_layers.{layer}.conv_2")
            x = self.norm(self("Add", x, narrow), f"{at}.norm_layers_2.{layer}")
            layer += 1
        return x

    def attention(self, x: str, name: str, rows: str, band: str) -> str:
        keys, values = (self.graph.value(f"{name}.emb_rel_{kind}")[0] for kind in "kv")
        span, width = keys.shape

        def heads(kind: str, order: list[int]) -> str:
            split = self("Reshape", self.linear(x, f"{name}.conv_{kind}"), _ints(0, -1, width))
            return self("Transpose", split, perm=order)

        query = self("Div", heads("q", [1, 0, 2]), _float(math.sqrt(width)))
        relative = self("MatMul", query, np.pad(keys, ((0, 1), (0, 0))).T)
        scores = self("MatMul", query, heads("k", [1, 2, 0]))
        shares = self(
            "Softmax", self("Add", scores, self("GatherElements", relative, rows, axis=2))
        )
        padded = self("Pad", shares, _ints(0, 0, span // 2, 0, 0, span // 2))
        nearby = self("MatMul", self("GatherElements", padded, band, axis=2), values)
        mixed = self("Add", self("MatMul", shares, heads("v", [1, 0, 2])), nearby)
        return self.linear(
            self("Flatten", self("Transpose", mixed, perm=[1, 0, 2])), f"{name}.conv_o"
        )

    def depthwise(self, x: str, name: str) -> str:
        for layer in range(DEPTHWISE_LAYERS):
            weight = self.graph.value(f"{name}.convs_sep.{layer}.weight")[:, 0].T
            taps = self("Mul", self.neighbours(x, len(weight), len(weight) ** layer), weight)
            y = self("ReduceSum", taps, _ints(1), keepdims=0)
            y = self("Add", y, self.graph.value(f"{name}.convs_sep.{layer}.bias"))
            y = self("Gelu", self.norm(y, f"{name}.norms_1.{layer}"))
            y = self.linear(y, f"{name}.convs_1x1.{layer}")
            x = self("Add", x, self("Gelu", self.norm(y, f"{name}.norms_2.{layer}")))
        return x

    def durations(self, x: str) -> str:
        """Noise goes backwards through three spline couplings and a shift, to log-durations."""
        condition = self.linear(self.depthwise(x, "dp.convs"), "dp.proj")
        noise = self("Mul", "noise", self.part("scales", 2, 3))
        noise = self("Transpose", self("Squeeze", noise, _ints(0)))
        moved, kept = self.part(noise, 0, 1), self.part(noise, 1, 2)
        for name in ("dp.flows.7", "dp.flows.5", "dp.flows.3"):
            hidden = self("Add", self.linear(kept, f"{name}.pre"), condition)
            shape = self.linear(self.depthwise(hidden, f"{name}.convs"), f"{name}.proj")
            kept, moved = self.inverse_spline(moved, shape, name), kept
        factor = self.graph.after("dp.flows.0.m", "Mul").input[1]
        exp = self.graph.maker.get(factor)  # some exporters have worked it out already
        scale = np.exp(self.graph.value(exp.input[0])) if exp else self.graph.value(factor)
        logs = self("Mul", self("Sub", kept, self.graph.value("dp.flows.0.m")[0]), scale[0])
        return self("Ceil", self("Mul", self("Exp", logs), self.part("scales", 1, 2)))

    def inverse_spline(self, y: str, shape: str, name: str) -> str:
        """Invert a monotonic rational-quadratic spline, the identity outside its bounds."""
        outputs, channels, _ = self.graph.value(f"{name}.proj.weight").shape
        bins = (outputs + 1) // 3

        def knots(start: int) -> str:
            raw = self("Div", self.part(shape, start, start + bins), _float(math.sqrt(channels)))
            sizes = self("Mul", self("Softmax", raw), _float(1 - SPLINE_FLOOR * bins))
            sums = self("CumSum", self("Add", sizes, _float(SPLINE_FLOOR)), np.array(1))
            unit = self("Pad", sums, _ints(0, 1, 0, 0))
            return self("Sub", self("Mul", unit, _float(2 * SPLINE_BOUND)), _float(SPLINE_BOUND))

        xs, ys = knots(0), knots(bins)
        slopes = self(
            "Add", self("Softplus", self.part(shape, 2 * bins, outputs)), _float(SPLINE_FLOOR)
        )
        slopes = self("Pad", slopes, _ints(0, 1, 0, 1), _float(1))
        passed = self(
            "Cast", self("GreaterOrEqual", y, self.part(ys, 1, bins)), to=onnx.TensorProto.INT64
        )
        low = self("ReduceSum", passed, _ints(1))
        high = self("Add", low, np.array(1))
        x0, x1, y0, y1, d0, d1 = (
            self("GatherElements", row, at, axis=1)
            for row in (xs, ys, slopes)
            for at in (low, high)
        )
        width, height, rise = self("Sub", x1, x0), self("Sub", y1, y0), self("Sub", y, y0)
        slope = self("Div", height, width)
        bend = self("Mul", rise, self("Sub", self("Add", d0, d1), self("Add", slope, slope)))
        # The place in the bin is the root of a·t² + b·t − c.
        a = self("Add", bend, self("Mul", height, self("Sub", slope, d0)))
        b = self("Sub", self("Mul", height, d0), bend)
        c = self("Mul", slope, rise)
        square = self("Add", self("Mul", b, b), self("Mul", self("Mul", a, c), _float(4)))
        t = self("Div", self("Add", c, c), self("Add", b, self("Sqrt", square)))
        inside = self("LessOrEqual", self("Abs", y), _float(SPLINE_BOUND))
        return self("Where", inside, self("Add", self("Mul", t, width), x0), y)
