"""Numbers as words, in the ways that people say them."""

import functools
import re
import unicodedata

from unicode_rbnf import RbnfEngine

MAX_CARDINAL_DIGITS = 15

WHOLE = r"(?:\d{1,3}(?:[,'’]\d{3})+(?!\d)|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)|\d+)"
NUMBER = rf"(?:{WHOLE}(?:\.\d+)?|\.\d+)"
# Beside a unit or a currency, "3,75" can only be a decimal.
AMOUNT = rf"(?:(?<![\d,])(?:\d{{1,3}}(?:\.\d{{3}})+|\d+),\d\d?(?!\d|,\d)|{NUMBER})"
_SEPARATORS = str.maketrans("", "", ",'’")
_IN_LAKHS = re.compile(r"\d\d?(?:,\d\d)+,\d{3}")
_engine = functools.cache(RbnfEngine.for_language)


@functools.lru_cache(maxsize=4096)
def _words(number: int, form: str, locale: str = "en") -> str:
    said = _engine(locale).format_number(number, ruleset_names=[f"spellout-{form}"])
    return said.text.replace("-", " ")


def digits(text: str) -> str:
    """Each digit by itself. Other characters are passed over."""
    return " ".join(_words(unicodedata.digit(c), "cardinal") for c in text if c.isdigit())


def cardinal(number: str | int) -> str:
    """Read a number as a count: one thousand two hundred fifty."""
    bare = str(number).translate(_SEPARATORS)
    if len(bare) > MAX_CARDINAL_DIGITS:
        return digits(bare)
    return _words(int(bare), "cardinal", "en_IN" if _IN_LAKHS.fullmatch(str(number)) else "en")


def in_lakhs(number: str) -> str:
    """A match of AMOUNT with its digits grouped as in India, unless they are grouped already."""
    whole = re.match(r"[1-9]\d{5,}", number)
    if not whole:
        return number
    return re.sub(r"(?<=\d)(?=(?:\d\d)*\d{3}$)", ",", whole[0]) + number[whole.end() :]


def ordinal(number: str | int) -> str:
    """Read a number as a rank: twenty first."""
    bare = str(number).translate(_SEPARATORS)
    return _words(int(bare), "ordinal") if len(bare) <= MAX_CARDINAL_DIGITS else digits(bare)


def plain(number: str) -> str:
    """A match of AMOUNT as Python would write it."""
    if "," in number[-3:] and "." not in number[-3:]:
        return number.replace(".", "").replace(",", ".")
    return number.translate(_SEPARATORS)


def parts(number: str) -> tuple[str, str]:
    """The whole part of a match of AMOUNT, as `cardinal` takes it, and its decimals."""
    whole, _, fraction = plain(number).partition(".")
    return lakhs[0] if (lakhs := _IN_LAKHS.match(number)) else whole, fraction


def decimal(number: str) -> str:
    """A match of AMOUNT."""
    whole, fraction = parts(number)
    return phrase(whole and cardinal(whole), fraction and f"point {digits(fraction)}")


def pairs(number: str) -> str:
    """Read digits in pairs, as in years, rooms and house numbers: "1984", "204", "07"."""
    head, tail = number[:-2], number[-2:]
    if len(number) > 4 or (len(number) > 2 and not int(number[0])):
        return digits(number)
    is_early_in_millennium = len(head) == 2 and int(number) % 1000 < 10  # 2005
    if head and (not int(tail) or is_early_in_millennium):
        return cardinal(number) if int(number) % 1000 < 10 else f"{cardinal(head)} hundred"
    last = cardinal(tail)
    if len(tail) == 2 and int(tail) < 10:
        last = f"oh {last}" if int(tail) else "oh oh"
    return phrase(head and cardinal(head), last)


def in_pairs(number: str) -> str:
    """A match of NUMBER as a clinic says a strength or a pressure: "three twenty five"."""
    return pairs(number) if len(number) == 3 and number.isdigit() else decimal(number)


def plural(words: str) -> str:
    """The plural of a number word: "eighties", "thirds"."""
    if words.endswith("y"):
        return words[:-1] + "ies"
    return words + ("es" if words.endswith("x") else "s")


def letters(text: str) -> str:
    """Spelled out."""
    return " ".join(c for c in text.upper() if c.isalpha())


def phrase(*parts: str | None) -> str:
    """The parts that are there, with spaces between."""
    return " ".join(part for part in parts if part)
