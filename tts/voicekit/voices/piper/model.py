"""The two parts of a Piper voice (VITS) that run in windows.

latents ─ flow: four couplings ─ first convolution ─┐          86 steps a second
        ┌───────────────────────────────────────────┘
        └ decoder: three or four times [upsampling ─ residual blocks] ─ last convolution ─ tanh
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voicekit.nn import blocks
from voicekit.nn.activations import Activation
from voicekit.nn.blocks import Block, Convolution, Gated
from voicekit.nn.network import LANES, Network, Weights

# The flow has few steps and many weights, so it takes a long window in one pass.
FLOW_TILE_FRAMES = 96
DECODER_TILE_FRAMES = 24


class Coupling(NamedTuple):
    """A step of the flow: it moves half of the channels by a WaveNet of the other half."""

    pre: Weights
    wavenet: Sequence[Gated]
    post: Weights


class DecoderStage(NamedTuple):
    """An upsampling, and the mean of the residual blocks that read it."""

    upsampling: Convolution
    factor: int
    blocks: Sequence[Block]


def flow(couplings: Sequence[Coupling], first: Weights) -> Network:
    """The first network. Its inputs are the two halves of the latents.

    The model reverses all channels before each coupling. Here the halves change places, and the
    weights are reversed instead.
    """
    net, half = Network(FLOW_TILE_FRAMES), first.values.shape[1] // 2
    kept, moved, order = net.input(half), net.input(half), 1
    for pre, wavenet, post in couplings:
        kept, moved, order = moved, kept, -order
        hidden = net.convolution(kept, pre._replace(values=pre.values[:, ::order]))
        mean = Weights(post.values[:, :, ::order], np.asarray(post.bias)[::order])
        moved = net.convolution(blocks.gated(net, hidden, wavenet), mean.scaled(-1), plus=[moved])
    both = first.values.reshape(len(first.values), 2, half, -1)[:, :, ::order]
    net.convolution([kept, moved], first._replace(values=both.reshape(first.values.shape)))
    return net


def decoder(stages: Sequence[DecoderStage], last: Convolution) -> Network:
    """The second network. Its output, read row by row, is the samples before their tanh."""
    net = Network(DECODER_TILE_FRAMES)
    x, share = net.input(stages[0].upsampling.weights.values.shape[1]), 1.0
    for (activation, weights), factor, residual_blocks in stages:
        x = net.upsampling(x, weights, factor, _of_mean(activation, share))
        x, share = blocks.residual_sum(net, x, residual_blocks), 1 / len(residual_blocks)
    # One output would leave all lanes but one idle, so each lane makes a sample of its own.
    taps = last.weights.values[:, :, 0]
    shifted = [np.pad(taps, [(lane, LANES - 1 - lane), (0, 0)]) for lane in range(LANES)]
    weights = Weights(np.stack(shifted, axis=2), np.sum(last.weights.bias))
    activation = _of_mean(last.activation, share)
    net.convolution(x, weights, activation, stride=LANES, first=-(len(taps) // 2), exact=True)
    return net


def _of_mean(activation: Activation, share: float) -> Activation:
    return Activation(
        slope=activation.slope, gain=share, conditioning_at=activation.conditioning_at
    )
