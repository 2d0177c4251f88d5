"""Measure what each layer's convolution is given, which int8 is balanced by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voicekit.nn.activations import FUNCTIONS
from voicekit.nn.network import Network
from voicekit.nn.stream import Program, Source, Steps, Stream
from voicekit.types import Tensor

STEPS_PER_TILE = 64  # that are looked at, of each signal


class Statistics(NamedTuple):
    """The mean and deviation of each channel of a layer's input, after its activation."""

    mean: Tensor
    deviation: Tensor


def measured(
    network: Network, program: Program, inputs: Sequence[Tensor], conditioning: Tensor
) -> tuple[Tensor, list[Statistics]]:
    """The output for these whole inputs, made tile by tile, and each layer's statistics."""
    layout = program.layout
    frames = len(inputs[0]) // layout.inputs[0].rate
    sources = [_source(x, each.rate) for x, each in zip(inputs, layout.inputs, strict=True)]
    stream, tiles = Stream(program, conditioning), []
    stream.cut([0] * len(inputs), frames)
    seen: dict[int, list[Tensor]] = {layer.source: [] for layer in layout.layers}
    for start in range(0, frames, layout.tile_frames):
        end = min(frames, start + layout.tile_frames)
        tiles.append(stream.read(start, end, sources))
        for index, samples in seen.items():
            signal = layout.signals[index]
            steps = stream.peek(Steps(signal, start * signal.rate, end * signal.rate))
            # An odd stride meets every phase of an upsampling.
            samples.append(steps[:: len(steps) // STEPS_PER_TILE | 1].copy())
    found = []
    for layer, parameters in zip(layout.layers, network.parameters, strict=True):
        x = np.concatenate(seen[layer.source])
        if layer.conditioning_at is not None:
            scale, shift = conditioning[:, layer.conditioning_at :][:, : x.shape[1]]
            x = x * scale + shift
        x = np.pad(x, [(0, 0), (0, len(parameters.gain) - x.shape[1])]) * parameters.gain
        x = FUNCTIONS[layer.activation](x, layer.slope)
        found.append(Statistics(x.mean(axis=0), x.std(axis=0)))
    return np.concatenate(tiles), found


def _source(x: Tensor, rate: int) -> Source:
    return lambda start, end: x[start * rate : end * rate]
