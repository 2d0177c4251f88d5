"""Any other language: numbers are the phonemizer's to read, and no sign is dropped."""

from collections.abc import Sequence

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import (
    AFTER_OPENING_QUOTE,
    ANY_SYMBOL,
    ANY_WORD,
    DIGIT,
    LETTER,
    UNSPACED_RUN,
    Rule,
    Table,
    as_written,
)
from voicekit.text.languages import tagged
from voicekit.text.languages.en.stops import EnglishStops
from voicekit.text.languages.plain_amounts import Amounts
from voicekit.text.markup.pictures import NO, YES

words, _, rows = word_lists.beside(__file__)

SAME_SIGN = {"<=": "≤", ">=": "≥", "!=": "≠", "+/-": "±", "->": "→", "=>": "→", "==": "=", "⁄": "/"}
OUT_OF = r"(?<=\d[.,]\d)/(?=(?:5|10)(?![\d/]))"  # a rating, as in 4.8/5
_PART = rf"(?:{LETTER}|\p{{N}}){{1,100}}+"
_WORD = rf"{_PART}(?:(?:['’]|-(?!\d)|(?<=\d)[.,:](?=\d)|\.(?=\p{{Ll}}|\p{{Lu}}\.)){_PART})*"
_MINUS = rf"(?:(?<![^\s(\[\p{{Sc}}])|{AFTER_OPENING_QUOTE})(?<!\d\p{{Sc}})-(?=\p{{Sc}}?\d)"
_SIGN = rf"[<>!]=|{_MINUS}|" + r"([\p{Sm}\p{Sc}\p{So}^\p{No}\p{Nl}%‰&@§#*/_])\1*"


class Plain(EnglishStops):
    """Many languages share English's abbreviations, such as "Dr." and "etc."."""

    reads_numbers = False

    def __init__(self, code: str, region: str) -> None:
        ordinal = Rule(Kind.ORDINAL, r"\d\d?\.(?= \p{L})", as_written)
        word = Rule(Kind.WORD, _WORD, as_written, at=[ANY_WORD, DIGIT])
        sign = sign_rule(rows.comparisons.get(code, ()))
        ordinals = [ordinal] if code in words.dotted_ordinals else []
        long = Rule(Kind.CODE, r"(\d{1,20}[.,]\d)?(\d{21,})", _in_groups)
        to, slash = rows.links.get(code, ("", ""))
        amounts = Amounts(code, region, to, slash).rules()
        self.rules = Table([*ordinals, long, *amounts, word, UNSPACED_RUN, sign])


def _in_groups(match: Match, context: Context) -> str:
    """Too many digits for one number, set apart so that they can be cut between."""
    return f"{match[1] or ''} {tagged.spelled(match[2], str)}".lstrip()


def tick_rule(yes: str, no: str) -> Rule:
    """Ticks and crosses are answers. But a tick after a finished sentence is decoration."""

    def read(match: Match, context: Context) -> str:
        if match[0][0] in YES and not context.count and not context.line_empty:
            return ""
        return f", {yes if match[0][0] in YES else no},"

    return Rule(Kind.SYMBOL, r"(.)\1*", read, at=YES + NO)


def inch_rule(name: str) -> Rule:
    """A quotation mark after a digit, where no quotation is open."""
    return Rule(Kind.SYMBOL, r'(?<=\d)["”″]', name, at='"”″', when=lambda c: '"' not in c.quotes)


def sign_rule(comparisons: Sequence[str] = ()) -> Rule:
    """Each sign is a word of its own, so that it can be named if the phonemizer has no sound."""
    names = dict(zip("<>≤≥", comparisons, strict=False))

    def read(match: Match, context: Context) -> str:
        sign = SAME_SIGN.get(match[0]) or match[0][0].replace("-", "−")
        return names.get(sign, sign)

    return Rule(Kind.SYMBOL, _SIGN, read, at=[ANY_SYMBOL])
