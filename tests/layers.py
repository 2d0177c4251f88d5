"""A small network with every kind of layer, and the same in plain numpy."""

import numpy as np

from voicekit.nn import blocks
from voicekit.nn.activations import Activation
from voicekit.nn.blocks import Convolution, Gated
from voicekit.nn.cpu import storage
from voicekit.nn.network import LINEAR, Network, Weights
from voicekit.nn.stream import Stream

FRAMES = 40
CONDITIONING = np.float32(np.random.default_rng(1).normal([[1], [0]], 0.2, (2, 150)))


def model(net):
    """Its channels need every width of tile, and some must be padded."""
    random = np.random.default_rng(0)

    def weights(taps, channels, outputs, dilation=1):
        values = random.normal(0, (taps * channels) ** -0.5, (taps, channels, outputs))
        return Weights(np.float32(values), np.float32(random.normal(0, 0.1, outputs)), dilation)

    def snake(taps, dilation):
        activation = Activation("snake", gain=np.linspace(0.5, 3, 48), conditioning_at=102)
        return Convolution(activation, weights(taps, 48, 48, dilation))

    wide, narrow, fast = net.input(35), net.input(3), net.input(7, rate=12)
    x = net.convolution(
        [wide, narrow], weights(3, 38, 112), Activation(slope=0.2, conditioning_at=0)
    )
    x = net.convolution(x, weights(1, 112, 32))
    first = Gated(weights(5, 32, 64), 38, weights(1, 32, 32), weights(1, 32, 40))
    x = blocks.gated(net, x, [first, Gated(weights(3, 32, 64, 2), None, None, weights(1, 32, 40))])
    x = net.upsampling([x, narrow], weights(5, 43, 33), 2, Activation(slope=0.1, gain=0.5))
    x = net.upsampling(x, weights(6, 33, 48), 3)
    x = net.convolution(fast, weights(4, 7, 48), plus=[x], stride=2, first=-1)
    x = blocks.residual_sum(net, x, [[[snake(3, 1), snake(3, 3)]], [[snake(7, 2)], [snake(1, 1)]]])
    x = net.convolution(x, weights(3, 48, 32).scaled(0.2), exact=True)
    return net.convolution(x, weights(4, 32, 5), Activation("polar"), first=-2)


def inputs(frames=FRAMES, seed=0):
    random = np.random.default_rng(seed)
    shapes = (frames, 35), (frames, 3), (12 * frames, 7)
    return [random.standard_normal(shape, np.float32) for shape in shapes]


def sources(arrays):
    rates = [len(array) // len(arrays[0]) for array in arrays]
    return [lambda a, b, x=x, n=n: x[a * n : b * n] for x, n in zip(arrays, rates, strict=True)]


def stored(folder, tile_frames=6):
    model(net := Network(tile_frames))
    storage.store(net, folder / "small", inputs(seed=9), CONDITIONING)
    return folder / "small"


def opened(program, frames=FRAMES):
    stream = Stream(program, CONDITIONING)
    stream.cut([0, 0, 0], frames)
    return stream


def whole(program, arrays):
    return opened(program, len(arrays[0])).read(0, len(arrays[0]), sources(arrays))


class Numpy:
    """`Network`'s methods on whole arrays, by the textbook. It shares no code with the product."""

    def __init__(self, arrays):
        self.arrays = iter(arrays)

    def input(self, channels, rate=1):
        return next(self.arrays).astype(float)

    def activated(self, x, activation):
        x = np.hstack(x) if isinstance(x, list) else x
        if (at := activation.conditioning_at) is not None:
            x = x * CONDITIONING[0, at : at + x.shape[1]] + CONDITIONING[1, at : at + x.shape[1]]
        x = x * activation.gain
        a, b = x[:, : x.shape[1] // 2], x[:, x.shape[1] // 2 :]
        match activation.name:
            case "leaky":
                return np.maximum(x, activation.slope * x)
            case "snake":
                return x + 2 * np.sin(x / 2) ** 2
            case "gate":
                return np.tanh(a) / (1 + np.exp(-b))
        spectrum = np.exp(a + 1j * np.sin(b))
        return np.hstack([spectrum.real, spectrum.imag])

    def convolution(self, x, weights, activation=LINEAR, plus=(), stride=1, first=None, exact=0):
        x, (values, bias, dilation) = self.activated(x, activation), weights
        first = -(len(values) // 2) * dilation if first is None else first
        padded, places = np.pad(x, [(50, 50), (0, 0)]), np.arange(0, len(x), stride) + 50 + first
        taps = (padded[places + at * dilation] @ tap for at, tap in enumerate(values))
        return sum(taps) + bias + sum(plus)

    def upsampling(self, x, weights, factor, activation=LINEAR):
        x, size = self.activated(x, activation), len(weights.values)
        y = np.zeros((len(x) * factor + size, weights.values.shape[2]))
        for at, tap in enumerate(weights.values):
            y[at::factor][: len(x)] += x @ tap
        return y[(size - factor + 1) // 2 :][: len(x) * factor] + weights.bias


def closeness_db(program, frames=FRAMES):
    """Of the program's output to numpy's."""
    right, found = model(Numpy(inputs(frames))), whole(program, inputs(frames))
    return 10 * np.log10((right**2).sum() / ((right - found) ** 2).sum())
