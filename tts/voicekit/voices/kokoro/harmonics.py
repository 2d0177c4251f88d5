"""The harmonic source: a buzz at the predicted pitch, whose spectra steer the generator."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicekit.types import Tensor

SAMPLE_RATE = 24000
FRAME_SAMPLES = 600
PITCH_SAMPLES = FRAME_SAMPLES // 2
FFT_SAMPLES, HOP = 20, 5
BINS = FFT_SAMPLES // 2 + 1
TEXT_CHANNELS = 512
FEATURES = TEXT_CHANNELS + 2  # the channels of a frame that the body reads, with pitch and energy
VOICED_HZ = 10
AMPLITUDE = 0.1

_WINDOW = np.hanning(FFT_SAMPLES + 1)[:-1].astype(np.float32)


def source_at(pitch_hz: Tensor, at: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """At these samples: the phase in turns from 0 to 1, the pitch, and whether there is voice.

    There is a pitch for each half frame. The phase is a running sum, so the same start of
    `pitch_hz` gives the same values.
    """
    turns = np.cumsum(pitch_hz.astype(np.float64)) * (PITCH_SAMPLES / SAMPLE_RATE)
    centres = (np.arange(len(turns)) + 0.5) * PITCH_SAMPLES - 0.5
    turns = np.interp(at, centres, turns)
    voiced = (pitch_hz > VOICED_HZ).take(at // PITCH_SAMPLES, mode="clip")
    return turns - np.floor(turns), np.interp(at, centres, pitch_hz), voiced


class Harmonics(NamedTuple):
    """The learned mix of harmonics."""

    weights: list[float]
    bias: float

    def samples(self, pitch_hz: Tensor, start: int, end: int) -> Tensor:
        """Part of the buzz, which is mirrored at its ends."""
        last = len(pitch_hz) * PITCH_SAMPLES - 1
        turns, _, voiced = source_at(pitch_hz, last - np.abs(last - np.abs(np.arange(start, end))))
        phase = (2 * np.pi * turns).astype(np.float32)
        buzz = sum(weight * np.sin(n * phase) for n, weight in enumerate(self.weights, 1))
        samples: Tensor = np.tanh(AMPLITUDE * buzz * voiced + self.bias)
        return samples

    def spectra(self, pitch_hz: Tensor, start_frame: int, end_frame: int) -> Tensor:
        """The magnitudes and phases of each hop in these frames. They reach into the next frame."""
        start, end = start_frame * FRAME_SAMPLES + HOP, end_frame * FRAME_SAMPLES
        samples = self.samples(pitch_hz, start - FFT_SAMPLES // 2, end + FFT_SAMPLES // 2)
        found = np.fft.rfft(sliding_window_view(samples, FFT_SAMPLES)[::HOP] * _WINDOW)
        return np.concatenate([np.abs(found), np.angle(found)], axis=1)
