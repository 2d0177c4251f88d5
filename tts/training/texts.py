"""What Kokoro is given to say, as phoneme ids, in each of its nine languages.

The decoder hears sounds and no meaning. So most sentences are common words drawn at random, which
have a language's sounds in their usual shares. In English, others are from sentences.txt.
"""

import random
import re
from functools import cache
from pathlib import Path

import wordfreq

from voicekit.text import spoken
from voicekit.voices.kokoro import catalog, freezing, loading

# By the first letter of a voice's name.
LANGUAGES = {letter: language.code for letter, language in catalog.LANGUAGES.items()}
COMMON_WORDS = 8000
SCORED = 10  # the last of our own sentences, which are never trained on


@cache
def own_sentences() -> list[str]:
    """The project's own English sentences, as they are said."""
    lines = Path(__file__).with_name("sentences.txt").read_text().splitlines()
    return [spoken(line) for line in lines if not line.startswith("#")]


def samples(language: str) -> list[list[list[int]]]:
    """The utterances for a voice's usual statistics, and those for its short replies."""
    return freezing.samples(language, loading.phonemizer(language))


def sentence(language: str, rng: random.Random) -> str:
    """One of our own sentences, a spelled code, or some clauses of random words."""
    if language.startswith("en"):
        kind = rng.choices(["own", "code", "words"], [30, 5, 65])[0]
        if kind == "own":
            return rng.choice(own_sentences()[:-SCORED])
        if kind == "code":
            code = "".join(rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ" + 2 * "0123456789", k=6))
            return spoken(f"It is <spell>{code}</spell>.")
    clauses = [_words(language, rng.randint(2, 11), rng) for _ in range(rng.choice([1, 1, 2]))]
    return ", ".join(clauses) + rng.choice("....?!")


def exam_sentence(language: str, rng: random.Random) -> str:
    """One that is in no lesson."""
    if language.startswith("en"):
        return rng.choice(own_sentences()[-SCORED:])
    return sentence(language, rng)


def short_reply(language: str, rng: random.Random) -> str:
    """A word or two."""
    return _words(language, rng.choice([1, 1, 2]), rng) + rng.choice("...?!")


def ids(text: str, language: str) -> list[int]:
    """As the library would give them to the model."""
    return loading.phonemizer(language).ids_of_text(text)


def _words(language: str, count: int, rng: random.Random) -> str:
    words, weights = _vocabulary(language[:2])
    space = "" if language in ("ja", "zh") else " "
    return space.join(rng.choices(words, weights, k=count))


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    """Rare words get more than their share, since they have the rare sounds."""
    foreign = "[0-9a-z]" if language in ("hi", "ja", "zh") else "[0-9]"
    common = list(wordfreq.get_frequency_dict(language).items())[:COMMON_WORDS]
    weights = {word: share**0.8 for word, share in common if not re.search(foreign, word)}
    return list(weights), list(weights.values())
