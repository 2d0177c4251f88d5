"""Dates and decades."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, GAP, Rule, either
from voicekit.text.vocabulary import MONTHS, PREPOSITIONS, WEEKDAYS

MONTH_NAMES = {form.lower(): name for name in MONTHS for form in (name, name[:3])}
MONTH_NAMES["sept"] = "September"
DAY_NAMES = {name[:n].lower(): name for name in WEEKDAYS for n in (3, 4, 5)}
DAY_NAMES = {key: name for key, name in DAY_NAMES.items() if len(key) == 3 or key[0] == "t"}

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
        return MONTH_NAMES[match["month"]] if context.after(PREPOSITIONS) else None
    return MONTH_NAMES[match["month"].lower()]


def _days(match: Match, article: str) -> str:
    until = match["until"] and f"to {article}{say.ordinal(match['until'])}"
    return say.phrase(say.ordinal(match["day"]), until)


def _year(year: str | None) -> str:
    return f", {say.pairs(year)}" if year else ""


def _the(context: Context) -> str:
    return "" if context.last.lower() == "the" else "the "


def _month_first(match: Match, context: Context) -> str | None:
    month = _month(match, context)
    return month and f"{month} {_days(match, '')}{_year(match['year'])}"


def _day_first(match: Match, context: Context) -> str | None:
    month = _month(match, context)
    return month and f"{_the(context)}{_days(match, 'the ')} of {month}{_year(match['year'])}"


def _in_figures(match: Match, context: Context) -> str | None:
    """The month comes first, as in the US, unless it cannot."""
    month, day, year = int(match["a"]), int(match["b"]), _year(match["year"])
    if month <= 12:
        return f"{MONTHS[month - 1]} {say.ordinal(day)}{year}"
    if day <= 12:
        return f"{_the(context)}{say.ordinal(month)} of {MONTHS[day - 1]}{year}"
    return None


def _decade(match: Match, context: Context) -> str:
    return say.plural(say.pairs(match["year"]).removeprefix("one "))


RULES = (
    Rule(
        "iso date",
        [DIGIT],
        rf"(?P<year>[12]\d{{3}})(?P<sign>[-/.])(?P<a>{_D})(?P=sign)(?P<b>{_D})(?:T(?=\d)|{END})",
        _in_figures,
    ),
    Rule(
        "date in figures",
        [DIGIT],
        rf"(?P<a>{_D})(?P<sign>[-/.])(?P<b>{_D})(?P=sign)"
        rf"(?P<year>[12]\d{{3}}|(?<=/|\d\d-\d\d-)\d\d){END}(?![-/.]\d)",
        _in_figures,
    ),
    Rule(
        "month and day in figures",
        [DIGIT],
        rf"(?P<a>{_D})/(?P<b>{_D})(?P<year>){_WHOLE}(?! (?:of|cup|inch))",
        _in_figures,
        when=lambda c: c.last.lower() in ("on", "due", "until", "dated") or c.spoken in WEEKDAYS,
    ),
    Rule(
        "day first",
        [DIGIT],
        rf"{_DAYS}(?:{GAP}(?:of{GAP})?|-){_MONTH}(?:{_DOT}(?:,?{GAP}|-){_YEAR})?(?!{GAP}\d\d?{END})",
        _day_first,
    ),
    Rule(
        "month first",
        MONTH_NAMES,
        rf"{_MONTH}{_DOT}(?:{GAP}|-){_DAYS}{_WHOLE}(?:(?: ?,{GAP}?|{GAP}){_YEAR})?",
        _month_first,
    ),
    Rule(
        "month and year",
        MONTH_NAMES,
        rf"{_MONTH}{_DOT}{GAP}{_YEAR}",
        lambda m, c: f"{_month(m, c)} {say.pairs(m['year'])}",
    ),
    Rule(
        "weekday",
        DAY_NAMES,
        rf"\p{{Lu}}\p{{Ll}}+(?=\.?,? (?:\d|(?i:{either(MONTH_NAMES)})\.? \d)"
        rf"|\.? ?[-–] ?[MTWFS][a-z]{{2,4}}{END})"
        rf"|(?<=[MTWFS][a-z]{{2,4}}\.? ?[-–] ?)\p{{Lu}}\p{{Ll}}+",
        lambda m, c: DAY_NAMES.get(m[0].lower()),
    ),
    Rule("decade", [DIGIT, *"'’‘"], rf"['’‘]?(?P<year>(?:[12]\d|[1-9])?\d0)['’]?s{END}", _decade),
    Rule("short year", "'’‘", rf"(?<!\w)['’‘](\d\d){END}(?!['’])", lambda m, c: say.pairs(m[1])),
)
