"""One steady loudness for all voices."""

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
