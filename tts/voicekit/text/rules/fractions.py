"""Fractions, which stand alone or before a unit."""

import unicodedata

import regex

from voicekit.text.rules import say

GLYPHS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
FRACTION = (
    rf"(?:(?:\d{{1,3}}[ -](?=\d\d?[/⁄]))?\d{{1,3}}[/⁄]\d{{1,4}}(?!\d|[/.,]\d)|(?:\d+ ?)?[{GLYPHS}])"
)
IDIOMS = {"24/7": "twenty four seven", "9/11": "nine eleven", "50/50": "fifty fifty"}
IDIOMS |= {"20/20": "twenty twenty"}


def read(text: str) -> str:
    """The words for a match of FRACTION."""
    if text in IDIOMS:
        return IDIOMS[text]
    plain = unicodedata.normalize("NFKC", regex.sub(f"(?=[{GLYPHS}])", " ", text))
    *whole, top, bottom = (int(number) for number in regex.findall(r"\d+", plain))
    is_score = top == bottom or (bottom == 10 and 1 < top < 10 and not whole)
    if is_score or bottom < 2 or (top > bottom and (bottom > 4 or top > 9)):  # "8/10", "120/80"
        link = "out of" if is_score else "over"
        return say.phrase(*map(say.cardinal, whole), say.cardinal(top), link, say.cardinal(bottom))
    part = {2: "half", 4: "quarter"}.get(bottom) or say.ordinal(bottom).removeprefix("one ")
    if top != 1:
        part = "halves" if bottom == 2 else part + "s"
    if not whole:
        return f"{say.cardinal(top)} {part}"
    count = say.cardinal(top) if top != 1 else "an" if part[0] == "e" else "a"
    return f"{say.cardinal(whole[0])} and {count} {part}"
