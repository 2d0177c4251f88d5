"""The readings that `<say-as>` and `<spell>` can ask for."""

import unicodedata
from collections.abc import Callable

import regex

from voicekit.text.directives import Say
from voicekit.text.rules import dates, phones, say
from voicekit.text.rules.symbols import NAMES
from voicekit.text.vocabulary import MONTHS

_SPELLING = ("characters", "character", "spell-out", "spell", "letters", "verbatim")
_SIGNS = NAMES | {"@": "at"}
_NUMBER = regex.compile(rf"(?P<sign>[-−])?(?P<number>{say.NUMBER})")
_CLOCK = regex.compile(r"(?P<hour>[01]?[0-9]|2[0-4])[:.h]?(?P<minute>[0-5][0-9])")


def read(kind: str, form: str, text: str, english: bool) -> Say | None:
    """None if the text is not of that kind, and so is better left to the rules."""
    if kind in _SPELLING or (kind in ("digits", "telephone") and not english):
        words: str | None = _spelled(text, english)
    else:
        readable = english and text.replace("−", "-").isascii() and kind in _READERS
        words = _READERS[kind](text, form) if readable else None
    return Say(words, spelled=True) if words else None


def _spelled(text: str, english: bool) -> str:
    """A gap is a short pause. So is a hyphen or a bracket, but not in an address."""
    text = unicodedata.normalize("NFC", text)
    gaps = r"[\s,]+" if "@" in text else r"(?:[\s,()]|(?<=\w)[-–](?=\w))+"
    groups = [group for group in regex.split(gaps, text) if group]
    joiner = " " if all(len(group) == 1 for group in groups) else ", "
    return joiner.join(say.phrase(*(_name(char, english) for char in group)) for group in groups)


def _name(char: str, english: bool) -> str:
    if char.isalpha() or not english:
        return char.upper()
    if char.isdigit():
        return say.digits(char)
    return _SIGNS.get(char) or unicodedata.name(char, "").lower()


def _digits(text: str, form: str) -> str:
    whole, point, fraction = regex.sub(r"(?<=\d),(?=\d)", "", text).rpartition(".")
    if whole.isdigit() and fraction.isdigit():
        return f"{say.digits(whole)} point {say.digits(fraction)}"
    return _spelled(whole + point + fraction, english=True)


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
    """`form` gives the order, as "dmy" or "dd/mm/yyyy" does."""
    if not regex.fullmatch(r"\d{8}|\d{1,4}(?:[-/. ]\d{1,4}){0,2}", text):
        return None
    order, parts = "".join(dict.fromkeys(regex.findall("[dmy]", form))), regex.findall(r"\d+", text)
    if len(parts[0]) == 8:
        sizes = [4 if field == "y" else 2 for field in order or "ymd"]
        parts = [text[sum(sizes[:at]) :][:size] for at, size in enumerate(sizes)]
    order = order or _usual_order(parts)
    if len(order) != len(parts) or "".join(parts) != regex.sub(r"\D", "", text):
        return None
    day, month, year = (dict(zip(order, parts, strict=True)).get(field, "") for field in "dmy")
    if not (0 < int(month or 1) <= 12 and dates.month_and_day(month or "1", day or "1")):
        return None
    name = month and MONTHS[int(month) - 1]
    start = say.phrase(name, day and say.ordinal(day))
    return (", " if day else " ").join(filter(None, [start, year and say.pairs(year)]))


def _usual_order(parts: list[str]) -> str:
    if len(parts[0]) == 4:
        return "ymd"[: len(parts)]
    if len(parts) == 2 and len(parts[1]) == 4:
        return "my"
    return ("dmy" if int(parts[0]) > 12 else "mdy")[: max(2, len(parts))]


_READERS: dict[str, Callable[[str, str], str | None]] = {
    "digits": _digits,
    "cardinal": _cardinal,
    "number": _cardinal,
    "ordinal": _ordinal,
    "telephone": _telephone,
    "time": _time,
    "date": _date,
}
