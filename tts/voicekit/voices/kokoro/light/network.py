"""The light decoder's network: from the body's output and the pitch, to filters for `synthesis`.

    body's output ─┬─ gated blocks ─ doubling ─ gated blocks ─ head ─ a row of filters
    pitch ─────────┘     80 Hz                     160 Hz

Kokoro has already predicted the pitch, so all that is left to make is a filter, and that changes
slowly. MODEL_CARD.md says how the weights were made.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from voicekit.errors import VoicekitError, brief
from voicekit.model_files import cache
from voicekit.nn.activations import Activation
from voicekit.nn.layout import Signal
from voicekit.nn.network import Network, Weights
from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import TEXT_CHANNELS
from voicekit.voices.kokoro.light.synthesis import PITCH_FEATURES

WEIGHTS = Path(__file__).with_name("weights.npz")
BLOCKS, FINE_BLOCKS = 7, 3  # at 80 and at 160 steps a second
TILE_FRAMES = 48
INPUT_SLOPE = 0.1  # as in the generator's first layer
DECODER_STYLE = 128  # the half of a style that Kokoro's decoder reads
USUAL_ROW, SHORT_ROW = 27, 7  # of a voice's styles: about those that its statistics are taken with


def voice_input(styles: Tensor, short: bool) -> Tensor:
    """What the network is told of a voice, in ordinary speech or in a short reply."""
    style = styles.take(SHORT_ROW if short else USUAL_ROW, axis=0, mode="clip")
    return np.append(style[:DECODER_STYLE], np.float32(short))


def digest(file: Path) -> str:
    """The SHA-256 of a file of weights. It must be the one beside it, since most damage parses."""
    cure = "install voicekit again, or choose another precision"
    try:
        found, wanted = cache.sha256(file), file.with_suffix(".sha256").read_bytes()
    except OSError as error:
        message = f"cannot read the light decoder's weights ({brief(error)}): {cure}"
        raise VoicekitError(message) from error
    if found.encode() != wanted.strip():
        raise VoicekitError(f"the light decoder's weights in {file} are damaged: {cure}")
    return found


def read_weights(file: Path) -> dict[str, Tensor]:
    """All of a file's arrays, in float32."""
    with np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


def write_weights(file: Path, weights: Mapping[str, Tensor]) -> None:
    """Write the arrays, and their checksum beside them."""
    np.savez_compressed(file, allow_pickle=False, **weights)
    file.with_suffix(".sha256").write_text(cache.sha256(file) + "\n")


def conditioning(weights: Mapping[str, Tensor], voice: Tensor) -> Tensor:
    """[2, channels]: a voice's scales and shifts, in the order of the layers that take them."""
    embedded = (voice - weights["voice.mean"]) @ weights["voice.weight"]
    found: Tensor = embedded @ weights["conditioning.weight"] + weights["conditioning.bias"]
    return found


def network(weights: Mapping[str, Tensor]) -> Network:
    """Its inputs are the body's output and the pitch's features."""
    net = Network(TILE_FRAMES)

    def layer(name: str) -> Weights:
        return Weights(weights[f"{name}.weight"], weights.get(f"{name}.bias", 0.0))

    def conditioned(activation: str = "leaky") -> Activation:
        """With the next of the voice's scales and shifts. The default has no bend."""
        return Activation(activation, conditioning_at=net.layout.conditioning_size)

    def blocks(x: Signal, stage: str, count: int) -> Signal:
        for index in range(count):
            wide = net.convolution(x, layer(f"{stage}.{index}.up"), conditioned())
            x = net.convolution(wide, layer(f"{stage}.{index}.down"), conditioned("gate"), plus=[x])
        return x

    hidden, pitch = net.input(TEXT_CHANNELS, 2), net.input(PITCH_FEATURES, 2)
    x = net.convolution(hidden, layer("hidden"), Activation(slope=INPUT_SLOPE))
    x = blocks(net.convolution(pitch, layer("pitch"), plus=[x]), "blocks", BLOCKS)
    x = blocks(net.upsampling(x, layer("doubling"), 2), "fine_blocks", FINE_BLOCKS)
    net.convolution(x, layer("head"), conditioned(), exact=True)
    return net
