"""Words to espeak's phonemes, and which phonemes belong to which word."""

import copy
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from piper import PiperConfig
from rapidfuzz.distance import Levenshtein

from voicekit.types import Reading, Sound
from voicekit.voices.phonemes.corrections import Corrections
from voicekit.voices.phonemes.espeak import Espeak, WordPart
from voicekit.voices.phonemes.ipa import Accent, starts_with_vowel

PAUSES = frozenset(" .,;:!?")
SAY_THETA = ("ES", "GQ")  # everywhere else, Spanish has an s in "cinco"


class Phonemes(NamedTuple):
    """An utterance's phonemes, with its spaces and punctuation."""

    symbols: list[str]
    owners: list[int]  # the index of each one's word

    def sounds(self, word: int) -> range:
        """The range from a word's first sound to its last. It is empty for a silent word."""
        own = range(bisect_left(self.owners, word), bisect_right(self.owners, word))
        found = [at for at in own if self.symbols[at] not in PAUSES]
        return range(found[0], found[-1] + 1) if found else range(0)

    def after(self, symbols: Sequence[str]) -> "Phonemes":
        """A copy with these symbols in front, as a sentence that belongs to no word."""
        return Phonemes([*symbols, " ", *self.symbols], [-1] * (len(symbols) + 1) + self.owners)

    def by_word(self, count: int) -> list[str]:
        """Each word's sounds."""
        return ["".join(self.symbols[at] for at in self.sounds(word)) for word in range(count)]


class _Piece(NamedTuple):
    """A reading, or a part of one that has a sound of its own or stands beside such a part."""

    word: int
    text: str
    ipa: str = ""


class Phonemizer:
    """Turns words into one voice's phonemes. Symbols not in `config` are dropped."""

    def __init__(self, config: PiperConfig, locale: str = "") -> None:
        self._config = config
        self.espeak = Espeak(config)
        self.accent = Accent(config.espeak_voice, config.phoneme_id_map, locale)
        self.name = config.phoneme_type.value
        self._corrections = Corrections(config, self.accent)
        self._known = config.phoneme_id_map
        # Some voices have one symbol for a diphthong.
        clusters = sorted(map("".join, config.vowel_clusters or ()), key=len, reverse=True)
        self._symbol = re.compile("|".join([*map(re.escape, clusters), "."]))
        self._english = config.espeak_voice.startswith("en")
        self._takes_ipa = config.phoneme_type == "espeak"

    def ids(self, symbols: list[str]) -> list[int]:
        """The model's input, from its start mark to its end mark. By default, a Piper model's."""
        return self.espeak.ids(symbols)

    def in_region(self, region: str) -> "Phonemizer":
        """One that gives this region's sounds, if they differ and the model can say them."""
        if self._english or not self._takes_ipa:  # each English accent has voices of its own
            return self
        twin, name = copy.copy(self), self._regional_voice(region)
        twin.espeak = Espeak(replace(self._config, espeak_voice=name))
        return twin

    def _regional_voice(self, region: str) -> str:
        """espeak's name for it, given the one that the model learned from."""
        own = self._config.espeak_voice
        return "es-419" if own == "es" and region not in SAY_THETA else own

    def sentences(self, words: Sequence[str]) -> Iterator[Phonemes]:
        """Each sentence that has a sound, as espeak cuts them. Words may end in white space."""
        for parts, sentences in self.espeak.read(self._mended(words)):
            sentences = [[p for p in sentence if p in self._known] for sentence in sentences]
            owners = owners_of(parts, [p for sentence in sentences for p in (*sentence, " ")])
            at = 0
            for sentence in sentences:
                if not PAUSES.issuperset(sentence):
                    yield Phonemes(sentence, owners[at : at + len(sentence)])
                at += len(sentence) + 1

    def utterance(self, readings: Sequence[Reading]) -> Phonemes:
        """The front end's readings as one utterance, wherever espeak would end a sentence."""
        pieces = [piece for each in enumerate(readings) for piece in self._pieces(*each)]
        texts = [piece.text for piece in pieces]
        found = symbols, owners = Phonemes([], [])
        for sentence in self.sentences(texts):
            if symbols:
                last = owners[-1]
                if symbols[-1] == "." and (sentence.owners[0] == last or texts[last][-1:] != "."):
                    del symbols[-1], owners[-1]
                symbols.append(" ")
                owners.append(last)
            symbols += sentence.symbols
            owners += sentence.owners
        for at, piece in reversed(list(enumerate(pieces))):
            if piece.ipa and (own := found.sounds(at)):
                following = "".join(symbols[own.stop : own.stop + 3])
                links = following.startswith(" ") and starts_with_vowel(following)
                written = self._symbol.findall(self.accent.written(piece.ipa, links))
                given = [symbol for symbol in written if symbol in self._known]
                symbols[own.start : own.stop], owners[own.start : own.stop] = (
                    given,
                    [at] * len(given),
                )
        return Phonemes(symbols, [pieces[owner].word for owner in owners])

    def given(self, reading: Reading) -> Iterator[Sound]:
        """The sounds of a reading that take the place of espeak's."""
        for sound in reading.sounds if self._takes_ipa else ():
            word, ipa = reading.text[sound.start : sound.end], sound.ipa
            ipa = self._corrections.of(word, sound.variants) if sound.variants else ipa
            if self.accent.can_say(ipa) and self.accent.written(ipa):
                yield sound._replace(ipa=ipa)

    def _pieces(self, word: int, reading: Reading) -> Iterator[_Piece]:
        """espeak reads a stand-in for each given sound, so that its neighbours come out right."""
        text, at = reading.text, 0
        for start, end, ipa, *_ in self.given(reading):
            if lead := text[at:start].strip(" -"):
                yield _Piece(word, self._lettered(lead))
            rest = text[end:]
            mark = rest[: len(rest) - len(rest.lstrip(".,;:!?"))]
            yield _Piece(word, ("abba" if starts_with_vowel(ipa) else "baba") + mark, ipa)
            at = end + len(mark)
        if rest := text[at:].lstrip(" -") if at else text:
            yield _Piece(word, self._lettered(rest))

    def _lettered(self, reading: str) -> str:
        """espeak says "A.I" as letters, but takes the A of "A I" or "D-A-N" for the article."""
        if not self._english:
            return reading
        reading = re.sub(r"(?<=\b[A-Z])[ -](?=[A-Z]\b)", ".", reading)
        return re.sub(r"\ba(?= m\b)|(?<=[ -])A\b(?![.'])|^A(?=[ -])", "eigh", reading)

    def _mended(self, words: Sequence[str]) -> Iterator[str]:
        """espeak takes the letter in "nine a m" for the article; "eigh" gives the letter."""
        for word, following in pairwise([*words, ""]):
            is_letter = self._english and word.rstrip() == "a" and re.fullmatch(r"m\W*", following)
            yield "eigh " if is_letter else word


def owners_of(parts: Sequence[WordPart], phonemes: list[str]) -> list[int]:
    """The word of each phoneme, found by aligning the words' phonemes alone with those in context.

    Counting spaces would not do: espeak joins "of the" into one group, and makes three of "121".
    """
    parts = [part for part in parts if part.alone] or parts
    alone = [phoneme for part in parts for phoneme in (*part.alone, " ")]
    places: list[int] = []
    for edit in Levenshtein.opcodes(alone, phonemes):
        steps = range(edit.src_end - edit.src_start)
        places += [min(edit.dest_start + step, edit.dest_end) for step in steps]
    ends = [places[end - 1] for end in accumulate(len(part.alone) + 1 for part in parts)]
    ends[-1] = len(phonemes)
    return [
        part.word
        for part, (start, end) in zip(parts, pairwise([0, *ends]), strict=True)
        for _ in range(start, end)
    ]
