"""Write a network as ordinary function calls, each of which adds layers and gives a signal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voicekit.errors import VoicekitError
from voicekit.nn.activations import FUNCTIONS, IN_HALVES, Activation
from voicekit.nn.layout import Layer, Layout, Signal
from voicekit.types import Tensor

LANES = 16  # channels are computed in groups of this many, and padded with zeros
MAX_RESIDUALS = 2
MIN_ROUNDED_CHANNELS = 32  # a narrower layer costs little, and each of its channels matters
LINEAR = Activation()


class LayerError(VoicekitError):
    """A layer's weights or shapes cannot be used."""


class Weights(NamedTuple):
    """A convolution's weights."""

    values: Tensor  # [taps, channels, outputs]
    bias: Tensor | float = 0.0
    dilation: int = 1

    def scaled(self, factor: float) -> "Weights":
        """The weights that give this multiple of the output."""
        return self._replace(values=self.values * factor, bias=self.bias * factor)


class Parameters(NamedTuple):
    """A layer's numbers, with all channels padded to a multiple of LANES."""

    values: Tensor  # [taps, channels, outputs of a row]
    bias: Tensor
    gain: Tensor


class _Placing(NamedTuple):
    """The fields of `Layer` and `Signal` that a convolution and an upsampling set differently."""

    stride: int
    first: int
    crop: int
    exact: bool


def padded(channels: int) -> int:
    """The next multiple of LANES."""
    return channels + -channels % LANES


class Network:
    """Where a method takes several signals as `x`, their channels stand side by side."""

    def __init__(self, tile_frames: int) -> None:
        self.parameters: list[Parameters] = []
        self._tile_frames = tile_frames
        self._signals: list[Signal] = []
        self._layers: list[Layer] = []

    @property
    def layout(self) -> Layout:
        """The network's output is the last signal that was made."""
        return Layout(tuple(self._signals), tuple(self._layers), self._tile_frames)

    def input(self, channels: int, rate: int = 1) -> Signal:
        """An input with `rate` steps in a frame."""
        _require(not self._layers, "inputs must come before the layers")
        self._signals.append(Signal(len(self._signals), channels, rate))
        return self._signals[-1]

    def convolution(
        self,
        x: Signal | Sequence[Signal],
        weights: Weights,
        activation: Activation = LINEAR,
        plus: Sequence[Signal] = (),
        stride: int = 1,
        first: int | None = None,
        exact: bool = False,
    ) -> Signal:
        """Output step t reads from step t * stride + first on. By default, its taps are centred."""
        values, _, dilation = _checked(weights)
        first = -(len(values) // 2) * dilation if first is None else first
        placing = _Placing(stride, first, crop=0, exact=exact)
        return self._summed(
            x, weights._replace(values=values[:, :, None]), activation, plus, placing
        )

    def upsampling(
        self,
        x: Signal | Sequence[Signal],
        weights: Weights,
        factor: int,
        activation: Activation = LINEAR,
    ) -> Signal:
        """A transposed convolution that makes `factor` steps of each, cropped at both ends alike.

        It is computed as a plain one, each of whose rows holds `factor` steps.
        """
        values, _, dilation = _checked(weights)
        size, channels, outputs = values.shape
        _require(dilation == 1 and 0 < factor <= size, f"{size} taps cannot upsample by {factor}")
        values = np.pad(values, [(0, -size % factor), (0, 0), (0, 0)])
        values = values.reshape(-1, factor, channels, outputs)[::-1].transpose(0, 2, 1, 3)
        crop = (size - factor + 1) // 2
        placing = _Placing(stride=1, first=1 - len(values), crop=crop, exact=False)
        return self._summed(x, weights._replace(values=values), activation, (), placing)

    def _summed(
        self,
        x: Signal | Sequence[Signal],
        weights: Weights,
        activation: Activation,
        plus: Sequence[Signal],
        placing: _Placing,
    ) -> Signal:
        """A layer for each part of `x`, which adds to that of the part before."""
        parts = [x] if isinstance(x, Signal) else x
        channels, is_gate = sum(part.channels for part in parts), activation.name == "gate"
        taken = weights.values.shape[1] * (2 if is_gate else 1)
        _require(channels == taken, f"its weights take {taken} channels, not {channels}")
        _require(activation.name in FUNCTIONS, f"no activation is called {activation.name}")
        _require(
            (activation.conditioning_at or 0) >= 0, "its place among the conditioning's is negative"
        )
        if activation.name in IN_HALVES:
            fits = len(parts) == 1 and channels % (2 * LANES) == 0
            _require(fits, f"{activation.name} needs one signal with halves of {LANES}n channels")
        gains = _vector(activation.gain, channels, "gain")
        bias, at = _vector(weights.bias, weights.values.shape[3], "bias"), 0
        for part in parts:
            own = slice(at, at + part.channels)
            place = None if activation.conditioning_at is None else activation.conditioning_at + at
            y = self._layer(
                part,
                Weights(weights.values[:, own], bias, weights.dilation),
                replace(activation, gain=gains[own], conditioning_at=place),
                plus,
                placing,
            )
            plus, bias, at = [y], np.zeros_like(bias), own.stop
        return y

    def _layer(
        self,
        x: Signal,
        weights: Weights,
        activation: Activation,
        plus: Sequence[Signal],
        placing: _Placing,
    ) -> Signal:
        """The weights are [taps, channels, spread, outputs]."""
        taps, channels, spread, outputs = weights.values.shape
        stride, first, crop, exact = placing
        divides = stride > 0 and x.rate % stride == 0
        _require(divides, f"a frame is no multiple of the stride {stride}")
        y = Signal(len(self._signals), outputs, x.rate // stride * spread, spread, crop)
        _require(len(plus) <= MAX_RESIDUALS, f"it can add at most {MAX_RESIDUALS} residuals")
        for each in plus:
            fits = (each.channels, each.rate) == (y.channels, y.rate)
            _require(fits, "a residual must have the output's channels and rate")
        self._signals.append(y)
        self._layers.append(
            Layer(
                source=x.index,
                residuals=tuple(each.index for each in plus),
                activation=activation.name,
                slope=activation.slope,
                conditioning_at=activation.conditioning_at,
                taps=taps,
                dilation=weights.dilation,
                stride=stride,
                first=first,
                exact=exact or channels < MIN_ROUNDED_CHANNELS,
            )
        )
        self.parameters.append(
            Parameters(
                _padded(weights.values, 1, 3).reshape(taps, padded(channels), -1),
                np.tile(_padded(np.asarray(weights.bias), 0), spread),
                _padded(np.asarray(activation.gain), 0),
            )
        )
        return y


def _padded(array: Tensor, *axes: int) -> Tensor:
    ends = [(0, -size % LANES if axis in axes else 0) for axis, size in enumerate(array.shape)]
    return np.pad(array.astype(np.float32, copy=False), ends)


def _checked(weights: Weights) -> Weights:
    shape = weights.values.shape
    _require(len(shape) == 3 and all(shape), f"weights are [taps, channels, outputs], not {shape}")
    _require(weights.dilation > 0, "its dilation must be 1 or more")
    _require(bool(np.isfinite(weights.values).all()), "some of its weights are NaN or infinite")
    return weights


def _vector(value: Tensor | float, size: int, name: str) -> Tensor:
    _require(np.shape(value) in ((), (size,)), f"its {name} must have {size} values")
    _require(bool(np.isfinite(value).all()), f"its {name} is NaN or infinite")
    return np.broadcast_to(value, size)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise LayerError(f"a layer of the model cannot be used: {message}")
