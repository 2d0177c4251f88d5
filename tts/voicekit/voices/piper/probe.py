"""The utterances on which ways of running a voice are calibrated and compared."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.machine import cores
from voicekit.reading import Reading
from voicekit.runtime.precision import WINDOW_FRAMES, Trial
from voicekit.voices.ids import of_phonemes, of_sentences
from voicekit.voices.phonemizer import Phonemizer
from voicekit.voices.piper.engine import CutEngine, WholeEngine
from voicekit.voices.voice import Style

# Digits, because every language's phonemizer reads them as its own words.
TEXT = "14 25 36, 47 58 69, 70 81 92."
# Between them these have all the sounds of English. Other languages make what they can of them.
CALIBRATION = (
    "Which of those five bright yellow boats should we choose for Thursday's short voyage?",
    "Oh! The judge was pleased, and gave the young thief a good pair of shoes.",
    "103, 58, 917, 26, 4000, 71.",
    "Wow, my mother never usually zips up her huge orange jacket on a calm evening!",
    "It costs 640, 85, 12 or 39.",
)
TRIAL = "She thinks that your 27 fresh apples may come by 6, if the road is open."


def ids(config: PiperConfig) -> list[int]:
    """The probe in this voice's language."""
    phonemizer = Phonemizer(config)
    return next(of_sentences(phonemizer, _readable(phonemizer, config, TEXT))).ids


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
    return own if config.phoneme_type == "text" else TEXT.split()


def encoded(folder: Path, config: PiperConfig, texts: Sequence[str]) -> Iterator[Trial]:
    """With the noise on, and by speakers from the first to the last."""
    encoder, phonemizer = CutEngine(folder, [], config, cores()), Phonemizer(config)
    for index, text in enumerate(texts):
        sid = round((index + 0.5) / len(texts) * (max(1, config.num_speakers) - 1))
        found = of_phonemes(
            phonemizer, phonemizer.utterance([*map(Reading, _readable(phonemizer, config, text))])
        )
        utterance = encoder.encode(found.ids, Style(sid, seed=index))
        assert utterance.latents is not None
        yield Trial(utterance.latents, utterance.speaker, config.sample_rate)


def sound(engine: CutEngine | WholeEngine, phoneme_ids: list[int]) -> Samples:
    """With no noise, and in windows, so that too small a margin would show."""
    encoded = engine.encode(phoneme_ids, Style(variation=0))
    frames = encoded.edges[-1]
    starts = range(0, frames, WINDOW_FRAMES)
    return np.concatenate([encoded.render(at, min(at + WINDOW_FRAMES, frames)) for at in starts])
