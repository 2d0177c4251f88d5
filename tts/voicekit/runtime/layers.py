"""Write layers over [time, channels] in the forms that ONNX Runtime runs fastest.

Convolutions here are not padded: each gives only the steps that it has full context for. So a
window's margin shrinks from layer to layer, and costs half of what it would with padding.
"""

import numpy as np

from voicekit.runtime.builder import MICROSOFT, Builder
from voicekit.runtime.int8 import WEIGHT_LEVELS
from voicekit.runtime.runner import Tensor
from voicekit.runtime.winograd import Transforms


def rounded(weights: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """In int8, and each output's scale. Inputs run along `axis`."""
    scales = np.maximum(np.abs(weights).max(axis, keepdims=True), 1e-12) / np.float32(WEIGHT_LEVELS)
    return np.rint(weights / scales).astype(np.int8), scales.squeeze(axis)


class Layers(Builder):
    """With `int8`, matrix products are rounded row by row, so no window affects another."""

    def __init__(self, int8: bool) -> None:
        super().__init__()
        self.int8 = int8

    def part(self, x: str, start: int, end: int | None, axis: int = 0) -> str:
        """As x[start:end]."""
        end = np.iinfo(np.int64).max if end is None else end
        return self("Slice", x, *(np.array([value]) for value in (start, end, axis)))

    def cropped(self, x: str, steps: int) -> str:
        """Shorter by this much at each end."""
        return self.part(x, steps, -steps) if steps else x

    def product(self, x: str, weights: Tensor) -> str:
        """x @ weights."""
        if not self.int8:
            return self("MatMul", x, weights)
        peaks = self("ReduceMax", self("Abs", x), np.array([-1]))
        steps = self("Mul", self("Max", peaks, np.float32(1e-12)), np.float32(1 / 127))
        one, zero = np.float32(1), np.uint8(128)
        levels = self("QuantizeLinear", self("Div", x, steps), one, zero)
        stored, scales = rounded(weights, 0)
        y = self("MatMulIntegerToFloat", levels, stored, one, scales, zero, domain=MICROSOFT)
        return self("Mul", y, steps)

    def convolution(self, x: str, weights: Tensor, dilation: int = 1) -> str:
        """Weights are [taps, channels, outputs]."""
        taps, _, outputs = weights.shape
        if taps > 1:
            starts = self._range(self._length(x, less=(taps - 1) * dilation), 1)
            places = self(
                "Add", self("Unsqueeze", starts, np.array([1])), np.arange(taps) * dilation
            )
            x = self("Flatten", self("Gather", x, places))
        return self.product(x, weights.reshape(-1, outputs))

    def tiled_convolution(self, x: str, weights: Tensor, dilation: int, by: Transforms) -> str:
        """The same in float, with fewer multiplications."""
        taps, channels, outputs = weights.shape
        (products, steps_in), steps_out = by.inputs.shape, len(by.outputs)
        length = self._length(x, less=(taps - 1) * dilation)
        # A dilated kernel sees `dilation` interleaved signals, each with tiles of its own.
        starts = self("Unsqueeze", self._range(length, steps_out * dilation), np.array([1]))
        within = np.arange(steps_in * dilation).reshape(steps_in, 1, dilation)
        places = self("Min", self("Add", starts, within), self._length(x, less=1))
        tiles = self("Flatten", self("Gather", x, places))
        values = self(
            "Reshape", self("MatMul", by.inputs, tiles), np.array([products, -1, channels])
        )
        values = self("MatMul", values, np.tensordot(by.kernel, weights, 1))
        y = self(
            "Reshape", self("MatMul", by.outputs, self("Flatten", values)), np.array([-1, outputs])
        )
        rows = self("Reshape", self._range(self._length(y), 1), np.array([steps_out, -1, dilation]))
        in_time = self("Reshape", self("Transpose", rows, perm=[1, 0, 2]), np.array([-1]))
        return self("Gather", y, self("Gather", in_time, self._range(length, 1)))

    def _length(self, x: str, less: int = 0) -> str:
        return self("Sub", self("Gather", self("Shape", x), np.array(0)), np.array(less))

    def _range(self, end: str, step: int) -> str:
        return self("Range", np.array(0), end, np.array(step))
