"""Checking, limiting and quantizing samples."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voicekit.audio.clip import Samples
from voicekit.errors import InputError, brief

KNEE = 0.9


def mono(x: ArrayLike) -> Samples:
    """A caller's samples as a float32 vector."""
    try:
        samples = np.asarray(x, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"samples must be a sequence of numbers: {brief(error)}") from error
    if samples.ndim != 1:
        raise InputError(f"samples must be mono, with one dimension, not of shape {samples.shape}")
    if not np.isfinite(samples).all():
        raise InputError("samples must be finite, but some are NaN or infinite")
    return samples


def limited(samples: Samples) -> Samples:
    """Bend what exceeds the knee towards 1. It keeps no state, so windows match the whole."""
    size = np.abs(samples)
    if size.max(initial=0) <= KNEE:
        return samples
    bent = np.sign(samples) * (KNEE + (1 - KNEE) * np.tanh((size - KNEE) / (1 - KNEE)))
    return np.where(size > KNEE, bent, samples).astype(np.float32)


def level(samples: Samples) -> float:
    """Their RMS, without any constant offset. On a frame it is several times as fast as `std`."""
    mean = float(samples.sum()) / len(samples)
    return math.sqrt(max(0, float(samples @ samples) / len(samples) - mean * mean))


def s16(samples: Samples) -> NDArray[np.int16]:
    """Little-endian 16-bit samples: clipped, never wrapped."""
    quantized: NDArray[np.int16] = np.rint(samples.clip(-1, 1) * 32767).astype("<i2")
    return quantized
