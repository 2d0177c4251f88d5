"""Kokoro's decoder, as two networks that run in windows.

    text, pitch, energy ─ body: five wide blocks ─┐                            40 and 80 Hz
        ┌─────────────────────────────────────────┘
        └ upsampling ─ + ─ three Snake blocks ─ upsampling ─ + ─ three Snake blocks ─ inverse STFT
                       │         800 Hz                      │        4800 Hz
    source's spectra ─ a Snake block ──────────────────────── a Snake block

The published decoder normalizes each channel over the whole utterance, which rules out windows.
Here each normalization is a scale and a shift in the conditioning, so voices share the weights.
"""

from collections.abc import Sequence

import numpy as np

from voicekit.nn import blocks
from voicekit.nn.activations import Activation
from voicekit.nn.blocks import Block, Convolution
from voicekit.nn.layout import Signal
from voicekit.nn.network import LANES, Network, Weights
from voicekit.onnx_graphs.graph import Graph
from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import BINS, FRAME_SAMPLES, HOP, TEXT_CHANNELS

ROOT = "/decoder/decoder/"
# The body has few steps and many weights, so it takes a long window in one pass.
BODY_TILE_FRAMES = 64
GENERATOR_TILE_FRAMES = 8


def norms(graph: Graph) -> dict[str, int]:
    """Each normalization's name, and its place in the conditioning: the body's come first."""
    found, at = {}, 0
    for node in sorted(graph.nodes, key=lambda node: "/generator/" in node.name):
        if node.name.startswith(ROOT) and node.name.endswith("/fc/Gemm"):
            found[node.name.removeprefix(ROOT).removesuffix("/fc/Gemm")] = at
            at += graph.constants[node.input[2]].dims[0] // 2
    return found


def body(graph: Graph) -> Network:
    """The first network. Its inputs are the text's features, and the pitch and energy."""
    net, published = Network(BODY_TILE_FRAMES), _Published(graph, "")
    text, curves = net.input(TEXT_CHANNELS), net.input(2)
    again = [net.convolution(text, published.weights("asr_res/asr_res.0")), curves]
    x = _wide_block(net, published, [text, curves], "encode")
    for index in range(4):
        x = _wide_block(net, published, [x, *again], f"decode.{index}", doubles=index == 3)
    return net


def generator(graph: Graph) -> Network:
    """The second network, which makes HOP samples in each row of its output.

    Its inputs are the body's output and the source's spectra.
    """
    net, published = Network(GENERATOR_TILE_FRAMES), _Published(graph, "generator/")
    x, spectra = net.input(TEXT_CHANNELS, 2), net.input(2 * BINS, FRAME_SAMPLES // HOP)
    # The published signals at 4800 Hz have one more step at their start, which ours leave out.
    for stage, (factor, share, stride, first) in enumerate([(10, 1, 6, -4), (6, 1 / 3, 1, 0)]):
        leaky = Activation(slope=0.1, gain=share)
        x = net.upsampling(x, published.weights(f"ups.{stage}", "ConvTranspose"), factor, leaky)
        weights = published.weights(f"noise_convs.{stage}")
        source = net.convolution(spectra, weights, stride=stride, first=first)
        x = blocks.residual(net, source, published.snake_block(f"noise_res.{stage}"), plus=[x])
        snakes = [published.snake_block(f"resblocks.{3 * stage + n}") for n in range(3)]
        x = blocks.residual_sum(net, x, snakes)
    values, bias, _ = published.weights("conv_post")
    weights = Weights(_in_halves(values), _in_halves(np.asarray(bias)))
    x = net.convolution(x, weights, Activation(slope=0.01, gain=1 / 3), exact=True)
    # Overlap and add: four spectra meet in each hop of samples.
    basis = _in_halves(published.weights("istft/stft", "ConvTranspose").values[:, :, 0])
    hops = 4 * basis.reshape(4, HOP, -1)[::-1].transpose(0, 2, 1)
    net.convolution(x, Weights(hops), Activation("polar"), first=-2, exact=True)
    return net


def _wide_block(
    net: Network, published: "_Published", x: Sequence[Signal], name: str, doubles: bool = False
) -> Signal:
    """(two convolutions + a shortcut) / √2. One that `doubles` makes two steps of each."""
    first, second = (published.leaky(f"{name}/norm{n}") for n in (1, 2))
    conv1, conv2, conv1x1 = (published.weights(f"{name}/conv{n}") for n in ("1", "2", "1x1"))
    conv2, conv1x1 = conv2.scaled(0.5**0.5), conv1x1.scaled(0.5**0.5)
    if doubles:
        shortcut = net.upsampling(x, Weights(np.repeat(conv1x1.values, 2, axis=0)), 2)
        pool = published.weights(f"{name}/pool", "ConvTranspose")
        y = net.upsampling(x, _after_pool(conv1, pool), 2, first)
    else:
        shortcut, y = net.convolution(x, conv1x1), net.convolution(x, conv1, first)
    return net.convolution(y, conv2, second, plus=[shortcut])


def _after_pool(conv: Weights, pool: Weights) -> Weights:
    """One upsampling that does the work of `pool`, which keeps channels apart, and then `conv`."""
    values = np.zeros((len(pool.values) + len(conv.values) - 1, *conv.values.shape[1:]), np.float32)
    for tap, factors in enumerate(pool.values):
        values[tap : tap + len(conv.values)] += factors * conv.values[::-1]
    return Weights(values, conv.bias + pool.bias @ conv.values.sum(axis=0))


def _in_halves(array: Tensor) -> Tensor:
    """The last axis has two sets of BINS channels, and each is padded to LANES."""
    halves = np.zeros((*array.shape[:-1], 2, LANES), np.float32)
    halves[..., :BINS] = array.reshape(*array.shape[:-1], 2, BINS)
    return halves.reshape(*array.shape[:-1], -1)


class _Published:
    """The weights under one name of the published graph."""

    def __init__(self, graph: Graph, prefix: str) -> None:
        self._graph, self._prefix = graph, prefix
        own = {name: at for name, at in norms(graph).items() if name.startswith(prefix)}
        self._norms = {
            name.removeprefix(prefix): at - min(own.values()) for name, at in own.items()
        }

    def weights(self, name: str, kind: str = "Conv") -> Weights:
        node = self._graph.maker[f"{ROOT}{self._prefix}{name}/{kind}_output_0"]
        return Weights(*self._graph.convolution(node))

    def leaky(self, norm: str) -> Activation:
        return Activation(slope=0.2, conditioning_at=self._norms[norm])

    def snake_block(self, name: str) -> Block:
        return [[self._snake(name, f"{half}.{n}") for half in (1, 2)] for n in range(3)]

    def _snake(self, block: str, layer: str) -> Convolution:
        gain = 2 * self._graph.value(f"decoder.decoder.generator.{block}.alpha{layer}").ravel()
        activation = Activation(
            "snake", gain=gain, conditioning_at=self._norms[f"{block}/adain{layer}"]
        )
        weights = self.weights(f"{block}/convs{layer}")
        return Convolution(activation, weights._replace(values=weights.values / gain[:, None]))
