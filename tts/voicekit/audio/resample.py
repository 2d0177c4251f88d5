"""Changing the sample rate."""

import math

import numpy as np
import soxr
from numpy.typing import ArrayLike

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import mono
from voicekit.errors import InputError
from voicekit.process import host

HOLDS_SAMPLES = 360  # at the new rate: the most that soxr was seen to hold back at LQ


def resample_linear(x: ArrayLike, sr_in: float, sr_out: float) -> Samples:
    """Mono samples at another rate, by linear interpolation: round(n * sr_out / sr_in) of them.

    There is no low-pass filter, so what lies above half the new rate aliases.
    """
    if not (0 < sr_in < math.inf and 0 < sr_out < math.inf):
        raise InputError(f"sample rates must be positive, not {sr_in} and {sr_out}")
    samples = mono(x)
    if not len(samples):
        return samples
    positions = np.arange(round(len(samples) * sr_out / sr_in)) * (sr_in / sr_out)
    return np.asarray(np.interp(positions, np.arange(len(samples)), samples), np.float32)


class Resampler:
    """A filtered resampler for a stream. Blocks give the same samples as the whole would."""

    def __init__(self, sr_in: int, sr_out: int, quality: str = "LQ") -> None:
        # LQ has 16 bits of precision and holds back half as much as HQ, or less.
        self._stream = soxr.ResampleStream(sr_in, sr_out, 1, quality=quality)
        self.holds_s = 0.0 if sr_in == sr_out else HOLDS_SAMPLES / sr_out

    def push(self, samples: Samples) -> Samples:
        """What is ready."""
        with host.native_call():
            return np.asarray(self._stream.resample_chunk(samples))

    def drain(self) -> Samples:
        """What was held back. The stream can go on afterwards."""
        with host.native_call():
            rest = np.asarray(self._stream.resample_chunk(np.zeros(0, np.float32), last=True))
        self._stream.clear()
        return rest
