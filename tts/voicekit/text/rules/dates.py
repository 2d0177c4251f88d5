"""Dates and decades."""

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, GAP, NEXT_WORD, Rule, RuleResult, either
from voicekit.text.vocabulary import DETERMINERS, MONTHS, PREPOSITIONS, words

MONTH_NAMES = {form.lower(): name for name in MONTHS for form in (name, name[:3])}
MONTH_NAMES["sept"] = "September"

_DAYS_IN = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_BEFORE_DECADES = DETERMINERS - words("a an each every") | words("early mid late low high upper")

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


def _month_first(match: Match, context: Context) -> RuleResult | None:
    """One says "on May 2" of a day, so in "in May 2 doses" the number is a count."""
    month, bare = _month(match, context), match[0][-1].isdigit() and not match["year"]
    counted = bare and evidence.counts(match["next"]) and not match["until"]
    if month and counted and context.last.lower() == "in":
        return f"{month}, {say.cardinal(match['day'])}"
    return month and f"{month} {_days(match, '')}{_year(match['year'])}"


def _day_first(match: Match, context: Context) -> str | None:
    month = _month(match, context)
    if context.after(classes.LABEL_WORDS | classes.POSITION_WORDS) and not match["year"]:
        return None
    return month and f"{_the(context)}{_days(match, 'the ')} of {month}{_year(match['year'])}"


def month_and_day(first: str, second: str) -> tuple[int, int] | None:
    """The month comes first, as in the US, unless it cannot."""
    month, day = sorted((int(first), int(second))) if int(first) > 12 else (int(first), int(second))
    return (month, day) if 1 <= month <= 12 and 1 <= day <= _DAYS_IN[month - 1] else None


def in_figures(first: str, second: str, year: str | None, context: Context) -> str | None:
    """The words for a date, if it can be one."""
    if not (found := month_and_day(first, second)):
        return None
    month, day = MONTHS[found[0] - 1], say.ordinal(found[1])
    return (f"{month} {day}" if int(first) <= 12 else f"{_the(context)}{day} of {month}") + _year(
        year
    )


def _in_figures(match: Match, context: Context) -> str | None:
    """With a short year, 10-11-12 and 1/2/10 may also be a code or a series."""
    announced = context.after(classes.TIME_PREPOSITIONS) or evidence.mentions(
        context, classes.TIME_WORDS, classes.EXPIRY_WORDS
    )
    doubtful = match["sign"] == "-" or evidence.is_dosing(context)
    if len(match["year"]) == 2 and doubtful and not announced:
        return None
    said = in_figures(match["a"], match["b"], match["year"], context)
    return said and said + "," * match[0].endswith("T")


def _decade(match: Match, context: Context) -> str | None:
    """Two bare digits, as in "wait 30s", are seconds."""
    bare = len(match[0]) == 3 and not context.after(_BEFORE_DECADES)
    if bare and evidence.carried(context) != "decade":
        return None
    return say.plural(say.pairs(match["year"]).removeprefix("one "))


RULES = (
    Rule(
        "date",
        [DIGIT],
        rf"(?P<year>[12]\d{{3}})(?P<sign>[-/.])(?P<a>{_D})(?P=sign)(?P<b>{_D})(?:T(?=\d)|{END})",
        _in_figures,
    ),
    Rule(
        "date",
        [DIGIT],
        rf"(?P<a>{_D})(?P<sign>[-/.])(?P<b>{_D})(?P=sign)"
        rf"(?P<year>[12]\d{{3}}|(?<=[/-])\d\d){END}(?![-/.]\d)",
        _in_figures,
    ),
    Rule(
        "date",
        [DIGIT],
        rf"{_DAYS}(?:{GAP}(?:of{GAP})?|-){_MONTH}(?:{_DOT}(?:,?{GAP}|-){_YEAR})?(?!{GAP}\d\d?{END})",
        _day_first,
    ),
    Rule(
        "date",
        MONTH_NAMES,
        rf"{_MONTH}{_DOT}(?:{GAP}|-){_DAYS}{_WHOLE}(?!{GAP}?[ap]\.?m{END})"
        rf"(?:(?: ?,{GAP}?|{GAP}){_YEAR})?{NEXT_WORD}",
        _month_first,
    ),
    Rule(
        "date",
        MONTH_NAMES,
        rf"{_MONTH}{_DOT}{GAP}{_YEAR}",
        lambda m, c: f"{_month(m, c)} {say.pairs(m['year'])}",
    ),
    Rule("decade", [DIGIT, *"'’‘"], rf"['’‘]?(?P<year>(?:[12]\d|[1-9])?\d0)['’]?s{END}", _decade),
    Rule(
        "date",
        MONTH_NAMES,
        rf"(?=\p{{Lu}}){_MONTH}{_DOT} ?[-–] ?(?=\p{{Lu}}){_MONTH}(?!\.? \d\d?{END})",
        lambda m, c: " to ".join(MONTH_NAMES[month.lower()] for month in m.captures("month")),
    ),
    Rule(
        "month",
        (
            key
            for key, name in MONTH_NAMES.items()
            if key != name.lower() and key not in ("jan", "mar")
        ),
        rf"\p{{Lu}}\p{{Ll}}+{END}",
        lambda m, c: MONTH_NAMES[m[0].lower()],
        when=lambda c: c.after(PREPOSITIONS | DETERMINERS),
    ),
    Rule("short year", "'’‘", rf"(?<!\w)['’‘](\d\d){END}(?!['’])", lambda m, c: say.pairs(m[1])),
)


def fields(text: str, form: str, usual: str) -> tuple[str, str, str] | None:
    """The day, month and year. `form` gives the order, as "dmy" or "dd/mm/yyyy" does."""
    if not regex.fullmatch(r"\d{8}|\d{1,4}(?:[-/. ]\d{1,4}){0,2}", text):
        return None
    order, parts = "".join(dict.fromkeys(regex.findall("[dmy]", form))), regex.findall(r"\d+", text)
    if len(parts[0]) == 8:
        sizes = [4 if field == "y" else 2 for field in order or "ymd"]
        parts = [text[sum(sizes[:at]) :][:size] for at, size in enumerate(sizes)]
    order = order or _likely_order(parts, usual)
    if len(order) != len(parts) or "".join(parts) != regex.sub(r"\D", "", text):
        return None
    day, month, year = (dict(zip(order, parts, strict=True)).get(field, "") for field in "dmy")
    if not (0 < int(month or 1) <= 12 and month_and_day(month or "1", day or "1")):
        return None
    return day, month, year


def _likely_order(parts: list[str], usual: str) -> str:
    if len(parts[0]) == 4:
        return "ymd"[: len(parts)]
    if len(parts) == 2 and len(parts[1]) == 4:
        return "my"
    return ("dmy" if int(parts[0]) > 12 else usual)[: max(2, len(parts))]
