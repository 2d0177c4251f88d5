"""Phonemes to the ids that a model reads, and which ids belong to which word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from voicekit.voices.phonemes.phonemizer import Phonemes, Phonemizer


@dataclass(frozen=True)
class PhonemeIds:
    """What the encoder reads in one go."""

    ids: list[int]
    words: dict[int, tuple[int, int]]  # a word's index → its range of ids; silent words have none

    def ranges(self, count: int) -> list[tuple[int, int, int]]:
        """For each of this many words: where its ids start and end, and where the next starts."""
        ranges, following = [], len(self.ids)
        for index in reversed(range(count)):
            first, last = self.words.get(index, (following, following))
            ranges.append((first, last, following))
            following = first
        return ranges[::-1]


def of_sentences(phonemizer: Phonemizer, words: Sequence[str]) -> Iterator[PhonemeIds]:
    """The ids of each sentence, cut as Piper cuts them."""
    heard = -1
    for phonemes in phonemizer.sentences(words):
        found = of_phonemes(phonemizer, phonemes, heard)
        heard = max(found.words, default=heard)
        yield found


def of_phonemes(phonemizer: Phonemizer, phonemes: Phonemes, heard: int = -1) -> PhonemeIds:
    """`heard` is the last word that an earlier utterance has started."""
    ids = phonemizer.ids
    overhead = len(ids([]))
    ranges: dict[int, tuple[int, int]] = {}
    done, position = 0, overhead - 1  # past all of the overhead but the end mark

    def advance(to: int) -> int:
        nonlocal done, position
        position += len(ids(phonemes.symbols[done:to])) - overhead
        done = to
        return position

    for word in dict.fromkeys(phonemes.owners):
        if word > heard and (sounds := phonemes.sounds(word)):
            ranges[word] = advance(sounds.start), advance(sounds.stop)
    return PhonemeIds(ids(phonemes.symbols), ranges)
