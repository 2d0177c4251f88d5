"""Kokoro's decoder, written again from the published weights as windowed stages.

The published decoder normalizes each channel over the whole utterance, which rules out windows.
Here each normalization is a scale and a shift that are given as the input "speaker". So the stages
are plain convolutions, and all voices share them.

A stage has one or two branches, of about equal work, which can run at the same time:

    input     one branch                        the other
    40 Hz     the body, and upsampling          the first source block
    800 Hz    three residual blocks             the second source block
    800 Hz    upsampling
    4800 Hz   the residual block of 11 taps     those of 3 and 7
    4800 Hz   an inverse STFT, to 24 kHz

The next stage gets their outputs side by side. These are zero within the stage's margin, so
latents must be padded.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import onnx

from voicekit.runtime.graph import Graph, attribute
from voicekit.runtime.layers import Layers
from voicekit.runtime.runner import Tensor
from voicekit.runtime.winograd import transforms
from voicekit.voices.kokoro.source import BINS, FEATURES, HOP

ROOT = "/decoder/decoder/"
WIDE, NARROW = 256, 128  # the generator's channels, at 800 and 4800 Hz
# By channels and taps: the radii and pairs of a tiled convolution. A wide layer gets few steps in a
# window, and waits for its weights, so it has short tiles.
TILES = {
    (WIDE, 3): (1, 0),
    (WIDE, 7): (2, 0),
    (WIDE, 11): (3, 0),
    (NARROW, 3): (1, 0),
    (NARROW, 7): (2, 1),
    (NARROW, 11): (3, 2),
}


class Branch(NamedTuple):
    """A graph that makes `ratio` steps of each, and needs `margin` more to either side."""

    model: onnx.ModelProto
    ratio: int
    margin: int


class _Signal(NamedTuple):
    name: str
    lost: int = 0  # steps at each end, to convolutions
    bias: Tensor | float = 0.0  # not added yet, since a later shift can add it for nothing


def norms(graph: Graph) -> dict[str, slice]:
    """Each normalization's name, and its place in the speaker's scales and shifts."""
    found, at = {}, 0
    for node in graph.nodes:
        if node.name.startswith(ROOT) and node.name.endswith("/fc/Gemm"):
            channels = graph.constants[node.input[2]].dims[0] // 2
            found[node.name.removeprefix(ROOT).removesuffix("/fc/Gemm")] = slice(at, at + channels)
            at += channels
    return found


def stages(graph: Graph, int8: bool) -> Iterator[list[Branch]]:
    """One by one, since they are large. With `int8`, the body's weights are rounded."""
    yield [_Net(graph, int8).body(), _Net(graph).first_source()]
    yield [_Net(graph).blocks(0, 1, 2), _Net(graph).second_source()]
    yield [_Net(graph).middle()]
    yield [_Net(graph).blocks(5), _Net(graph).blocks(3, 4)]
    yield [_Net(graph).samples()]


class _Net(Layers):
    def __init__(self, graph: Graph, int8: bool = False) -> None:
        super().__init__(int8)
        self._graph = graph
        self._norms = norms(graph)

    def body(self) -> Branch:
        x = self.channels(0, FEATURES)
        text = self.conv(self.channels(0, FEATURES - 2), "asr_res/asr_res.0")
        extra = self(
            "Concat", self.settled(text), self.channels(FEATURES - 2, FEATURES).name, axis=1
        )
        x = self.wide_block(x, "encode")
        for index in range(4):
            both = self("Concat", self.settled(x), self.cropped(extra, x.lost), axis=1)
            x = self.wide_block(_Signal(both, x.lost), f"decode.{index}", doubles=index == 3)
        self.int8 = False
        return self.branch(20, self.upsampled(x, 0))

    def first_source(self) -> Branch:
        """It hands the source's spectra on to the second."""
        # The published kernel has 12 taps and a stride of 6, which is 3 taps over rows of 6.
        weights, bias = self.weights("generator/noise_convs.0/Conv")
        weights = np.pad(weights, [(2, 4), (0, 0), (0, 0)]).reshape(3, -1, WIDE)
        spectra = self.rows(self.channels(FEATURES, None).name, 6 * 2 * BINS)
        x = _Signal(self.convolution(spectra, weights), 1, bias)
        return self.branch(20, self.snake_block(x, "generator/noise_res.0"), _Signal(spectra))

    def second_source(self) -> Branch:
        spectra = _Signal(self.rows(self.channels(2 * WIDE, None).name, 2 * BINS))
        x = self.snake_block(self.conv(spectra, "generator/noise_convs.1"), "generator/noise_res.1")
        return self.branch(1, _Signal(self.rows(self.settled(x), 6 * NARROW), x.lost // 6))

    def blocks(self, *indexes: int) -> Branch:
        x = self.pair(WIDE) if 0 in indexes else _Signal("x")
        found = (self.snake_block(x, f"generator/resblocks.{index}") for index in indexes)
        return self.branch(1, self.sum(*found))

    def middle(self) -> Branch:
        x = self.upsampled(self.scaled(self.channels(0, WIDE), 1 / 3), 1)
        source = _Signal(self.rows(self.channels(WIDE, None).name, NARROW))
        return self.branch(6, self.sum(x, source))

    def samples(self) -> Branch:
        x = self.leaky(self.scaled(self.pair(NARROW), 1 / 3), 0.01)
        both = self.settled(x := self.conv(x, "generator/conv_post"))
        size = self("Exp", self.part(both, 0, BINS, axis=1))
        phase = self("Sin", self.part(both, BINS, None, axis=1))
        parts = (self("Mul", size, self(op, phase)) for op in ("Cos", "Sin"))
        # Overlap and add: four spectra meet in each hop of samples.
        basis = self.constant("generator/istft/stft/ConvTranspose", 1).reshape(-1, 4, HOP)
        weights = np.pad(4 * basis.transpose(1, 0, 2)[::-1], [(0, 1), (0, 0), (0, 0)])
        hops = self.convolution(self("Concat", *parts, axis=1), weights)
        return self.branch(HOP, _Signal(self.rows(hops, 1), (x.lost + 2) * HOP))

    def upsampled(self, x: _Signal, index: int) -> _Signal:
        """Each two neighbouring steps make the steps between their centres."""
        weights, bias = self.weights(f"generator/ups.{index}/ConvTranspose")
        (_, outputs, channels), stride = weights.shape, len(weights) // 2
        weights = weights.reshape(2, stride * outputs, channels)[::-1].transpose(0, 2, 1)
        y = self.rows(self.convolution(self.leaky(x, 0.1).name, weights), outputs)
        return _Signal(y, x.lost * stride + stride // 2, bias)

    def wide_block(self, x: _Signal, name: str, doubles: bool = False) -> _Signal:
        y = self.leaky(self.normalized(x, f"{name}/norm1"), 0.2)
        shortcut = self.conv(x, f"{name}/conv1x1")
        if doubles:
            kernel, bias = (self.constant(f"{name}/pool/ConvTranspose", at) for at in (1, 2))
            first, own, last = kernel[:, 0].T
            now, after = self.part(y.name, 1, -1), self.part(y.name, 2, None)
            odd = self("Add", self("Mul", now, last), self("Mul", after, first))
            both = self("Concat", self("Mul", now, own), odd, axis=1)
            y = _Signal(self.rows(both, len(bias)), 2 * y.lost + 2, bias)
            twice = self("Concat", shortcut.name, shortcut.name, axis=1)
            shortcut = _Signal(
                self.rows(twice, self.constant(f"{name}/conv1x1/Conv", 1).shape[0]),
                2 * shortcut.lost,
            )
        y = self.conv(y, f"{name}/conv1")
        y = self.conv(self.leaky(self.normalized(y, f"{name}/norm2"), 0.2), f"{name}/conv2")
        return self.scaled(self.sum(y, shortcut), 0.5**0.5)

    def snake_block(self, x: _Signal, name: str) -> _Signal:
        for layer in range(3):
            x = self.sum(x, self.snake(self.snake(x, name, f"1.{layer}"), name, f"2.{layer}"))
        return x

    def snake(self, x: _Signal, block: str, layer: str) -> _Signal:
        """Normalize, activate and convolve. With v = 2au, u + sin²(au)/a is (v - cos v + 1)/2a."""
        alpha = self._graph.value(f"decoder.decoder.{block.replace('/', '.')}.alpha{layer}").ravel()
        v = self.normalized(x, f"{block}/adain{layer}", 2 * alpha).name
        weights, bias = self.weights(name := f"{block}/convs{layer}/Conv")
        weights = weights / (2 * alpha[:, None])
        (taps, channels, _), [dilation] = weights.shape, attribute(self.node(name), "dilations")
        tiles = transforms(taps, *TILES[channels, taps])
        y = self.tiled_convolution(self("Sub", v, self("Cos", v)), weights, dilation, tiles)
        return _Signal(y, x.lost + taps // 2 * dilation, bias + weights.sum(axis=(0, 1)))

    def normalized(self, x: _Signal, name: str, factor: Tensor | float = 1.0) -> _Signal:
        at = self._norms[name]
        both = self("Mul", self.part("speaker", at.start, at.stop, axis=1), np.float32(factor))
        scale, shift = self.part(both, 0, 1), self.part(both, 1, 2)
        shift = self("Add", shift, self("Mul", scale, np.float32(x.bias)))
        return _Signal(self("Add", self("Mul", x.name, scale), shift), x.lost)

    def conv(self, x: _Signal, name: str) -> _Signal:
        weights, bias = self.weights(f"{name}/Conv")
        return _Signal(self.convolution(self.settled(x), weights), x.lost + len(weights) // 2, bias)

    def sum(self, *terms: _Signal) -> _Signal:
        lost = max(term.lost for term in terms)
        total, *others = (self.cropped(term.name, lost - term.lost) for term in terms)
        for other in others:
            total = self("Add", total, other)
        return _Signal(total, lost, sum(term.bias for term in terms))

    def scaled(self, x: _Signal, factor: float) -> _Signal:
        return _Signal(self("Mul", x.name, np.float32(factor)), x.lost, x.bias * factor)

    def leaky(self, x: _Signal, slope: float) -> _Signal:
        return _Signal(self("LeakyRelu", self.settled(x), alpha=slope), x.lost)

    def settled(self, x: _Signal) -> str:
        """With its bias added."""
        return self("Add", x.name, np.float32(x.bias)) if np.any(x.bias) else x.name

    def rows(self, x: str, channels: int) -> str:
        return self("Reshape", x, np.array([-1, channels]))

    def channels(self, start: int, end: int | None) -> _Signal:
        """Some of the input's."""
        return _Signal(self.part("x", start, end, axis=1))

    def pair(self, channels: int) -> _Signal:
        """The sum of what the two branches before have made."""
        return self.sum(self.channels(0, channels), self.channels(channels, 2 * channels))

    def branch(self, ratio: int, *outputs: _Signal) -> Branch:
        padded = [self("Pad", self.settled(y), np.array([y.lost, 0, y.lost, 0])) for y in outputs]
        inputs = dict.fromkeys(("x", "speaker"), (np.float32, [None, None]))
        model = self.model(inputs, [self("Concat", *padded, axis=1)])
        return Branch(model, ratio, -(-max(y.lost for y in outputs) // ratio))

    def node(self, name: str) -> onnx.NodeProto:
        return self._graph.maker[f"{ROOT}{name}_output_0"]

    def constant(self, name: str, index: int) -> Tensor:
        return self._graph.value(self.node(name).input[index])

    def weights(self, name: str) -> tuple[Tensor, Tensor | float]:
        """A convolution's, with the taps first, and its bias."""
        bias = self.constant(name, 2) if self.node(name).input[2:] else 0.0
        return self.constant(name, 1).transpose(2, 1, 0), bias
