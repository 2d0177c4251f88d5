"""What Kokoro is given to say, as phoneme ids, in each of its nine languages.

The decoder hears sounds and no meaning. So most sentences are common words drawn at random, which
have a language's sounds in their usual shares. In English, others are from sentences.txt.
"""

import json
import random
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import wordfreq

from voicekit.model_files import hub
from voicekit.text import spoken
from voicekit.types import Reading
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.alphabet import PAD, KokoroPhonemizer, written
from voicekit.voices.kokoro.freezing import SAMPLES

# espeak's name of each language, by the first letter of a voice's name.
LANGUAGES = {letter: language.espeak for letter, language in catalog.LANGUAGES.items()}
LANGUAGES |= {"h": "hi", "j": "ja", "z": "zh"}
# What a voice's statistics are taken from, for the languages that the library does not speak.
MORE_SAMPLES = {
    "hi": (
        "इन पाँच नावों में से हम कौन सी चुनें?|जज बहुत खुश थे.|अरे, अभी नहीं!|मेरी माँ रोज़ खाना बनाती है.",
        "हाँ.|अभी नहीं!|कौन सी?|अच्छा, ठीक.|सात.",
    ),
    "ja": (
        "この五つの船から、どれを選びますか?|先生は喜びました。|あ、まだです!|母は毎朝お茶を飲みます。",
        "はい。|まだです!|どの本?|あ、そう。|七つ。",
    ),
    "zh": (
        "这五条船我们应该选哪一条?|法官非常高兴。|啊,还没有!|我妈妈每天早上喝茶。",
        "是。|还没!|哪本书?|哦,好。|七。",
    ),
}
COMMON_WORDS = 8000
SCORED = 10  # the last of our own sentences, which are never trained on


@cache
def own_sentences() -> list[str]:
    """The project's own English sentences, as they are said."""
    lines = Path(__file__).with_name("sentences.txt").read_text().splitlines()
    return [spoken(line) for line in lines if not line.startswith("#")]


def samples(language: str) -> list[list[list[int]]]:
    """The utterances for a voice's usual statistics, and those for its short replies."""
    both = (SAMPLES | MORE_SAMPLES)[language[:2]]
    return [[ids(text, language) for text in texts.split("|")] for texts in both]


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
    """With the whole of Kokoro's alphabet, which has tones."""
    alphabet = _alphabet()
    return [PAD, *(alphabet[s] for s in _phonemizer(language)(text) if s in alphabet), PAD]


def _words(language: str, count: int, rng: random.Random) -> str:
    words, weights = _vocabulary(language[:2])
    space = "" if language in ("ja", "zh") else " "
    return space.join(rng.choices(words, weights, k=count))


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    """Rare words get more than their share, since they have the rare sounds."""
    foreign = "[0-9a-z]" if language in MORE_SAMPLES else "[0-9]"
    common = list(wordfreq.get_frequency_dict(language).items())[:COMMON_WORDS]
    weights = {word: share**0.8 for word, share in common if not re.search(foreign, word)}
    return list(weights), list(weights.values())


@cache
def _alphabet() -> dict[str, int]:
    tokenizer = json.loads(hub.fetch(catalog.REPO, "tokenizer.json").read_bytes())
    return dict(tokenizer["model"]["vocab"])


@cache
def _phonemizer(language: str) -> Callable[[str], str]:
    """Kokoro learned Mandarin and Japanese from misaki's phonemes, and the rest from espeak's."""
    if language in ("ja", "zh"):
        from misaki import cutlet, zh

        misaki = cutlet.Cutlet() if language == "ja" else zh.ZHG2P()
        return lambda text: str(misaki(text)[0])
    espeak = KokoroPhonemizer(language)

    def phonemes(text: str) -> str:
        symbols = espeak.utterance([*map(Reading, text.split())]).symbols
        return written("".join(symbols), language)

    return phonemes
