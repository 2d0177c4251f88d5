"""The blocks of layers that vocoders are made of."""

from collections.abc import Sequence
from typing import NamedTuple

from voicekit.nn.activations import Activation
from voicekit.nn.layout import Signal
from voicekit.nn.network import Network, Weights


class Convolution(NamedTuple):
    """A convolution's weights, with the activation that comes before it."""

    activation: Activation
    weights: Weights


Branch = Sequence[Convolution]
Block = Sequence[Branch]


def residual(net: Network, x: Signal, block: Block, plus: Sequence[Signal] = ()) -> Signal:
    """x = x + branch(x) for each branch in turn. `plus` is added to the result."""
    for count, (*inner, last) in enumerate(block, 1):
        y = x
        for activation, weights in inner:
            y = net.convolution(y, weights, activation)
        residuals = [x, *plus] if count == len(block) else [x]
        x = net.convolution(y, last.weights, last.activation, residuals)
    return x


def residual_sum(net: Network, x: Signal, blocks: Sequence[Block]) -> Signal:
    """The sum of residual blocks that all read `x`, as in HiFi-GAN."""
    total: list[Signal] = []
    for block in blocks:
        total = [residual(net, x, block, total)]
    return total[0]


class Gated(NamedTuple):
    """A layer of WaveNet: a wide convolution, a gate, and one tap to each of two outputs."""

    wide: Weights
    conditioning_at: int | None
    residual: Weights | None  # the last layer has none
    skip: Weights


def gated(net: Network, x: Signal, layers: Sequence[Gated]) -> Signal:
    """The sum of the layers' skip outputs."""
    skips: list[Signal] = []
    for layer in layers:
        wide, gate = (
            net.convolution(x, layer.wide),
            Activation("gate", conditioning_at=layer.conditioning_at),
        )
        if layer.residual:
            x = net.convolution(wide, layer.residual, gate, [x])
        skips = [net.convolution(wide, layer.skip, gate, skips)]
    return skips[0]
