"""A network's numbers as one block of bytes, in the order in which the kernel reads them.

For int8, each input channel is first centred on its mean, and then balanced against its weights:
a loud channel is turned down and its weights up, so that both keep their precision.

Narrow layers and the last ones stay in float32: they cost little, and nothing could smooth their
errors. Judge a change by PESQ and not by SNR, since an early layer's errors shift the phase, which
is not heard.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from voicekit.nn.layout import Layer, Layout
from voicekit.nn.network import LANES, Network, Parameters, padded
from voicekit.nn.statistics import Statistics
from voicekit.types import Tensor

ZERO_LEVEL = 128


class Shape(NamedTuple):
    """A layer's sizes, as the kernel sees them."""

    rounded: bool
    width: int  # the source's channels
    channels: int  # after the activation
    outputs: int  # in a row
    sizes: dict[str, int]  # in bytes, of each of its parts in turn


def shapes(layout: Layout, levels: int) -> Iterator[Shape]:
    """Each layer's shape, for weights with this many levels to either side of zero.

    0 levels stands for float32.
    """
    for layer, target in zip(layout.layers, layout.outputs, strict=True):
        rounded, width = _is_rounded(layer, levels), padded(layout.signals[layer.source].channels)
        channels = width // 2 if layer.activation == "gate" else width
        outputs = padded(target.channels) * target.spread
        sizes = {
            "values": layer.taps * channels * outputs * (1 if rounded else 4),
            "offsets": 4 * layer.taps * outputs if rounded else 0,
            "scales": 4 * outputs,
            "bias": 4 * outputs,
            "gain": 4 * width,
            "balance": 4 * channels if rounded else 0,
            "centre": 4 * channels if rounded else 0,
        }
        yield Shape(rounded, width, channels, outputs, sizes)


def packed(network: Network, levels: int, statistics: Sequence[Statistics] = ()) -> Iterator[bytes]:
    """The parts that `shapes` lists. Only int8 needs the statistics."""
    for at, layer in enumerate(network.layout.layers):
        values, bias, gain = parameters = network.parameters[at]
        if _is_rounded(layer, levels):
            parts = _rounded(parameters, levels, statistics[at])
        else:
            parts = [_interleaved(values, 1), np.ones_like(bias), bias, gain]
        yield from (part.tobytes() for part in parts)


def unpacked(layout: Layout, weights: Tensor) -> Iterator[Parameters]:
    """Each layer's numbers, from the bytes that were packed for float32."""
    at = 0
    for layer, shape in zip(layout.layers, shapes(layout, 0), strict=True):
        parts = {}
        for name, size in shape.sizes.items():
            parts[name], at = weights[at : at + size].view(np.float32), at + size
        values = (
            parts["values"].reshape(-1, layer.taps, shape.channels, LANES).transpose(1, 2, 0, 3)
        )
        yield Parameters(
            values.reshape(layer.taps, shape.channels, -1), parts["bias"], parts["gain"]
        )


def _is_rounded(layer: Layer, levels: int) -> bool:
    return levels > 0 and not layer.exact


def _rounded(parameters: Parameters, levels: int, statistics: Statistics) -> list[Tensor]:
    (values, bias, gain), (mean, deviation) = parameters, statistics
    strength = np.sqrt(np.einsum("tco,tco->c", values, values))
    # The floor keeps a channel that was still while it was measured from being turned up for good.
    balance = np.sqrt((strength + 1e-12) / (deviation + 0.01 * deviation.mean() + 1e-12))
    bias = bias + mean @ values.sum(axis=0)
    values = values / balance[:, None]
    scales = np.abs(values).max(axis=(0, 1)) / levels + 1e-20
    whole = np.rint(values / scales).astype(np.int8)
    offsets = -ZERO_LEVEL * whole.sum(axis=1, dtype=np.int32)
    floats = scales, bias, gain, balance, -mean * balance
    return [_interleaved(whole, 4), offsets, *(each.astype(np.float32) for each in floats)]


def _interleaved(values: Tensor, word: int) -> Tensor:
    """As [vectors of outputs, taps, words, LANES, the channels in a word]."""
    taps, channels, _ = values.shape
    return values.reshape(taps, channels // word, word, -1, LANES).transpose(3, 0, 1, 4, 2)
