"""A network's shape without its weights, and how far each of its signals reaches in time.

Data is [time, channels]. Time is counted in three units:

    frame   the network's own unit, in which windows are asked for
    step    one vector of channels; a signal has `rate` steps in a frame
    row     what a layer computes at once: one step, or `spread` steps if it upsamples
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple, Self

import numpy as np

from voicekit.types import Tensor

NEVER = 1 << 40  # a row that no signal reaches


@dataclass(frozen=True)
class Signal:
    """An input, or a layer's output. Row r holds the steps from r * spread - crop on."""

    index: int
    channels: int
    rate: int
    spread: int = 1
    crop: int = 0

    def row_of(self, step: int) -> int:
        """The row that holds this step."""
        return (step + self.crop) // self.spread


@dataclass(frozen=True)
class Layer:
    """An activation, a convolution, a bias and up to two residuals.

    Row r of the output reads the source's steps r * stride + first + tap * dilation. Before the
    source's start and after its end, the activation counts as zero.
    """

    source: int
    residuals: tuple[int, ...]
    activation: str
    slope: float
    conditioning_at: int | None  # where its scales and shifts start in the conditioning
    taps: int
    dilation: int
    stride: int
    first: int
    exact: bool  # whether it stays in float32 at any precision

    @property
    def span(self) -> int:
        """The steps from a row's first tap to its last."""
        return (self.taps - 1) * self.dilation + 1


class _Read(NamedTuple):
    """Row r of `target` depends on `span` steps of `source`, from r * stride + first on."""

    source: Signal
    target: Signal
    stride: int
    first: int
    span: int


class Layout:
    """The signals are the inputs, and then each layer's output. The last is the network's.

    `tile_frames` is the most frames that are computed in one pass through the layers.
    """

    def __init__(
        self, signals: Sequence[Signal], layers: Sequence[Layer], tile_frames: int
    ) -> None:
        self.signals, self.layers, self.tile_frames = signals, layers, tile_frames
        self.inputs, self.outputs = signals[: -len(layers)], signals[-len(layers) :]
        ends = (
            layer.conditioning_at + signals[layer.source].channels
            for layer in layers
            if layer.conditioning_at is not None
        )
        self.conditioning_size = max(ends, default=0)  # how many scales and shifts the layers take
        # These have a number of rows for each signal.
        self.rows_per_frame = np.array([signal.rate // signal.spread for signal in signals])
        self.last_rows = np.array([signal.row_of(-1) + 1 for signal in signals])  # for its crop
        self.before, self.after = self._margins()
        self.capacities = self.before + tile_frames * self.rows_per_frame + self.after
        self.first_changes = self._first_changes()

    def _margins(self) -> tuple[Tensor, Tensor]:
        """The rows of each signal that a window of the output needs before itself, and after."""
        starts, ends = np.zeros(len(self.signals), int), self.last_rows.copy()
        for source, target, stride, first, span in reversed([*self._reads()]):
            start = source.row_of(starts[target.index] * stride + first)
            end = source.row_of((ends[target.index] - 1) * stride + first + span - 1) + 1
            starts[source.index] = min(starts[source.index], start)
            ends[source.index] = max(ends[source.index], end)
        for signal in self.inputs:  # they come in whole frames
            starts[signal.index] -= starts[signal.index] % signal.rate
            ends[signal.index] += -ends[signal.index] % signal.rate
        return -starts, ends

    def _first_changes(self) -> Tensor:
        """[inputs, signals]: the first row that changes, if an input changes from frame 0 on."""
        rows = np.where(np.eye(len(self.inputs), len(self.signals)), 0, NEVER)
        for source, target, stride, first, span in self._reads():
            steps = rows[:, source.index] * source.spread - source.crop
            changed = -((first + span - 1 - steps) // stride)
            rows[:, target.index] = np.minimum(rows[:, target.index], changed)
        return rows

    def _reads(self) -> Iterator[_Read]:
        for layer, target in zip(self.layers, self.outputs, strict=True):
            yield _Read(self.signals[layer.source], target, layer.stride, layer.first, layer.span)
            for index in layer.residuals:
                yield _Read(self.signals[index], target, target.spread, -target.crop, target.spread)

    def to_json(self) -> str:
        """The layout as text, which `from_json` reads."""
        return json.dumps([self.signals, self.layers, self.tile_frames], default=asdict)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """What `to_json` wrote."""
        signals, layers, tile_frames = json.loads(text)
        return cls([Signal(**s) for s in signals], [Layer(**each) for each in layers], tile_frames)
