"""Text to phoneme ids, and which ids belong to which word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from piper import PiperConfig
from rapidfuzz.distance import Levenshtein

from voicekit.voices.espeak import Espeak, WordPart

_PAUSES = frozenset(" .,;:!?")


@dataclass(frozen=True)
class PhonemeIds:
    """What the encoder reads in one go."""

    ids: list[int]
    words: dict[int, tuple[int, int]]  # a word's index → its range of ids; silent words have none


class Phonemizer:
    """One voice's way from words to ids."""

    def __init__(self, config: PiperConfig) -> None:
        self._espeak = Espeak(config)
        self._known = config.phoneme_id_map
        self._english = config.espeak_voice.startswith("en")

    def utterances(self, words: Sequence[str]) -> Iterator[PhonemeIds]:
        """One for each sentence, as Piper cuts them. A word may end in its white space."""
        heard = -1
        for phonemes, owners in self._sentences(words):
            utterance = self._utterance(phonemes, owners, heard)
            heard = max(utterance.words, default=heard)
            yield utterance

    def as_one(self, readings: Sequence[str]) -> PhonemeIds:
        """The front end's readings as one utterance, wherever espeak would end a sentence."""
        words = [self._lettered(reading) for reading in readings]
        joined: list[str] = []
        all_owners: list[int] = []
        for phonemes, owners in self._sentences(words):
            if joined:
                last = all_owners[-1]
                if joined[-1] == "." and (owners[0] == last or not words[last].endswith(".")):
                    del joined[-1], all_owners[-1]
                joined.append(" ")
                all_owners.append(last)
            joined += phonemes
            all_owners += owners
        return self._utterance(joined, all_owners, -1)

    def _sentences(self, words: Sequence[str]) -> Iterator[tuple[list[str], list[int]]]:
        """The phonemes of each sentence that has a sound in it, and the word of each phoneme."""
        for parts, sentences in self._espeak.read(self._mended(words)):
            sentences = [[p for p in sentence if p in self._known] for sentence in sentences]
            owners = _owners(parts, [p for sentence in sentences for p in (*sentence, " ")])
            at = 0
            for sentence in sentences:
                if not _PAUSES.issuperset(sentence):
                    yield sentence, owners[at : at + len(sentence)]
                at += len(sentence) + 1

    def _lettered(self, reading: str) -> str:
        """espeak says "A.I" as letters, but takes the A of "A I" for the article."""
        if not self._english:
            return reading
        reading = re.sub(r"(?<=\b[A-Z]) (?=[A-Z]\b)", ".", reading)
        return re.sub(r"\ba(?= m\b)|(?<= )A\b(?![.'])|^A(?= )", "eigh", reading)

    def _mended(self, words: Sequence[str]) -> Iterator[str]:
        """espeak takes the letter in "nine a m" for the article; "eigh" gives the letter."""
        for word, following in pairwise([*words, ""]):
            is_letter = self._english and word.rstrip() == "a" and re.fullmatch(r"m\W*", following)
            yield "eigh " if is_letter else word

    def _utterance(self, phonemes: list[str], owners: list[int], heard: int) -> PhonemeIds:
        """`heard` is the last word that an earlier utterance has started."""
        overhead = len(self._espeak.ids([]))
        ranges: dict[int, tuple[int, int]] = {}
        done, position = 0, overhead - 1  # past all of the overhead but the end mark

        def advance(to: int) -> int:
            nonlocal done, position
            position += len(self._espeak.ids(phonemes[done:to])) - overhead
            done = to
            return position

        for word in dict.fromkeys(owners):
            own = range(bisect_left(owners, word), bisect_right(owners, word))
            sounds = [i for i in own if phonemes[i] not in _PAUSES]
            if sounds and word > heard:
                ranges[word] = advance(sounds[0]), advance(sounds[-1] + 1)
        return PhonemeIds(self._espeak.ids(phonemes), ranges)


def _owners(parts: Sequence[WordPart], phonemes: list[str]) -> list[int]:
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
