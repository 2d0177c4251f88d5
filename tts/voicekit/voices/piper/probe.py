"""The utterances that a voice is prepared with."""

import random

import numpy as np
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.voices.phonemes.ids import of_sentences
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.splicing.engine import Engine
from voicekit.voices.voice import Style

# Digits, because every language's phonemizer reads them as its own words.
PROOF = "14 25 36, 47 58 69, 70 81 92."
# int8 is balanced on this. Other languages make what they can of the words.
TYPICAL = "Which of those 35 bright yellow boats should we choose, judge?"
WINDOW_FRAMES = 80


def ids(config: PiperConfig, text: str) -> list[int]:
    """The ids of one of the probe texts, in this voice's language."""
    phonemizer = Phonemizer(config)
    return next(of_sentences(phonemizer, _readable(phonemizer, config, text))).ids


def _readable(phonemizer: Phonemizer, config: PiperConfig, text: str) -> list[str]:
    """The text's words; or, for a voice that reads too few of them, words of its own letters."""
    words = text.split()
    sounds = sum(
        len(each.symbols) - each.symbols.count(" ") for each in phonemizer.sentences(words)
    )
    if config.phoneme_type == "espeak" or sounds > len(text) / 3:
        return words
    letters = [symbol for symbol in config.phoneme_id_map if symbol.isalpha()]
    pick = random.Random(text).choices
    own = ["".join(pick(letters, k=len(word))) for word in words]
    return own if config.phoneme_type == "text" else PROOF.split()


def sound(engine: Engine, phoneme_ids: list[int], sid: int) -> Samples:
    """Render ids with no noise, and in windows, as speech is made."""
    encoded = engine.encode(phoneme_ids, Style(sid, variation=0))
    frames = encoded.edges[-1]
    starts = range(0, frames, WINDOW_FRAMES)
    return np.concatenate([encoded.render(at, min(at + WINDOW_FRAMES, frames)) for at in starts])
