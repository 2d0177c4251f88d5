"""Ordinals, fractions, years, and any number that no other family has read."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import fractions, say
from voicekit.text.rules.money import SCALES
from voicekit.text.rules.rule import DIGIT, END, GAP, Rule
from voicekit.text.rules.units import NOUN_FOLLOWS, counts
from voicekit.text.vocabulary import CALENDAR, words

MAX_BARE_DIGITS = 6  # with no commas, a longer number is a code unless it is round

_YEAR_CUES = CALENDAR | words("in since until till the year a an his her its their early late mid")
_COUNTED = words(
    "people men women children inhabitants residents households students members soldiers votes "
    "seats points units words pages calories steps times years days hours minutes seconds dollars "
    "euros pounds miles meters metres kilometers kilometres feet acres tons tonnes"
)
_COUNT_CUES = words("about approximately nearly almost over than only some roughly")


def _year(match: Match, context: Context) -> str | None:
    """A year, unless it counts something: "1500 people"."""
    noun, likely_year = match["noun"], match[0] >= "1700" and not match[0].endswith("00")
    counted = (noun in _COUNTED if likely_year else counts(noun)) and not context.after(_YEAR_CUES)
    is_sum = context.rule == "symbol" and context.spoken != "and"
    vague = context.after(_COUNT_CUES) and match[0].endswith("00")
    counted = counted or (
        "population" in context.recent[-2:-1] and context.last in ("of", "was", "is")
    )
    return None if counted or is_sum or vague else say.pairs(match[0])


def _long(match: Match, context: Context) -> str:
    number = match[0]
    counted = counts(match["noun"]) or number.endswith("000") or len(number) <= MAX_BARE_DIGITS
    return say.cardinal(number) if counted else say.digits(number)


def _scaled(match: Match, context: Context) -> str | None:
    if match[0] in ("4K", "8K", "3M") or (match[2] == "B" and "." not in match[1]):
        return None
    return f"{say.decimal(match[1])} {SCALES[match[2].lower()]}"


def _list(match: Match, context: Context) -> str:
    """One word, since a comma between digits is no place to cut."""
    return " ".join(map(say.cardinal, match[0].split(",")))


# Before these "3x" is a factor; elsewhere it may be algebra.
_MULTIPLIED = r"(?:\p{Ll}{2,}er|more|less|as|the|a|per|daily|speed|its|your|their)"
_WHOLE = r"(?!\d|[.,]\d)"
RULES = (
    Rule(
        "ordinal", [DIGIT], rf"({say.WHOLE})(?i:st|nd|rd|th){END}", lambda m, c: say.ordinal(m[1])
    ),
    Rule(
        "fraction",
        [DIGIT, *fractions.GLYPHS],
        rf"(?<!/)({fractions.FRACTION})(?:(?i:nd|rd|th)s?{END})?",
        lambda m, c: fractions.read(m[1]),
    ),
    Rule("number", [DIGIT], rf"({say.NUMBER})([kKMB]|bn){END}", _scaled),
    Rule(
        "number",
        [DIGIT],
        rf"({say.NUMBER})[x×](?= {_MULTIPLIED}{END})",
        lambda m, c: f"{say.decimal(m[1])} times",
    ),
    Rule("idiom", [DIGIT], rf"50-50{END}", "fifty fifty"),
    Rule("resolution", [DIGIT], rf"(720|1080|1440)p{END}", lambda m, c: f"{say.pairs(m[1])} P"),
    Rule("year", [DIGIT], rf"\d{{3,4}}(?={GAP}(?:BCE?|AD|CE){END})", lambda m, c: say.pairs(m[0])),
    Rule(
        "year",
        [DIGIT],
        rf"\d{{3}}{_WHOLE}",
        lambda m, c: say.pairs(m[0]),
        when=lambda c: c.last == "AD",
    ),
    Rule("year", [DIGIT], rf"((?:1\d|20)\d\d)['’]s{END}", lambda m, c: f"{say.pairs(m[1])}'s"),
    Rule("year", [DIGIT], rf"(?:1\d|20)\d\d{_WHOLE}(?:{NOUN_FOLLOWS})?", _year),
    Rule(
        "year",
        [DIGIT],
        rf"0\d{_WHOLE}",
        lambda m, c: say.pairs(m[0]),
        when=lambda c: c.rule == "range",
    ),
    Rule("number", [DIGIT], rf"0\d+{_WHOLE}", lambda m, c: say.digits(m[0])),
    Rule("number", [DIGIT], rf"\d{{5,}}{_WHOLE}(?:{NOUN_FOLLOWS})?", _long),
    Rule("number", [DIGIT], rf"(?!{say.WHOLE}(?!\d|,\d))\d+(?:,\d+)+", _list),
    Rule(
        "number",
        [DIGIT],
        rf"(\d{{1,2}})['’]?s{END}",
        lambda m, c: say.plural(say.cardinal(m[1])),
    ),
    Rule(
        "number",
        [DIGIT, "."],
        rf"(?<![\w.!?)\"](?=\.)){say.NUMBER}",
        lambda m, c: say.decimal(m[0]),
    ),
)
