"""Dates and decades."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, GAP, NEXT_WORD, Rule, RuleResult, either
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import MONTHS, words
from voicekit.text.languages.tagged import DAYS_IN

MONTH_NAMES = {form.lower(): name for name in MONTHS for form in (name, name[:3])}
MONTH_NAMES["sept"] = "September"

_BEFORE_DECADES = words.determiners - {"a", "an", "each", "every"} | {
    "early",
    "mid",
    "late",
    "low",
    "high",
    "upper",
}

_MONTH = rf"(?P<month>(?i:{either(MONTH_NAMES)}))(?!\p{{L}})"
_DOT = r"(?:(?<!(?i:may|june|july|\p{L}{5}))\.)?"  # only after a month that is cut short
_D = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?i:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_D}){_TH}(?: ?[-–] ?(?P<until>{_D}){_TH})?"
_WHOLE = rf"{END}(?![.,:/]\d|%)"
_YEAR = rf"(?P<year>[12]\d{{3}}){_WHOLE}"


def _month(match: Match, context: Context) -> str | None:
    """None if it is more likely a verb: "all 5 may go"."""
    if match["month"] in ("may", "march", "mar") and not match["year"]:
        return MONTH_NAMES[match["month"]] if context.after(words.prepositions) else None
    return MONTH_NAMES[match["month"].lower()]


def _days(match: Match, article: str) -> str:
    until = match["until"] and f"to {article}{say.ordinal(match['until'])}"
    return say.phrase(say.ordinal(match["day"]), until)


def _year(year: str | None) -> str:
    return f", {say.pairs(year)}" if year else ""


def _the(context: Context) -> str:
    return "" if context.last.lower() == "the" else "the "


def _month_first(match: Match, context: Context) -> RuleResult | None:
    """One says "on May 2" of a day, so in "in May 2 doses" the number is a count."""
    month, bare = _month(match, context), match[0][-1].isdigit() and not match["year"]
    counted = bare and evidence.counts(match["next"]) and not match["until"]
    if month and counted and context.last.lower() == "in":
        return f"{month}, {say.cardinal(match['day'])}"
    return month and f"{month} {_days(match, '')}{_year(match['year'])}"


def _day_first(match: Match, context: Context) -> str | None:
    month = _month(match, context)
    if context.after(words.labels | words.position) and not match["year"]:
        return None
    return month and f"{_the(context)}{_days(match, 'the ')} of {month}{_year(match['year'])}"


def month_and_day(first: str, second: str, day_first: bool = False) -> tuple[int, int] | None:
    """Take two numbers as a month and a day, in the region's order if that can be."""
    month, day = map(int, (second, first) if day_first else (first, second))
    month, day = (day, month) if month > 12 else (month, day)
    return (month, day) if 1 <= month <= 12 and 1 <= day <= DAYS_IN[month - 1] else None


def in_figures(
    first: str, second: str, year: str | None, context: Context, year_first: bool = False
) -> str | None:
    """The words for a date, if it can be one. They are in the order that it was written in."""
    day_first = context.day_first and not year_first
    if not (found := month_and_day(first, second, day_first)):
        return None
    month, day = MONTHS[found[0] - 1], say.ordinal(found[1])
    if int(first) > 12 or (day_first and int(second) <= 12):
        return f"{_the(context)}{day} of {month}{_year(year)}"
    return f"{month} {day}{_year(year)}"


def _in_figures(match: Match, context: Context) -> str | None:
    """With a short year, 10-11-12 and 1/2/10 may also be a code or a series."""
    announced = context.after(words.time_prepositions) or evidence.mentions(
        context, words.time, words.expiry
    )
    doubtful = match["sign"] == "-" or evidence.is_dosing(context)
    if len(match["year"]) == 2 and doubtful and not announced:
        return None
    year_first = match.start("year") == match.start()
    said = in_figures(match["a"], match["b"], match["year"], context, year_first)
    return f"{said}," if said and match[0].endswith("T") else said


def _decade(match: Match, context: Context) -> str | None:
    """Two bare digits, as in "wait 30s", are seconds."""
    bare = len(match[0]) == 3 and not context.after(_BEFORE_DECADES)
    if bare and evidence.carried(context) is not Kind.DECADE:
        return None
    return say.plural(say.pairs(match["year"]).removeprefix("one "))


RULES = (
    Rule(
        Kind.DATE,
        rf"(?P<year>[12]\d{{3}})(?P<sign>[-/.])(?P<a>{_D})(?P=sign)(?P<b>{_D})(?:T(?=\d)|{END})",
        _in_figures,
    ),
    Rule(
        Kind.DATE,
        rf"(?P<a>{_D})(?P<sign>[-/.])(?P<b>{_D})(?P=sign)"
        rf"(?P<year>[12]\d{{3}}|(?<=[/-])\d\d){END}(?![-/.]\d)",
        _in_figures,
    ),
    Rule(
        Kind.DATE,
        rf"{_DAYS}(?:{GAP}(?:of{GAP})?|-){_MONTH}(?:{_DOT}(?:,?{GAP}|-){_YEAR})?(?!{GAP}\d\d?{END})",
        _day_first,
    ),
    Rule(
        Kind.DATE,
        rf"{_MONTH}{_DOT}(?:{GAP}|-){_DAYS}{_WHOLE}(?!{GAP}?[ap]\.?m{END})"
        rf"(?:(?: ?,{GAP}?|{GAP}){_YEAR})?{NEXT_WORD}",
        _month_first,
        at=MONTH_NAMES,
    ),
    Rule(
        Kind.DATE,
        rf"{_MONTH}{_DOT}{GAP}{_YEAR}",
        lambda m, c: f"{_month(m, c)} {say.pairs(m['year'])}",
        at=MONTH_NAMES,
    ),
    Rule(
        Kind.DECADE,
        rf"['’‘]?(?P<year>(?:[12]\d|[1-9])?\d0)['’]?s{END}",
        _decade,
        at=[DIGIT, *"'’‘"],
    ),
    Rule(
        Kind.DATE,
        rf"(?=\p{{Lu}}){_MONTH}{_DOT} ?[-–] ?(?=\p{{Lu}}){_MONTH}(?!\.? \d\d?{END})",
        lambda m, c: " to ".join(MONTH_NAMES[month.lower()] for month in m.captures("month")),
        at=MONTH_NAMES,
    ),
    Rule(
        Kind.OTHER,
        rf"\p{{Lu}}\p{{Ll}}+{END}",
        lambda m, c: MONTH_NAMES[m[0].lower()],
        at=(
            key
            for key, name in MONTH_NAMES.items()
            if key != name.lower() and key not in ("jan", "mar")
        ),
        when=lambda c: c.after(words.prepositions | words.determiners),
    ),
    Rule(Kind.OTHER, rf"(?<!\w)['’‘](\d\d){END}(?!['’])", lambda m, c: say.pairs(m[1]), at="'’‘"),
)
