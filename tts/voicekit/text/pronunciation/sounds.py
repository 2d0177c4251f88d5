"""Sounds that need no context: hums, letters, respellings, and the names in names.txt."""

import functools
from pathlib import Path

import regex

from voicekit.runtime import word_lists
from voicekit.text.pronunciation import respelling
from voicekit.types import Sound

tables = word_lists.beside(__file__).tables

_DRAWN_OUT = regex.compile(r"Mm|Hm|Sh|(?i:m-?hm|hmph|.*(.)\1.*)")  # "mm" and "sh" are words
_SPELLED_OUT = regex.compile(r"[A-Z](?:-[A-Z])+")
_WORD = regex.compile(r"(?P<stem>\p{L}+(?:-\p{L}+)*)(?P<ending>['’]s)?")
_PART = regex.compile(r"(?P<stem>\p{L}+)(?P<ending>'s)?")


@functools.lru_cache(maxsize=4096)
def known(reading: str) -> tuple[Sound, ...]:
    """For a word that a rule has read."""
    hum = tables.hums.get(regex.sub(r"(.)\1+", r"\1", reading.lower()))
    if hum and reading != "mm" and _DRAWN_OUT.fullmatch(reading):
        return (Sound(0, len(reading), hum),)
    if _SPELLED_OUT.fullmatch(reading):
        return spelled(reading)
    parts = _PART.finditer(reading)
    return _sounds([(part, _names().get(part["stem"].lower(), "")) for part in parts])


def spelled(reading: str) -> tuple[Sound, ...]:
    """Each letter as a word. Run together, as in "FBI", over twice as many are misheard."""
    found = regex.finditer(r"\b[A-Z]\b(?!')", reading)
    return tuple(Sound(*letter.span(), tables.letters[letter[0]]) for letter in found)


def respelled(reading: str) -> tuple[Sound, ...]:
    """For a reading that the user gave."""
    return _sounds([(word, word["stem"]) for word in _WORD.finditer(reading) if "-" in word[0]])


def with_s(ipa: str) -> str:
    """The sound of a word with "'s" after it."""
    word = ipa.strip(" /[]")
    return word + ("ɪz" if word[-1:] in "szʃʒʧʤ" else "s" if word[-1:] in "ptkfθ" else "z")


def _sounds(respelled: list[tuple[regex.Match[str], str]]) -> tuple[Sound, ...]:
    found = ((match, respelling.ipa(written)) for match, written in respelled if written)
    return tuple(Sound(*m.span(), with_s(ipa) if m["ending"] else ipa) for m, ipa in found if ipa)


@functools.cache
def _names() -> dict[str, str]:
    lines = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if line and not line.startswith("#"))
