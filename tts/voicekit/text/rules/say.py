"""Numbers as words, in the ways that people say them."""

import functools
import unicodedata

from num2words import num2words

MAX_CARDINAL_DIGITS = 15

WHOLE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)|\d+)"
NUMBER = rf"(?:{WHOLE}(?:\.\d+)?|\.\d+)"


@functools.lru_cache(maxsize=4096)
def _words(number: int, form: str) -> str:
    text: str = num2words(number, to=form)
    return text.replace(" and ", " ").replace(",", "").replace("-", " ")


def digits(text: str) -> str:
    """Each digit by itself. Other characters are passed over."""
    return " ".join(_words(unicodedata.digit(c), "cardinal") for c in text if c.isdigit())


def cardinal(number: str | int) -> str:
    """As a count: one thousand two hundred fifty."""
    plain = str(number).replace(",", "")
    return _words(int(plain), "cardinal") if len(plain) <= MAX_CARDINAL_DIGITS else digits(plain)


def ordinal(number: str | int) -> str:
    """As a rank: twenty first."""
    plain = str(number).replace(",", "")
    return _words(int(plain), "ordinal") if len(plain) <= MAX_CARDINAL_DIGITS else digits(plain)


def decimal(number: str) -> str:
    """A match of NUMBER."""
    whole, _, fraction = number.partition(".")
    return phrase(whole and cardinal(whole), fraction and f"point {digits(fraction)}")


def pairs(number: str) -> str:
    """As in years, rooms and house numbers: "1984", "204", "07"."""
    head, tail = number[:-2], number[-2:]
    if len(number) > 4 or (len(number) > 2 and not int(number[0])):
        return digits(number)
    if head and (not int(tail) or (len(head) == 2 and int(number) % 1000 < 10)):
        return cardinal(number) if int(number) % 1000 < 10 else f"{cardinal(head)} hundred"
    oh = len(tail) == 2 and int(tail) < 10
    return phrase(
        head and cardinal(head), "oh" * oh, cardinal(tail) if int(tail) or not oh else "oh"
    )


def plural(words: str) -> str:
    """Of a number word: "eighties", "thirds"."""
    if words.endswith("y"):
        return words[:-1] + "ies"
    return words + ("es" if words.endswith("x") else "s")


def letters(text: str) -> str:
    """Spelled out."""
    return " ".join(c for c in text.upper() if c.isalpha())


def phrase(*parts: str | None) -> str:
    """The parts that are there, with spaces between."""
    return " ".join(part for part in parts if part)
