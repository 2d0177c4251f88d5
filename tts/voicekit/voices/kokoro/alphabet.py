"""espeak's phonemes in the alphabet that Kokoro was trained on, and as its ids."""

import re
from collections.abc import Iterator, Sequence

from piper import PhonemeType, PiperConfig

from voicekit.types import Reading
from voicekit.voices.phonemes.phonemizer import Phonemes, Phonemizer

# Each run of symbols, by the id of its first.
_RUNS = {
    1: ";:,.!?", 16: " \u0303ʣʥʦʨᵝꭧAI", 31: "O", 33: "Q", 35: "ST", 39: "W",
    41: "Yᵊabcdef", 50: "hijklmnopqrstuvwxyzɑɐɒæ", 75: "βɔɕç", 80: "ɖðʤə", 85: "ɚɛɜ", 90: "ɟ",
    92: "ɡ", 99: "ɥ", 101: "ɨɪʝ", 110: "ɯɰŋɳɲɴø", 118: "ɸθœ", 123: "ɹ", 125: "ɾɻ", 128: "ʁɽʂʃʈʧ",
    135: "ʊʋ", 138: "ʌɣɤ", 142: "χʎ", 147: "ʒʔ", 156: "ˈˌː", 162: "ʰ", 164: "ʲ",
    169: "↓", 171: "→↗↘", 177: "ᵻ",
}  # fmt: skip
IDS = {symbol: at for first, run in _RUNS.items() for at, symbol in enumerate(run, first)}
PAD = 0
SPACE = IDS[" "]
MARKS = frozenset(IDS[mark] for mark in ";:,.!?")

_VOWELS = "aeiouæɐɑɒɔəɚɛɜɪʊʌᵻAIOQWY"
# Patterns and what stands for them, in order. A capital is a diphthong, or a flapped t.
_ANY = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "oʊ": "O", "əʊ": "Q", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ"}
_ENGLISH = _ANY | {
    "ˌ?([lmn])\u0329": r"ᵊ\1",
    "ʔᵊ?": "t",
    "ʲ(?=[oə])": "j",
    "[ʲ\u0303]": "",
    "ɚɹ?": "əɹ",
    "r": "ɹ",
    "x": "k",
    "ɬ": "l",
    r"(?<=\w)ɐ|ɐ(?=\w)": "ə",  # only the article keeps it
    f"(?<=[^ ˈˌ{_VOWELS}])əl(?![ˈˌ{_VOWELS}])": "ᵊl",
}
_RULES = {
    "en-us": _ENGLISH | {"ɜːɹ?": "ɜɹ", "ɪə": "iə", "ː": "", "ɾ": "T", "o": "ɔ", "e": "A"},
    "en": _ENGLISH | {"eə": "ɛː", "iə": "ɪə", "o": "ɔ", "e": "A"},
    "it": _ANY | {"ts": "ʦ", "dz": "ʣ", "ss": "S"},
    "ja": {},  # misaki writes the alphabet itself
    "zh": {},
}
_ALSO_READ = "ɬ\u0329"  # espeak writes these, and the rules replace them


def written(phonemes: str, language: str) -> str:
    """Rewrite espeak's phonemes as Kokoro's own tools would."""
    for pattern, symbols in _RULES.get(language, _ANY).items():
        phonemes = re.sub(pattern, symbols, phonemes)
    return phonemes


class KokoroPhonemizer(Phonemizer):
    """Gives Kokoro's phoneme ids, for one of espeak's languages."""

    def __init__(self, language: str) -> None:
        symbols = [symbol for symbol in IDS if not symbol.isupper()] + [*_ALSO_READ]
        super().__init__(
            PiperConfig(0, 1, 0, language, {s: [] for s in symbols}, PhonemeType.ESPEAK)
        )
        self._language = language

    def load(self) -> None:
        """Read its dictionary now, if it has one, and not for the first text."""

    def _regional_voice(self, region: str) -> str:
        is_european = self._language == "pt-br" and region != "BR"
        return "pt" if is_european else super()._regional_voice(region)

    def sentences(self, words: Sequence[str]) -> Iterator[Phonemes]:
        """Hindi's full stop becomes ours, since espeak would leave no mark for it."""
        return super().sentences([word.replace("।", ".") for word in words])

    def ids(self, symbols: list[str]) -> list[int]:
        found = written("".join(symbols), self._language)
        return [PAD, *(IDS[symbol] for symbol in found if symbol in IDS), PAD]

    def ids_of_text(self, text: str) -> list[int]:
        """Of plain words, as one utterance."""
        return self.ids(self.utterance([*map(Reading, text.split())]).symbols)
