"""Checking, limiting and quantizing samples."""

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


def s16(samples: Samples) -> NDArray[np.int16]:
    """Little-endian 16-bit samples: clipped, never wrapped."""
    quantized: NDArray[np.int16] = np.rint(np.clip(samples, -1, 1) * 32767).astype("<i2")
    return quantized
