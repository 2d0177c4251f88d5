"""The readings that `<say-as>` and `<spell>` can ask for."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

import regex

from voicekit.text.directives import Say
from voicekit.text.rules import dates, phones, say
from voicekit.text.rules.symbols import NAMES
from voicekit.text.vocabulary import MONTHS

if TYPE_CHECKING:
    from voicekit.text.languages.pack import Pack

_SPELLING = ("characters", "character", "spell-out", "spell", "letters", "verbatim")
_SIGNS = NAMES | {"@": "at"}
_NUMBER = regex.compile(rf"(?P<sign>[-−])?(?P<number>{say.NUMBER})")
_CLOCK = regex.compile(r"(?P<hour>[01]?[0-9]|2[0-4])[:.h]?(?P<minute>[0-5][0-9])")


def read(kind: str, form: str, text: str, english: bool, pack: Pack | None) -> Say | None:
    """None if the text is not of that kind, and so is better left to the rules."""
    words: str | None = None
    if english and kind in _READERS:
        words = _READERS[kind](text, form) if text.replace("−", "-").isascii() else None
    elif pack and kind in _READERS.keys() - {"digits"}:
        from voicekit.text.languages import say_as

        words = say_as.read(kind, form, text, pack)
    elif pack and kind in (*_SPELLING, "digits"):
        from voicekit.text.languages.codes import character

        words = _spelled(text, lambda char: character(char, pack))
    elif kind in (*_SPELLING, "digits", "telephone"):
        words = _spelled(text, _name if english else str.upper)
    return Say(words, spelled=True) if words else None


def _spelled(text: str, name: Callable[[str], str]) -> str:
    """A gap is a short pause. So is a hyphen or a bracket, but not in an address."""
    text = unicodedata.normalize("NFC", text)
    gaps = r"[\s,]+" if "@" in text else r"(?:[\s,()]|(?<=\w)[-–](?=\w))+"
    groups = [group for group in regex.split(gaps, text) if group]
    joiner = " " if all(len(group) == 1 for group in groups) else ", "
    return joiner.join(say.phrase(*map(name, group)) for group in groups)


def _name(char: str) -> str:
    if char.isalpha():
        return char.upper()
    if char.isdigit():
        return say.digits(char)
    return _SIGNS.get(char) or unicodedata.name(char, "").lower()


def _digits(text: str, form: str) -> str:
    whole, point, fraction = regex.sub(r"(?<=\d),(?=\d)", "", text).rpartition(".")
    if whole.isdigit() and fraction.isdigit():
        return f"{say.digits(whole)} point {say.digits(fraction)}"
    return _spelled(whole + point + fraction, _name)


def _cardinal(text: str, form: str) -> str | None:
    match = _NUMBER.fullmatch(text)
    return say.phrase(match["sign"] and "minus", say.decimal(match["number"])) if match else None


def _ordinal(text: str, form: str) -> str | None:
    match = regex.fullmatch(rf"({say.WHOLE})(?i:st|nd|rd|th)?", text)
    return say.ordinal(match[1]) if match else None


def _telephone(text: str, form: str) -> str | None:
    match = regex.fullmatch(r"(?i)(\+?[\d\s().-]*\d)(?:\s*(?:x|ext\.?)\s*(\d+))?", text)
    if not match:
        return None
    return phones.in_groups(match[1]) + (f", extension {say.digits(match[2])}" if match[2] else "")


def _time(text: str, form: str) -> str | None:
    """Other forms are read as times wherever they stand."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, minute = int(match["hour"]), match["minute"]
    certain = hour > 12 or match["hour"].startswith("0") or "24" in form
    half = ("a m" if hour % 24 < 12 else "p m") * certain
    minutes = say.pairs(minute) if int(minute) else "" if half else "o'clock"
    return say.phrase(say.cardinal(hour % 12 or 12), minutes, half)


def _date(text: str, form: str) -> str | None:
    if not (parts := dates.fields(text, form, "mdy")):
        return None
    day, month, year = parts
    name = month and MONTHS[int(month) - 1]
    start = say.phrase(name, day and say.ordinal(day))
    return (", " if day else " ").join(filter(None, [start, year and say.pairs(year)]))


_READERS: dict[str, Callable[[str, str], str | None]] = {
    "digits": _digits,
    "cardinal": _cardinal,
    "number": _cardinal,
    "ordinal": _ordinal,
    "telephone": _telephone,
    "time": _time,
    "date": _date,
}
