"""Rewrite text as it should be said, by a few narrow rules. Standard library only."""

import re
import unicodedata
from collections.abc import Callable

ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"), (1000, "thousand"))
ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}

MARK = r"\[kb-[^\[\]]*\]"
WHOLE = r"\d{1,3}(?:,\d{3})+(?!\d)|\d+"
HALF = r"\s?(?P<half>(?i:[ap](?:\.m\b\.?|m\b)))"


def speakable(text: str) -> str:
    """The text with no [kb-…] mark and no digit. All other text and punctuation is kept."""
    text = re.sub(rf"(?<![ \t])([ \t]*)(?:{MARK}[ \t]*)+", _close_gap, text)
    for pattern, reading in RULES:
        text = _replace(pattern, reading, text)
    for digit in set(filter(str.isdigit, text)):  # such as ² and ①, which \d does not match
        text = _replace(digit, lambda match: _digits(match[0]), text)
    return text


def _close_gap(marks: re.Match[str]) -> str:
    """What is left of the spaces around marks: one between words, and none at an edge."""
    before = marks.string[marks.start() - 1 : marks.start()]
    after = marks.string[marks.end() : marks.end() + 1]
    if before in "\r\n([{“" or after in "\r\n.,;:!?)]}”…":
        return ""
    return " " if marks[0][-1] != "]" or (marks[1] and after not in "\"'") else ""


def _replace(pattern: str, reading: Callable[[re.Match[str]], str], text: str) -> str:
    """Put words in place of each match, and keep them apart from a neighbour: "B12", "5mg"."""

    def spaced(match: re.Match[str]) -> str:
        before = text[match.start() - 1 : match.start()].isalpha()
        after = text[match.end() : match.end() + 1].isalnum()
        return " " * before + reading(match) + " " * after

    return re.sub(pattern, spaced, text)


def _cardinal(n: int) -> str:
    if n < 20:
        return ONES[n]
    if n < 100:
        head, rest = TENS[n // 10 - 2], n % 10
    else:
        size, name = next(scale for scale in (*SCALES, (100, "hundred")) if n >= scale[0])
        head, rest = f"{_cardinal(n // size)} {name}", n % size
    return f"{head} {_cardinal(rest)}" if rest else head


def _digits(number: str) -> str:
    return " ".join(ONES[unicodedata.digit(c)] for c in number if c != ",")


def _whole(number: str) -> str:
    return _cardinal(int(number)) if len(number) <= 2 else _digits(number)


def _time(match: re.Match[str]) -> str:
    hour, minute = int(match["hour"]), int(match["minute"])
    words = [_cardinal(hour % 12 or 12)]
    words.append("o'clock" if not minute else "oh " * (minute < 10) + _cardinal(minute))
    if match["half"]:
        words.append(_half(match))
    elif len(match["hour"]) == 2:
        words.append("a m" if hour % 24 < 12 else "p m")
    return " ".join(words)


def _half(match: re.Match[str]) -> str:
    return f"{match['half'][0].lower()} m"


def _money(match: re.Match[str]) -> str:
    whole, fraction = (match["whole"] or "0").replace(",", ""), match["fraction"] or ""
    amount = _cardinal(int(whole)) if len(whole) <= 15 else _digits(whole)
    if match["scale"] or len(fraction) > 2:
        point = f" point {_digits(fraction)}" if fraction else ""
        return f"{amount}{point}{match['scale'] or ''} dollars"
    dollars = f"{amount} dollar{'s' * (amount != 'one')}"
    if not (count := int(fraction.ljust(2, "0"))):
        return dollars
    cents = f"{_cardinal(count)} cent{'s' * (count != 1)}"
    return cents if amount == "zero" else f"{dollars} and {cents}"


def _ordinal(match: re.Match[str]) -> str:
    *head, last = _whole(match[1]).split()
    return " ".join([*head, ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def _number(match: re.Match[str]) -> str:
    whole, *fractions = match[0].split(".")
    return " point ".join([_whole(whole) if whole else "", *map(_digits, fractions)]).strip()


# In order: a time or an amount must be read before its digits are.
RULES: tuple[tuple[str, Callable[[re.Match[str]], str]], ...] = (
    (rf"(?<![\d$])(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)(?:{HALF})?", _time),
    (rf"(?<![\d$])(?P<hour>0?[1-9]|1[0-2]){HALF}", lambda m: f"{_whole(m['hour'])} {_half(m)}"),
    (
        rf"\$(?=\.?\d)(?P<whole>{WHOLE})?(?:\.(?P<fraction>\d+))?"
        r"(?P<scale> (?:thousand|million|billion|trillion)\b)?",
        _money,
    ),
    (rf"(?<!\d)({WHOLE})(?i:st|nd|rd|th)\b", _ordinal),
    (rf"(?:{WHOLE}|(?<!\S)(?=\.\d))(?:\.\d+)*", _number),
    (r"\bDr\.", lambda _: "Doctor"),
    (r"\b(?P<half>(?i:[ap]\.m))\b\.?", _half),
)
