"""Text for Piper's phonemizers other than espeak: letters, Hebrew, pinyin, Japanese and Thai."""

import functools
import logging
import re

from piper import PiperConfig

from voicekit.runtime import locales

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
    """With nothing that the phonemizer would drop or stumble on."""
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
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES:
        _warn_of_digits(language)
        return digits
    mark = re.escape(get_group_symbol(language))
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?:[.,]\d+)?", digits):
        digits = re.sub(mark, "", digits)

    def whole(part: str) -> str:
        one_by_one = len(part) > MAX_DIGITS or part.startswith("0")
        return " ".join(num2words(int(n), lang=language) for n in (part if one_by_one else [part]))

    parts = re.split("[.,]", digits)
    point = set(num2words(1.5, lang=language).split()) - {whole("1"), whole("5")}
    between = f" {point.pop()} " if len(parts) == 2 and len(point) == 1 else ", "
    return f" {between.join(map(whole, parts))} ".rstrip()


@functools.cache
def _warn_of_digits(language: str) -> None:
    _log.warning("this voice reads no digits, and none are known for %r: write them out", language)
