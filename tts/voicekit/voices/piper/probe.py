"""One utterance on which ways of running a voice are compared."""

import numpy as np
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.voices.phonemizer import Phonemizer
from voicekit.voices.piper.engine import CutEngine, WholeEngine
from voicekit.voices.piper.ids import of_sentences
from voicekit.voices.voice import Style

# Digits, because every language's phonemizer reads them as its own words.
TEXT = "14 25 36, 47 58 69, 70 81 92."
WINDOW_FRAMES = 80


def ids(config: PiperConfig) -> list[int]:
    """The probe in this voice's language."""
    return next(of_sentences(Phonemizer(config), TEXT.split())).ids


def sound(engine: CutEngine | WholeEngine, phoneme_ids: list[int]) -> Samples:
    """With no noise, and in windows, so that too small a margin would show."""
    encoded = engine.encode(phoneme_ids, Style(variation=0))
    frames = encoded.edges[-1]
    starts = range(0, frames, WINDOW_FRAMES)
    return np.concatenate([encoded.render(at, min(at + WINDOW_FRAMES, frames)) for at in starts])


def snr_db(reference: Samples, other: Samples) -> float:
    """How alike two signals are, apart from gain. 0 if their lengths differ."""
    if len(reference) != len(other):
        return 0.0
    a, b = reference.astype(np.float64), other.astype(np.float64)
    error = a - b * (a @ b) / (b @ b + 1e-20)
    return float(10 * np.log10((a @ a + 1e-20) / (error @ error + 1e-20)))
