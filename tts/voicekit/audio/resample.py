"""Changing the sample rate."""

import math

import numpy as np
from numpy.typing import ArrayLike

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import mono
from voicekit.errors import InputError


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
