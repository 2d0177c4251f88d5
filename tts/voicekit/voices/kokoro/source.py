"""The harmonic source: a buzz at the predicted pitch, whose spectra steer the generator."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicekit.runtime.runner import Tensor

SAMPLE_RATE = 24000
FRAME_SAMPLES = 600
PITCH_SAMPLES = FRAME_SAMPLES // 2
FFT_SAMPLES, HOP = 20, 5
BINS = FFT_SAMPLES // 2 + 1
FEATURES = 514  # the channels of a frame before its spectra: 512 of text, pitch and energy
VOICED_HZ = 10
AMPLITUDE = 0.1

_WINDOW = np.hanning(FFT_SAMPLES + 1)[:-1].astype(np.float32)


class Source(NamedTuple):
    """The learned mix of harmonics."""

    weights: list[float]
    bias: float

    def samples(self, pitch_hz: Tensor) -> Tensor:
        """The phase is a running sum, so the same start of `pitch_hz` gives the same samples."""
        turns = np.cumsum(pitch_hz.astype(np.float64)) * (PITCH_SAMPLES / SAMPLE_RATE)
        centres = (np.arange(len(turns)) + 0.5) * PITCH_SAMPLES - 0.5
        turns = np.interp(np.arange(len(turns) * PITCH_SAMPLES), centres, turns)
        phase = (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)
        buzz = sum(weight * np.sin(n * phase) for n, weight in enumerate(self.weights, 1))
        voiced = np.repeat(pitch_hz > VOICED_HZ, PITCH_SAMPLES)
        samples: Tensor = np.tanh(AMPLITUDE * buzz * voiced + self.bias)
        return samples

    def spectra(self, pitch_hz: Tensor) -> Tensor:
        """For each frame, the magnitudes and phases of each of its hops."""
        padded = np.pad(self.samples(pitch_hz), FFT_SAMPLES // 2, "reflect")
        found = np.fft.rfft(sliding_window_view(padded, FFT_SAMPLES)[HOP::HOP] * _WINDOW)
        both = np.concatenate([np.abs(found), np.angle(found)], axis=1)
        return both.reshape(len(pitch_hz) // 2, -1)
