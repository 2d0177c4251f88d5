"""Numbers as they are written, whichever sign parts their thousands or their decimals."""

import unicodedata
from typing import NamedTuple

import regex

from voicekit.text.engine.context import Context
from voicekit.text.engine.rule import SPACE
from voicekit.text.languages.cldr.pack import MAX_DIGITS, Pack

# "2 100 mg" may be two doses of 100 mg, so a plain space does not join those.
_DOSE = r"(?![1-9] [1-9]\d\d ?[mµμ]c?[glL])"
GROUPED = rf"{_DOSE}[1-9]\d{{0,2}}(?:(?:{SPACE}|['’])\d{{3}}(?!\d))+"
NUMBER = rf"(?>(?:{GROUPED}|\d+)(?:[.,]\d+)*)"
_GLYPHS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_SLASHED = r"\d{1,3}[/⁄][1-9]\d{0,2}(?![\d/]|[.,]\d)"
FRACTION = rf"(?:(?:\d{{1,3}} )?{_SLASHED}|(?:\d{{1,3}} ?)?[{_GLYPHS}])"
_IN_LAKHS = regex.compile(r"([1-9]\d?(?:,\d\d)+,\d{3})(?:(\.)(\d+))?")  # as India groups digits
FIRST_SIGNS = frozenset(_GLYPHS)


class Figure(NamedTuple):
    """A number. One that is not surely whole or a decimal has only its `neutral` words."""

    whole: str
    sign: str = ""
    decimals: str = ""
    neutral: str = ""

    @property
    def integer(self) -> int | None:
        """The number's value, if it is a whole one that is read as a quantity."""
        plain = 0 < len(self.whole) <= MAX_DIGITS and (len(self.whole) == 1 or int(self.whole[0]))
        return int(self.whole) if plain and not self.sign else None

    @property
    def value(self) -> float:
        """Roughly."""
        return min(float(f"{self.whole or 2}.{self.decimals}"), 1e18)


def parse(text: str, pack: Pack, is_money: bool = False) -> Figure:
    """`text` is a match of NUMBER."""
    plain = regex.sub(r"[^\d.,]", "", text)
    parts, signs = regex.split("[.,]", plain), regex.findall("[.,]", plain)
    if not signs:
        return Figure(plain)
    if lakhs := _IN_LAKHS.fullmatch(text):
        return Figure(lakhs[1].replace(",", ""), lakhs[2] or "", lakhs[3] or "")
    in_threes = 0 < len(parts[0]) <= 3 and int(parts[0][0]) and plain == text
    if len(signs) == 1:
        groups = in_threes and len(parts[1]) == 3 and pack.groups_by(signs[0], parts[1], is_money)
        if groups is not None:
            return Figure("".join(parts)) if groups else Figure(parts[0], signs[0], parts[1])
    elif in_threes and len(set(signs[:-1])) == 1 and {*map(len, parts[1:-1])} == {3}:
        if signs[-1] != signs[0]:
            return Figure("".join(parts[:-1]), signs[-1], parts[-1])
        if len(parts[-1]) == 3:
            return Figure("".join(parts))
    named = (f"{pack.names[s]} {pack.whole(p)}" for s, p in zip(signs, parts[1:], strict=True))
    return Figure("", neutral=" ".join([pack.whole(parts[0]), *named]))


def said(figure: Figure, noun: str, pack: Pack, context: Context) -> str:
    """The number in words, agreeing with its noun if it has one."""
    if figure.neutral:
        return figure.neutral
    if figure.sign:
        parts = pack.whole(figure.whole), pack.decimal_word(figure.sign)
        return " ".join([*parts, pack.decimals(figure.decimals)])
    if noun and figure.integer is not None:
        return pack.counting(figure.integer, noun, context)
    return pack.whole(figure.whole)


def fraction_parts(text: str) -> tuple[int | None, int, int]:
    """The whole number, numerator and denominator in a match of FRACTION."""
    plain = unicodedata.normalize("NFKC", regex.sub(f"(?=[{_GLYPHS}])", " ", text))
    *whole, over, under = map(int, regex.findall(r"\d+", plain))
    return whole[0] if whole else None, over, under
