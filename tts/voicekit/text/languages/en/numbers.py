"""Ordinals, fractions, years, and any number that no other family has read."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, GAP, NEXT_WORD, Rule, RuleResult
from voicekit.text.languages.en import codes, evidence, fractions, phones, say
from voicekit.text.languages.en.vocabulary import tables, words


def _year(match: Match, context: Context) -> RuleResult:
    """A year, unless it counts something. "Fifteen twenty three" keeps the value of either."""
    noun, likely_year = match["next"], match[0] >= "1700" and not match[0].endswith("00")
    counted = noun in words.countable if likely_year else evidence.counts(noun)
    is_sum = context.kind is Kind.SYMBOL and context.spoken != "and"
    quantity = is_sum or evidence.introducer(context) in words.quantities
    vague = context.after(words.approximations) and match[0].endswith("00")
    is_count = counted and not context.after(words.year)
    if is_count or quantity or vague:
        return Kind.NUMBER, say.cardinal(match[0])
    return say.pairs(match[0])


def _scaled(match: Match, context: Context) -> str:
    """ "4K" may be a picture and "3M" a firm, so the letter stays unless something is counted."""
    sure = "." in match[1] or match[2] == "bn" or match["next"] in words.countable
    sure = sure or evidence.introducer(context) in words.quantities
    return (
        f"{say.decimal(match[1])} {tables.scales[match[2].lower()] if sure else match[2].upper()}"
    )


def _with_commas(match: Match, context: Context) -> str:
    """One word, since a comma between digits is no place to cut."""
    parts = match[0].split(",")
    if len(parts) == 2 and (match["next"] or "").lower() in words.measures - words.dose_forms:
        return f"{say.cardinal(parts[0])} point {say.digits(parts[1])}"
    said = (say.digits(part) if part[0] == "0" else say.cardinal(part) for part in parts)
    return (" comma " if len(parts) == 2 else ", ").join(said)


def _times(match: Match, context: Context) -> str:
    period = match["period"] and {"d": "day", "wk": "week"}.get(match["period"], match["period"])
    count = {"1": "once", "2": "twice"}.get(match[1]) if period or match["often"] else None
    in_range = context.kind is Kind.RANGE
    return say.phrase(
        count if count and not in_range else f"{say.decimal(match[1])} times",
        period and f"a {period}",
    )


# Before these "3x" is a factor; elsewhere it may be algebra.
_MULTIPLIED = r"(?:\p{Ll}{2,}er|more|less|as|the|speed|its|your|their|points|miles)"
_OFTEN = r"(?:a|per|each|daily|weekly|monthly)"
_WHOLE = r"(?!\d|[.,]\d)"
RULES = (
    Rule(Kind.ORDINAL, rf"({say.WHOLE})(?i:st|nd|rd|th){END}", lambda m, c: say.ordinal(m[1])),
    Rule(
        Kind.FRACTION,
        fractions.CERTAIN,
        lambda m, c: fractions.read(m[0]),
        at=[DIGIT, *fractions.GLYPHS],
    ),
    Rule(Kind.NUMBER, rf"({say.NUMBER})([kKmMB]|bn){END}{NEXT_WORD}", _scaled),
    Rule(
        Kind.TIMES,
        rf"({say.NUMBER}) ?[x×](?:/(?P<period>day|d|week|wk|month|year){END}"
        rf"|(?= (?:(?P<often>{_OFTEN})|{_MULTIPLIED}){END}))",
        _times,
    ),
    Rule(
        Kind.POWER,
        rf"(\d+\.\d+|\d)[eE]([-−+]?)(\d{{1,3}}){END}",
        lambda m, c: say.phrase(
            say.decimal(m[1]),
            "times ten to the power of",
            "" if m[2] in ("", "+") else "minus",
            say.cardinal(m[3]),
        ),
    ),
    Rule(Kind.OTHER, rf"50-50{END}", "fifty fifty"),
    Rule(Kind.OTHER, rf"24x7{END}", "twenty four seven"),
    Rule(Kind.OTHER, rf"(720|1080|1440)p{END}", lambda m, c: f"{say.pairs(m[1])} P"),
    phones.EMERGENCY,
    Rule(
        Kind.NUMBER,
        rf"\d{{1,3}}(?:(?:[\xa0\u202f\u2009]\d{{3}})+|(?: \d{{3}})* 000){_WHOLE}",
        lambda m, c: say.cardinal("".join(m[0].split())),
    ),
    Rule(Kind.YEAR, rf"\d{{3,4}}(?={GAP}(?:BCE?|AD|CE){END})", lambda m, c: say.pairs(m[0])),
    Rule(Kind.YEAR, rf"((?:1\d|20)\d\d)['’]s{END}", lambda m, c: f"{say.pairs(m[1])}'s"),
    Rule(Kind.YEAR, rf"(?:1\d|20)\d\d{_WHOLE}{NEXT_WORD}", _year),
    Rule(
        Kind.YEAR,
        rf"0\d{_WHOLE}",
        lambda m, c: say.pairs(m[0]),
        when=lambda c: c.kind is Kind.RANGE,
    ),
    Rule(Kind.NUMBER, rf"0\d+{_WHOLE}", lambda m, c: say.digits(m[0])),
    codes.LONG,
    Rule(Kind.NUMBER, rf"(?!{say.WHOLE}(?!\d|,\d))\d+(?:,\d+)++{NEXT_WORD}", _with_commas),
    Rule(Kind.NUMBER, rf"(\d{{1,2}})['’]s{END}", lambda m, c: say.plural(say.cardinal(m[1]))),
    Rule(
        Kind.NUMBER,
        rf"(?<![\w.!?)\"](?=\.)){say.NUMBER}",
        lambda m, c: say.decimal(m[0]),
        at=[DIGIT, "."],
    ),
)
