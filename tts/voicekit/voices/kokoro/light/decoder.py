"""The light decoder, ready to run. Its network is stored once, in the kernel's own layout."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from voicekit.nn.backend import Backend
from voicekit.nn.cpu import storage
from voicekit.nn.stream import Source, Stream
from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import FRAME_SAMPLES
from voicekit.voices.kokoro.light import network, synthesis

NETWORK, NOISE = "light", "noise.npy"


class LightDecoder:
    """A `Vocoder`, from a folder that `store` has filled."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self.program = backend.load(folder / NETWORK)
        self._noise = np.load(folder / NOISE)

    def read(self, stream: Stream, start: int, end: int, body: Source, pitch_hz: Tensor) -> Tensor:
        """A frame's samples also take filters from the frame before it and the one after."""
        first, last = max(0, start - 1), min(stream.frames, end + 1)
        sources = [body, lambda a, b: synthesis.pitch_features(pitch_hz[2 * a : 2 * b])]
        samples = synthesis.samples(stream.read(first, last, sources), first, pitch_hz, self._noise)
        return samples[(start - first) * FRAME_SAMPLES : (end - first) * FRAME_SAMPLES]


def store(weights: Mapping[str, Tensor], probed: Path, into: Path) -> None:
    """Write the weights for the kernel. int8 is balanced on the body's output in `probed`."""
    conditioning = network.conditioning(weights, weights["voice.mean"])
    with np.load(probed) as arrays:
        inputs = arrays["hidden"], synthesis.pitch_features(arrays["pitch_hz"])
    storage.store(network.network(weights), into / NETWORK, inputs, conditioning)
    np.save(into / NOISE, weights["noise"])
