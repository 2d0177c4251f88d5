"""Fractions, which stand alone or before a unit. slashes.py decides whether 3/4 is one."""

import unicodedata

import regex

from voicekit.text.languages.en import say

GLYPHS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
# These can be nothing else.
CERTAIN = (
    r"(?:\d{1,3}[ -](?:1/[2-8]|2/[3-8]|3/[4-8]|4/[5-8]|5/[6-8]|[67]/8|1?[13579]/(?:16|32))"
    r"(?!\d|[/.,]\d)"
    rf"|(?:\d{{1,3}} +)?\d{{1,3}}⁄\d{{1,4}}(?!\d)|(?:\d{{1,9}} ?)?[{GLYPHS}])"
)
FRACTION = rf"(?:{CERTAIN}|\d{{1,3}}/\d{{1,4}}(?!\d|[/.,]\d))"


def read(text: str) -> str:
    """The words for a match of FRACTION."""
    plain = unicodedata.normalize("NFKC", regex.sub(f"(?=[{GLYPHS}])", " ", text))
    *whole, top, bottom = (int(number) for number in regex.findall(r"\d+", plain))
    # "Twenty thirtieths" and "twenty firsts" would be hard to tell from one number.
    has_plain_name = 2 <= bottom <= 20 or bottom in (32, 64, 100, 1000)
    if not has_plain_name or top >= max(bottom, 10):
        said = f"{say.cardinal(top)} over {say.cardinal(bottom)}"
        return f"{say.cardinal(whole[0])} and {said}" if whole else said
    part = {2: "half", 4: "quarter"}.get(bottom) or say.ordinal(bottom).removeprefix("one ")
    if top != 1:
        part = "halves" if bottom == 2 else part + "s"
    if not whole:
        return f"{say.cardinal(top)} {part}"
    count = say.cardinal(top) if top != 1 else "an" if part[0] == "e" else "a"
    return f"{say.cardinal(whole[0])} and {count} {part}"


def before(words: str, noun: str, as_adjective: bool) -> str:
    """What goes before a singular noun: "half a", "three quarters of an"; or "a *half* hour"."""
    if as_adjective:
        return "half" if words == "one half" else words.removesuffix("s")
    article = "an" if noun[0] in "aeio" or noun.startswith("hour") else "a"
    return f"half {article}" if words == "one half" else f"{words} of {article}"
