"""Where the dictionary's sound takes the place of espeak's guess."""

import functools
import re
from dataclasses import replace

from piper import PiperConfig

from voicekit.voices.phonemes.agreement import agree
from voicekit.voices.phonemes.espeak import Espeak
from voicekit.voices.phonemes.ipa import Accent

# Americans say these endings as they are spelled, and so does the dictionary.
_BRITISH_PLACE = re.compile(r"(?:shire|ham|wich|wick|bury|burgh|borough|mouth)(?:'s)?$")


class Corrections:
    """Corrects espeak by the dictionary, for one English voice.

    `of(word, variants)` gives the variant to say, or "" for espeak's.
    """

    def __init__(self, config: PiperConfig, accent: Accent) -> None:
        self._accent = accent
        self._own, self._american = Espeak(config), Espeak(replace(config, espeak_voice="en-us"))
        self.of = functools.lru_cache(maxsize=8192)(self._of)

    def _of(self, word: str, variants: tuple[str, ...]) -> str:
        british, guessed = not self._accent.writes_american, self._own.alone(word)
        is_small_word = "ˈ" not in guessed  # espeak has its own rules for these in a sentence
        if is_small_word or agree(guessed, variants[0], british):
            return ""
        if not self._accent.speaks_american:
            # The dictionary is American, so it serves only for names. Where espeak has the
            # American sound right, it knows the word, and differs on purpose.
            is_name = word[0].isupper() and not _BRITISH_PLACE.search(word)
            if not is_name or self._usual(word, variants):
                return ""
        elif british:  # "tomato" is listed both ways
            variants = self._usual(word, variants) or variants
        return "" if any(agree(guessed, listed, british) for listed in variants) else variants[0]

    def _usual(self, word: str, variants: tuple[str, ...]) -> tuple[str, ...]:
        """Those that espeak has for an American."""
        guessed = self._american.alone(word)
        return tuple(listed for listed in variants if agree(guessed, listed, british=False))
