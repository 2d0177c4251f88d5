"""Which sense of a word such as "read" is meant, from the words before it and one after.

A logistic model scores each sense in senses.tsv. Most features count twice: for the sense itself,
and for its part of speech, so that what is learned about "to record" also serves "to refund".
bench/homographs.py fits the weights.
"""

import functools
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from voicekit.language import word_lists
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.pronunciation import sounds
from voicekit.types import Sound

SENSES = Path(__file__).with_name("senses.tsv")
WEIGHTS = Path(__file__).with_name("weights.npz")

_PART = regex.compile(r"(?P<stem>\p{L}+)(?P<ending>'s)?")
_MEMBERS = {"preposition": words.prepositions - {"to"}, "conjunction": words.conjunctions}
_MEMBERS |= {"number": words.numbers, **vars(word_lists.beside(__file__).words)}
_CLASSES = {word: name for name, members in _MEMBERS.items() for word in members}


class Sense(NamedTuple):
    """A line of senses.tsv."""

    name: str
    part_of_speech: str
    ipa: str


class Occurrence(NamedTuple):
    """A homograph within a reading, and its neighbours."""

    match: regex.Match[str]
    before: Sequence[str]
    after: str

    @property
    def senses(self) -> list[Sense]:
        return senses()[self.match["stem"].lower()]

    def weight_keys(self) -> list[NDArray[np.uint32]]:
        """For each sense, the keys of the weights whose sum is its score."""
        shared = list(self._features())
        own = ["", *shared, *(f"near {word}" for word in dict.fromkeys(map(_plain, self.before)))]
        return [
            _keys([f"{name} {each}" for each in own] + [f"{part} {each}" for each in shared])
            for name, part, _ in self.senses
        ]

    def _features(self) -> Iterator[str]:
        written = self.match[0]
        *_, third, second, first = ("^", "^", "^", *self.before)
        case = "upper" if written.isupper() else "title" if written.istitle() else "lower"
        yield f"case {case} {first == '^'} {self.match['ending']}"
        for place, word in (("-2", second), ("-1", first), ("+1", self.after)):
            yield f"{place} word {_plain(word)}"
            yield f"{place} class {_class(word)}"
            if len(word) > 4 and word.isalpha():
                yield f"{place} ending {word[-3:].lower()}"
        yield f"words before {_plain(second)} {_plain(first)}"
        yield f"classes before {_class(second)} {_class(first)}"
        yield f"three classes {_class(third)} {_class(second)} {_class(first)}"
        yield f"classes around {_class(first)} {_class(self.after)}"
        yield f"word and class {_plain(first)} {_class(self.after)}"
        yield f"class and word {_class(first)} {_plain(self.after)}"


def occur_in(reading: str) -> bool:
    """Whether a word, or a part of a compound, is one."""
    return any(part in senses() for part in reading.lower().removesuffix("'s").split("-"))


def occurrences(reading: str, before: Sequence[str], after: str) -> Iterator[Occurrence]:
    """`after` is the next word or mark. A compound's other parts are neighbours too."""
    parts = list(_PART.finditer(reading))
    for at, part in enumerate(parts):
        if part["stem"].lower() in senses():
            earlier = [word for other in parts[:at] for word in (other[0], "-")]
            following = f"-{parts[at + 1][0]}" if parts[at + 1 :] else after
            yield Occurrence(part, (*before, *earlier), following)


@functools.lru_cache(maxsize=256)  # an open sentence is asked about at every token
def sounds_of(reading: str, before: tuple[str, ...], after: str) -> tuple[Sound, ...]:
    """The likeliest sense of each homograph in a reading."""
    found = []
    for each in occurrences(reading, before, after):
        scores = [_weights_of(keys).sum() for keys in each.weight_keys()]
        ipa = each.senses[int(np.argmax(scores))].ipa
        ipa = sounds.with_s(ipa) if each.match["ending"] else ipa
        found.append(Sound(*each.match.span(), ipa, "homograph"))
    return tuple(found)


def is_whole_word(text: str) -> bool:
    """Whether the start of a word that is still arriving is most likely all of it."""
    features = [f"{part} +1 word {_plain(text)}" for part in ("noun", "verb")]
    return text.lower() in _CLASSES or (len(text) > 2 and bool(_weights_of(_keys(features)).any()))


@functools.cache
def senses() -> dict[str, list[Sense]]:
    """Each homograph's senses, by word."""
    found: dict[str, list[Sense]] = {}
    for line in SENSES.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            word, *fields = line.split("\t")
            found.setdefault(word, []).append(Sense(*fields))
    return found


def _plain(word: str) -> str:
    return "0" if word[:1].isdigit() else word.lower().replace("’", "'")


def _class(word: str) -> str:
    plain = _plain(word)
    if plain in _CLASSES or plain == "0":
        return _CLASSES.get(plain, "number")
    if not word[:1].isalpha() or plain in ("to", "of"):
        return word[:1] if len(word) > 2 else plain
    if word[0].isupper():
        return "name"
    endings = ("'s", "ly", "ing", "ed", "ss", "s", "al", "ic", "ive", "ous", "ion")
    return next((f"-{ending}" for ending in endings if plain.endswith(ending)), "word")


def _keys(features: list[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(feature.encode()) for feature in features], np.uint32)


def _weights_of(keys: NDArray[np.uint32]) -> NDArray[np.float32]:
    known, weights = _model()
    places = np.searchsorted(known, keys) % len(known)
    return np.where(known[places] == keys, weights[places], 0).astype(np.float32)


@functools.cache
def _model() -> tuple[NDArray[np.uint32], NDArray[np.float16]]:
    with np.load(WEIGHTS) as stored:
        return stored["keys"], stored["weights"]
