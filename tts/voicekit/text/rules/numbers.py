"""Ordinals, fractions, years, and any number that no other family has read."""

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import codes, fractions, phones, say
from voicekit.text.rules.money import SCALES
from voicekit.text.rules.rule import DIGIT, END, GAP, NEXT_WORD, Rule, RuleResult


def _year(match: Match, context: Context) -> RuleResult:
    """A year, unless it counts something. "Fifteen twenty three" keeps the value of either."""
    noun, likely_year = match["next"], match[0] >= "1700" and not match[0].endswith("00")
    counted = noun in classes.COUNTABLE if likely_year else evidence.counts(noun)
    is_sum = context.rule == "symbol" and context.spoken != "and"
    quantity = is_sum or evidence.introducer(context) in classes.QUANTITIES
    vague = context.after(classes.APPROXIMATIONS) and match[0].endswith("00")
    if (counted and not context.after(classes.YEAR_WORDS)) or quantity or vague:
        return "number", say.cardinal(match[0])
    return say.pairs(match[0])


def _scaled(match: Match, context: Context) -> str:
    """ "4K" may be a picture and "3M" a firm, so the letter stays unless something is counted."""
    sure = "." in match[1] or match[2] == "bn" or match["next"] in classes.COUNTABLE
    sure = sure or evidence.introducer(context) in classes.QUANTITIES
    return f"{say.decimal(match[1])} {SCALES[match[2].lower()] if sure else match[2].upper()}"


def _with_commas(match: Match, context: Context) -> str:
    """One word, since a comma between digits is no place to cut."""
    parts = match[0].split(",")
    if len(parts) == 2 and (match["next"] or "").lower() in classes.MEASURES - classes.DOSE_FORMS:
        return f"{say.cardinal(parts[0])} point {say.digits(parts[1])}"
    said = (say.digits(part) if part[0] == "0" else say.cardinal(part) for part in parts)
    return (" comma " if len(parts) == 2 else ", ").join(said)


def _times(match: Match, context: Context) -> str:
    period = match["period"] and {"d": "day", "wk": "week"}.get(match["period"], match["period"])
    count = {"1": "once", "2": "twice"}.get(match[1]) if period or match["often"] else None
    in_range = context.rule == "range"
    return say.phrase(
        count if count and not in_range else f"{say.decimal(match[1])} times",
        period and f"a {period}",
    )


# Before these "3x" is a factor; elsewhere it may be algebra.
_MULTIPLIED = r"(?:\p{Ll}{2,}er|more|less|as|the|speed|its|your|their|points|miles)"
_OFTEN = r"(?:a|per|each|daily|weekly|monthly)"
_WHOLE = r"(?!\d|[.,]\d)"
RULES = (
    Rule(
        "ordinal", [DIGIT], rf"({say.WHOLE})(?i:st|nd|rd|th){END}", lambda m, c: say.ordinal(m[1])
    ),
    Rule(
        "fraction", [DIGIT, *fractions.GLYPHS], fractions.CERTAIN, lambda m, c: fractions.read(m[0])
    ),
    Rule("number", [DIGIT], rf"({say.NUMBER})([kKmMB]|bn){END}{NEXT_WORD}", _scaled),
    Rule(
        "times",
        [DIGIT],
        rf"({say.NUMBER}) ?[x×](?:/(?P<period>day|d|week|wk|month|year){END}"
        rf"|(?= (?:(?P<often>{_OFTEN})|{_MULTIPLIED}){END}))",
        _times,
    ),
    Rule(
        "power",
        [DIGIT],
        rf"(\d+\.\d+|\d)[eE]([-−+]?)(\d{{1,3}}){END}",
        lambda m, c: say.phrase(
            say.decimal(m[1]),
            "times ten to the power of",
            "minus" * (m[2] not in "+"),
            say.cardinal(m[3]),
        ),
    ),
    Rule("idiom", [DIGIT], rf"50-50{END}", "fifty fifty"),
    Rule("idiom", [DIGIT], rf"24x7{END}", "twenty four seven"),
    Rule("resolution", [DIGIT], rf"(720|1080|1440)p{END}", lambda m, c: f"{say.pairs(m[1])} P"),
    phones.EMERGENCY,
    Rule(
        "number",
        [DIGIT],
        rf"\d{{1,3}}(?:(?:[\xa0\u202f\u2009]\d{{3}})+|(?: \d{{3}})* 000){_WHOLE}",
        lambda m, c: say.cardinal("".join(m[0].split())),
    ),
    Rule("year", [DIGIT], rf"\d{{3,4}}(?={GAP}(?:BCE?|AD|CE){END})", lambda m, c: say.pairs(m[0])),
    Rule("year", [DIGIT], rf"((?:1\d|20)\d\d)['’]s{END}", lambda m, c: f"{say.pairs(m[1])}'s"),
    Rule("year", [DIGIT], rf"(?:1\d|20)\d\d{_WHOLE}{NEXT_WORD}", _year),
    Rule(
        "year",
        [DIGIT],
        rf"0\d{_WHOLE}",
        lambda m, c: say.pairs(m[0]),
        when=lambda c: c.rule == "range",
    ),
    Rule("number", [DIGIT], rf"0\d+{_WHOLE}", lambda m, c: say.digits(m[0])),
    codes.LONG,
    Rule("number", [DIGIT], rf"(?!{say.WHOLE}(?!\d|,\d))\d+(?:,\d+)++{NEXT_WORD}", _with_commas),
    Rule(
        "number",
        [DIGIT],
        rf"(\d{{1,2}})['’]s{END}",
        lambda m, c: say.plural(say.cardinal(m[1])),
    ),
    Rule(
        "number",
        [DIGIT, "."],
        rf"(?<![\w.!?)\"](?=\.)){say.NUMBER}",
        lambda m, c: say.decimal(m[0]),
    ),
)
