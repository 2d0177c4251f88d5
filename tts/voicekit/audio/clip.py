"""A stretch of speech, and the words in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_ENDING = re.compile(r"\W{1,8}\Z")


@dataclass(frozen=True)
class Word:
    """A word that was said.

    `text` and `span` are as in the source. Times count from the start of the speech.
    """

    text: str
    span: tuple[int, int]
    start_s: float
    end_s: float
    # Punctuation that belongs to it but is not in `text`, as with the "?" of "**Friday**?".
    detached: str = field(default="", repr=False, compare=False)
    # Whether it must be played whole and only once, as keypad tones must.
    uninterruptible: bool = field(default=False, repr=False, compare=False)
    # Whether it is the first of a sentence, a heading, a list's item or a table's row.
    opens: bool = field(default=False, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono float32 samples in -1..1, with the words that start in them."""

    array: Samples
    sample_rate: int
    words: tuple[Word, ...] = ()

    @property
    def samples(self) -> list[float]:
        """`array` as a list of floats."""
        samples: list[float] = self.array.tolist()
        return samples


def ends_with(word: Word, marks: str) -> bool:
    """Whether the punctuation after a word has one of these marks."""
    ending = _ENDING.search(word.text + word.detached)
    return bool(ending and set(ending[0]) & set(marks))


def joined(parts: list[Samples]) -> Samples:
    """The parts end to end; there may be none."""
    return np.concatenate(parts) if parts else np.zeros(0, np.float32)


def split(audio: Audio, window_s: float, start_s: float = 0) -> Iterator[Audio]:
    """Short windows of audio that starts at `start_s`, each with the words that start in it."""
    size, words = round(window_s * audio.sample_rate), audio.words
    for at in range(0, max(1, len(audio.array)), size):
        end_s, last = start_s + (at + size) / audio.sample_rate, at + size >= len(audio.array)
        count = sum(last or word.start_s < end_s for word in words)
        yield Audio(audio.array[at : at + size], audio.sample_rate, words[:count])
        words = words[count:]


def whole(windows: Iterable[Audio], sample_rate: int) -> Audio:
    """The windows as one; there may be none."""
    windows = list(windows)
    words = tuple(word for window in windows for word in window.words)
    return Audio(joined([window.array for window in windows]), sample_rate, words)
