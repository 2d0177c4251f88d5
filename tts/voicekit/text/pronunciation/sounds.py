"""Sounds that need no context: hums, letters, respellings, names.txt and the dictionary."""

import functools
from collections.abc import Container
from pathlib import Path

import regex

from voicekit.language import word_lists
from voicekit.text.pronunciation import dictionary, respelling
from voicekit.types import Sound

tables = word_lists.beside(__file__).tables

MIN_LOOKED_UP = 4  # letters. Of shorter entries in the dictionary, many are abbreviations.

_DRAWN_OUT = regex.compile(r"Mm|Hm|Sh|(?i:m-?hm|hmph|.*(.)\1.*)")  # "mm" and "sh" are words
_WORD = regex.compile(r"(?P<stem>\p{L}+(?:-\p{L}+)*)(?P<ending>'s)?")
_PART = regex.compile(r"(?<!\w')(?P<stem>\p{L}++)(?P<ending>'s\b)?(?!'\w)")
_LETTER = regex.compile(r"\b(?P<stem>[A-Z])(?P<ending>'s|(?<=[A-Z] .)s)?\b(?!')")
_Z = regex.compile(r"\b(?P<stem>[Zz])(?P<ending>'?s)?\b")


def known(reading: str, homographs: Container[str]) -> tuple[Sound, ...]:
    """The sounds of a word that a rule has read, but for those among `homographs`."""
    hum = tables.hums.get(regex.sub(r"(.)\1+", r"\1", reading.lower()))
    if hum and reading != "mm" and _DRAWN_OUT.fullmatch(reading):
        return (Sound(0, len(reading), hum),)
    if regex.search(r"[A-Z] [A-Z]'?s\b", reading):  # espeak takes the s of "E Vs" for a word's
        return spelled(reading)
    parts = (part for part in _PART.finditer(reading) if part["stem"].lower() not in homographs)
    return tuple(sorted([*filter(None, map(_listed, parts)), *letter_z(reading)]))


def spelled(reading: str) -> tuple[Sound, ...]:
    """Each letter as a word. Run together, as in "FBI", over twice as many are misheard."""
    return tuple(_sound(each, tables.letters[each["stem"]]) for each in _LETTER.finditer(reading))


def letter_z(reading: str) -> tuple[Sound, ...]:
    """The name of Z in the speaker's accent, which need not be that of the phonemes."""
    return tuple(_sound(each, tables.letters["Z"]) for each in _Z.finditer(reading))


def respelled(reading: str) -> tuple[Sound, ...]:
    """The sounds of the respellings in a reading that the user gave."""
    found = ((word, respelling.ipa(word["stem"])) for word in _WORD.finditer(reading))
    return tuple(_sound(word, ipa) for word, ipa in found if ipa and "-" in word[0])


def with_s(ipa: str) -> str:
    """The sound of a word with "'s" after it."""
    if "~" in ipa:
        return "~".join(map(with_s, ipa.split("~")))
    word = ipa.strip(" /[]")
    return word + ("ɪz" if word[-1:] in "szʃʒʧʤ" else "s" if word[-1:] in "ptkfθ" else "z")


@functools.cache
def names() -> dict[str, str]:
    """The respellings in names.txt."""
    lines = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if line and not line.startswith("#"))


def _listed(part: regex.Match[str]) -> Sound | None:
    word = part["stem"].lower()
    if word in names() and (ipa := respelling.ipa(names()[word])):
        return _sound(part, ipa)
    if word.endswith("s") and (ipa := respelling.ipa(names().get(word[:-1], ""))):
        return Sound(*part.span(), with_s(ipa))
    if len(word) < MIN_LOOKED_UP:
        usual = dictionary.variants(word)[:1] if part["stem"].isupper() and len(word) == 3 else ()
        return _sound(part, usual[0]) if usual else None  # espeak would spell PIN
    variants = dictionary.trusted_variants(word)
    variants = tuple(map(with_s, variants)) if part["ending"] else variants
    return Sound(*part.span(), variants[0], variants=variants) if variants else None


def _sound(word: regex.Match[str], ipa: str) -> Sound:
    return Sound(*word.span(), with_s(ipa) if word["ending"] else ipa)
