"""Each form of a layer against its definition."""

import numpy as np
import pytest

from support import snr_db
from voicekit.runtime.layers import Layers
from voicekit.runtime.onnx_runtime import Session
from voicekit.runtime.winograd import transforms
from voicekit.voices.kokoro.decoder import TILES


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


def convolved(x, weights, dilation):
    length = len(x) - (len(weights) - 1) * dilation
    return sum(x[at * dilation :][:length].astype(float) @ tap for at, tap in enumerate(weights))


def runner(net, output):
    session = Session(net.model({"x": (np.float32, [None, None])}, [output]).SerializeToString(), 1)
    return lambda x: session({"x": x})[0]


@pytest.mark.parametrize("dilation", [1, 3, 5])
@pytest.mark.parametrize(("shape", "tile"), TILES.items())
def test_a_tiled_convolution_is_the_plain_one_at_any_length(shape, tile, dilation):
    weights, net = random(taps := shape[1], 16, 24), Layers(int8=False)
    run = runner(net, net.tiled_convolution("x", weights, dilation, transforms(taps, *tile)))
    for outputs in (1, 2, 29, 30, 31, 200):
        x = random(outputs + (taps - 1) * dilation, 16)
        assert snr_db(convolved(x, weights, dilation).ravel(), run(x).ravel()) > 65


def test_in_int8_a_window_is_the_same_as_the_whole_whatever_is_beside_it():
    weights, x, net = random(3, 64, 32), random(50, 64), Layers(int8=True)
    x[:10] *= 1000
    x[40:] = 0
    run = runner(net, net.convolution("x", weights))
    assert np.array_equal(run(x)[20:], run(x[20:]))
    assert snr_db(convolved(x[20:], weights, 1).ravel(), run(x[20:]).ravel()) > 33
