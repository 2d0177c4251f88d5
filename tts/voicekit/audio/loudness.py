"""Measures of sound, for preparing a voice."""

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import KNEE

SPEECH_RMS = 0.11  # about -19 dBFS


def gain(samples: Samples, headroom: float) -> float:
    """A stream cannot scale each sentence to its own peak, so each voice gets one gain.

    `headroom` is the peaks of a long text, against those of these samples.
    """
    peak = float(np.abs(samples).max())
    if peak < 1e-3:
        return 1.0
    power = np.square(samples[: len(samples) // 256 * 256]).reshape(-1, 256).mean(axis=1)
    speech_rms = float(np.sqrt(power[power > power.max() / 1000].mean()))
    return min(SPEECH_RMS / speech_rms, KNEE / (peak * headroom))


def snr_db(reference: Samples, other: Samples) -> float:
    """How alike two signals are, apart from gain. 0 if their lengths differ."""
    if len(reference) != len(other):
        return 0.0
    a, b = reference.astype(np.float64), other.astype(np.float64)
    error = a - b * (a @ b) / (b @ b + 1e-20)
    return float(10 * np.log10((a @ a + 1e-20) / (error @ error + 1e-20)))
