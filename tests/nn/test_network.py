"""Odd weights and shapes are refused before the kernel can see them."""

import numpy as np
import pytest

from layers import stored
from voicekit.nn.activations import Activation
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.nn.network import LayerError, Network, Weights

GOOD = np.ones((3, 8, 8), np.float32)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (Weights(GOOD[0]), {}, r"\[taps, channels, outputs\], not \(8, 8\)"),
        (Weights(GOOD[:0]), {}, r"not \(0, 8, 8\)"),
        (Weights(GOOD[:, :5]), {}, "take 5 channels, not 8"),
        (Weights(GOOD * np.nan), {}, "weights are NaN or infinite"),
        (Weights(GOOD, np.inf), {}, "bias is NaN or infinite"),
        (Weights(GOOD, np.ones(7)), {}, "bias must have 8 values"),
        (Weights(GOOD, dilation=0), {}, "dilation must be"),
        (Weights(GOOD), {"stride": 3}, "no multiple of the stride 3"),
        (Weights(GOOD), {"stride": 0}, "no multiple of the stride 0"),
        (Weights(GOOD), {"activation": Activation("relu")}, "no activation is called relu"),
        (Weights(GOOD), {"activation": Activation("polar")}, "halves of 16n channels"),
        (Weights(GOOD), {"activation": Activation(gain=np.ones(3))}, "gain must have 8"),
        (
            Weights(GOOD),
            {"activation": Activation(conditioning_at=-1)},
            "place among the conditioning's",
        ),
        (Weights(GOOD), {"plus": 3}, "at most 2 residuals"),
        (Weights(GOOD), {"plus": 1, "stride": 2}, "the output's channels and rate"),
        (Weights(GOOD[:, :, :4]), {"plus": 1}, "the output's channels and rate"),
    ],
)
def test_an_odd_convolution(weights, options, message):
    net = Network(4)
    x = net.input(8, rate=2)
    with pytest.raises(LayerError, match=message):
        net.convolution(x, weights, **options | {"plus": [x] * options.get("plus", 0)})


def test_an_upsampling_that_would_leave_holes():
    net = Network(4)
    with pytest.raises(LayerError, match="3 taps cannot upsample by 4"):
        net.upsampling(net.input(8), Weights(GOOD), 4)


def test_weights_that_do_not_fit_their_layers(tmp_path):
    weights = stored(tmp_path).with_suffix(".float32")
    weights.write_bytes(weights.read_bytes()[:-64])
    with pytest.raises(LayerError, match=r"layers take \d+ bytes, but it has"):
        storage.load(weights, instruction_sets.float32(), 1)
