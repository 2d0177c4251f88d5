"""Text for Piper's phonemizers other than espeak: letters, Hebrew, pinyin, Japanese and Thai."""

import functools
import logging
import re
from contextlib import suppress

from piper import PiperConfig

from voicekit.language import locales

MAX_RUN_CHARS = 120  # with no mark in it; it bounds the encoder's work
MAX_DIGITS = 15
_UNSPACED = ("pinyin", "japanese")  # to these a space is a pause
_DIGITLESS = ("text", "hebrew")
_RUN = re.compile(rf"[^\s，。！？；：、]{{1,{MAX_RUN_CHARS}}}[，。！？；：、]*\s*")

_log = logging.getLogger("voicekit")


def runs(word: str) -> list[str]:
    """The word, cut after its marks. Only the last part ends in a space."""
    return _RUN.findall(word.rstrip() + " ")


def prepared(config: PiperConfig, text: str) -> str:
    """The text without anything that the phonemizer would drop or stumble on."""
    text = " ".join(text.split())
    if config.phoneme_type in _UNSPACED:
        text = re.sub(r"(?<![A-Za-z\d]) | (?![A-Za-z\d])", "", text)
    if config.phoneme_type in _DIGITLESS:
        language = locales.base(config.espeak_voice)
        text = re.sub(r"\d+(?:[.,]\d+)*", lambda match: _number(match[0], language), text)
    if config.phoneme_type == "text":
        known = config.phoneme_id_map
        text = "".join(char if char in known else char.lower() for char in text)
    return " ".join(text.split())


def _number(digits: str, language: str) -> str:
    """A separator is a decimal point if it is the only one, unless it may mark thousands here."""
    from babel.numbers import get_group_symbol
    from unicode_rbnf.engine import RbnfEngine, RbnfError

    if language not in RbnfEngine.get_supported_languages():
        _warn_of_digits(language)
        return digits
    engine = RbnfEngine.for_language(language)
    mark = re.escape(get_group_symbol(language))
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?:[.,]\d+)?", digits):
        digits = re.sub(mark, "", digits)

    def said(number: int | str, *rulesets: str) -> str:
        return engine.format_number(number, ruleset_names=[*rulesets] or None).text.replace(
            "ʼ", "'"
        )

    def whole(part: str) -> str:
        one_by_one = len(part) > MAX_DIGITS or part.startswith("0")
        return " ".join(
            said(int(n), "spellout-numbering") for n in (part if one_by_one else [part])
        )

    parts, between = re.split("[.,]", digits), ", "
    with suppress(RbnfError, ValueError):  # some languages have no one word for the point
        _, point, five = said("1.5").split()
        between = f" {point} " if len(parts) == 2 and five == whole("5") else between
    return f" {between.join(map(whole, parts))} ".rstrip()


@functools.cache
def _warn_of_digits(language: str) -> None:
    _log.warning("this voice reads no digits, and none are known for %r: write them out", language)
