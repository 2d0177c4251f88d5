"""The readings that `<say-as>` and `<spell>` can ask for."""

import unicodedata
from collections.abc import Callable

import regex

from voicekit.text.languages import tagged
from voicekit.text.languages.en import phones, say
from voicekit.text.languages.en.symbols import NAMES
from voicekit.text.languages.en.vocabulary import MONTHS, tables

_SIGNS = NAMES | {"@": "at"}
_NUMBER = regex.compile(rf"(?P<sign>[-−])?(?P<number>{say.NUMBER})")


def character(char: str) -> str:
    """A character's name."""
    if char.isalpha():
        return char.upper()
    if char.isdigit():
        return say.digits(char)
    return _SIGNS.get(char) or unicodedata.name(char, "").lower()


def nato(text: str) -> str:
    """Spell in the form "B as in Bravo", with a pause after each sign."""

    def name(char: str) -> str:
        word = tables.nato.get(char.upper())
        return f"{char.upper()} as in {word}" if word else character(char)

    return tagged.spelled(text, name, ", ")


def _digits(text: str, form: str) -> str:
    whole, point, fraction = regex.sub(r"(?<=\d),(?=\d)", "", text).rpartition(".")
    if whole.isdigit() and fraction.isdigit():
        return f"{say.digits(whole)} point {say.digits(fraction)}"
    return tagged.spelled(whole + point + fraction, character)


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
    if not (match := tagged.CLOCK.fullmatch(text)):
        return None
    hour, minute = int(match["hour"]), match["minute"]
    certain = hour > 12 or match["hour"].startswith("0") or "24" in form
    half = ("a m" if hour % 24 < 12 else "p m") * certain
    minutes = say.pairs(minute) if int(minute) else "" if half else "o'clock"
    return say.phrase(say.cardinal(hour % 12 or 12), minutes, half)


def date(text: str, form: str, usual: str = "mdy") -> str | None:
    """`usual` is the order of its fields, where `form` gives none."""
    if not (parts := tagged.date_fields(text, form, usual)):
        return None
    day, month, year = parts
    name = month and MONTHS[int(month) - 1]
    start = say.phrase(name, day and say.ordinal(day))
    return (", " if day else " ").join(filter(None, [start, year and say.pairs(year)]))


READERS: dict[str, Callable[[str, str], str | None]] = {
    "digits": _digits,
    "cardinal": _cardinal,
    "number": _cardinal,
    "ordinal": _ordinal,
    "telephone": _telephone,
    "time": _time,
    "date": date,
}
