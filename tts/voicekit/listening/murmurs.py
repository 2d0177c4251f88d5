"""Remarks that ask for no reply, in English, Spanish, German, French, Portuguese and Italian.

A line does not know its caller's language, so the lists are used together. A word that stops or
refuses in any one of the languages is in none of them.
"""

import re

from anyascii import anyascii

from voicekit.language import word_lists

MAX_WORDS = 12

words = word_lists.beside(__file__).words

_NOTES = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")  # a recognizer's, such as "[cough]"


def is_murmur(text: str) -> bool:
    """Whether a remark only shows that the caller is listening."""
    said = _plain(text)
    refuses = any(f" {_plain(no)}" in f" {said}" for no in words.refusals)
    return not refuses and _is_made_of(said, _MURMURS)


def is_hello(text: str) -> bool:
    """Whether a remark only asks if we are there, as "Hello?" does."""
    said = _plain(text)
    return _is_made_of(said, _MURMURS | _HELLOS) and not _is_made_of(said, _MURMURS)


def _plain(text: str) -> str:
    """Words without case, accents or doubled letters ("mmm"), each with a space after it."""
    found = re.findall(r"\w+", anyascii(_NOTES.sub("", text)).lower())
    return "".join(re.sub(r"(.)\1+", r"\1", word) + " " for word in found[: MAX_WORDS + 1])


def _is_made_of(said: str, phrases: frozenset[str]) -> bool:
    rests = {said} if said.count(" ") <= MAX_WORDS else set()
    while rests and "" not in rests:
        rests = {rest[len(each) :] for rest in rests for each in phrases if rest.startswith(each)}
    return bool(rests)


_MURMURS, _HELLOS = (frozenset(map(_plain, each)) for each in (words.murmurs, words.hellos))
