"""Signs between two numbers or words: a dash, an x, a colon or a slash."""

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match, behind
from voicekit.text.rules import dates, say, units
from voicekit.text.rules.rule import END, PAUSE, SPACE, Rule, RuleResult
from voicekit.text.vocabulary import DETERMINERS, FUNCTION_WORDS, WEEKDAYS, words

OPERAND = r"[$€£¥]?\.?\d"
_NUMERIC = words("number year decade money unit time fraction ordinal label date version power")
_RANGE_WORDS = words("from between pages pp ages aged range lines rows hours open scale")
_CLOCK = words(": am pm a p")
_CHANGES = words("change changed adjust adjustment delta net difference")
_EITHER = words("he him his she her yes true on pass male")


def after_number(context: Context) -> bool:
    """Whether a number stands just before."""
    return context.rule in _NUMERIC and bool(context.last)


def _unit_before(context: Context) -> str:
    return regex.sub(r"^[\d\W]+", "", context.last).lower() or context.last[-1:]


def _dash(match: Match, context: Context) -> RuleResult:
    """A range has the same kind of thing at both ends."""
    spaced, following = " " in match[0], (match["unit"] or "").lower()
    if match["sum"] or context.rule == "power":
        return "symbol", "minus"
    if not match["high"]:
        return "to"
    if regex.fullmatch(say.NUMBER, context.last) and context.rule in ("number", "year", "label"):
        return _between_numbers(match, context)
    if spaced and evidence.in_formula(context):
        return "symbol", "minus"
    alike = {
        "money": match["currency"],
        "time": following in _CLOCK,
        "unit": following == _unit_before(context),
        "date": following in ("/", "-") or following in dates.MONTH_NAMES,
    }
    return "to" if not spaced or alike.get(context.rule, True) else PAUSE


def _between_numbers(match: Match, context: Context) -> RuleResult:
    """A range rises, and not too steeply. Scores, hours and the years of a season need not."""
    spaced, following = " " in match[0], match["unit"] or ""
    low, high = float(say.plain(context.last)), float(say.plain(match["high"]))
    before = "".join(context.recent[-2:-1])
    if spaced and before.lower() in classes.POSITION_WORDS | classes.LABEL_WORDS:
        return PAUSE
    if low < high and (evidence.counts(following) or units.is_unit(following)):
        return "to"
    if evidence.in_formula(context) and before.lower() not in _RANGE_WORDS:
        return "symbol", "minus"
    years = context.rule == "year" and (low < high or high < 100)
    listed = low < high and evidence.counts(before.lower())  # "problems 1-15"
    model = low >= 100 and context.count > 2 and before.istitle()  # "Boeing 737-800"
    rises = low < high and (high <= 10 * max(low, 1) or high % 10 == 0) and not model
    scored = (
        evidence.mentions(context, classes.SCORE_WORDS, classes.RATIO_WORDS)
        or following in classes.SCORE_WORDS
    )
    hours = max(low, high) <= 12 and evidence.mentions(
        context, classes.TIME_WORDS, classes.PHONE_WORDS
    )
    if (
        years
        or rises
        or listed
        or scored
        or hours
        or following.lower() in _CLOCK
        or before.lower() in _RANGE_WORDS
    ):
        return "to"
    if spaced:
        return PAUSE if following.isalpha() else ("symbol", "minus")
    return "symbol", "dash"


def _negative(match: Match, context: Context) -> str:
    """No dose is below zero, so after a drug's name the dash only parts the two."""
    named = context.last.isalpha() and not context.after(FUNCTION_WORDS | _CHANGES)
    return PAUSE if named and (match["unit"] or "").lower() in classes.DOSE_UNITS else "minus"


def _minus_in_algebra(match: Match, context: Context) -> str | None:
    last, before = context.last, behind(match).rstrip()
    if (len(last) == 1 and last.islower() and last != "a") or regex.search(r"\w\(\w*\)\Z", before):
        return "minus"  # after a variable or a call
    operand = after_number(context) or before.endswith(")")
    return "minus" if operand and (match["variable"] or evidence.in_formula(context)) else None


def _x(match: Match, context: Context) -> str | None:
    unit, glued = (match["unit"] or "").lower(), behind(match)[-1:] != " "
    if not after_number(context) or (
        context.rule == "unit" and unit.rstrip("s") in classes.PERIODS
    ):
        if unit.rstrip("s") in classes.PERIODS and evidence.is_dosing(context):
            return "for"
        item = len(context.last) > 2 and evidence.is_noun(context.last) and not match["sum"]
        return "times" if match[0] == "×" or (item and not evidence.in_formula(context)) else None
    sides = {unit, _unit_before(context)}
    measured = not sides.isdisjoint(classes.LENGTHS | set("\"”″'’′"))
    before = context.recent[-2].lower() if len(context.recent) > 1 else ""
    thing = (
        before in DETERMINERS | words("size x ×") and evidence.carried(context) and not match["sum"]
    )
    plain = match[0] != "×" and glued and not match["sum"] and not evidence.in_formula(context)
    sized = thing and (before not in ("x", "×") or context.recent[-4:-3] in (("a",), ("size",)))
    return "by" if measured or sized or (plain and unit not in classes.DOSE_UNITS) else "times"


def _colon(match: Match, context: Context) -> str:
    """ "Psalm 23:1" is no ratio."""
    named = len(context.recent) > 1 and context.recent[-2].istitle() and context.count > 1
    ratio = evidence.mentions(context, classes.RATIO_WORDS) or context.recent[-2:-1] in (
        ("A",),
        ("The",),
    )
    return PAUSE if named and not ratio else "to"


def _slash(match: Match, context: Context) -> str:
    if match["operand"] and context.last != "*" and (match["sum"] or evidence.in_formula(context)):
        return "divided by"
    return "or" if context.after(_EITHER) and not match["operand"] else "slash"


_SUM = r"(?P<sum>[-+×x*/ \d,.]*=)?"
RULES = (
    Rule(
        "range",
        "-–—",
        rf"(?:(?<! )[-–]|[-–—]{SPACE}(?<= ..))(?=(?P<currency>[$€£¥])?(?P<high>(?>{say.NUMBER}))"
        rf"(?={_SUM})(?: ?(?P<unit>[%°:/-]|\p{{L}}++))?|present{END})",
        _dash,
        when=after_number,
    ),
    Rule(
        "range",
        "-–",
        r"[-–](?= ?[MTWFS][a-zA-Z]{2})",
        "to",
        when=lambda c: c.spoken.title() in WEEKDAYS and c.last,
    ),
    Rule(
        "range",
        "-–",
        r"[-–](?= ?(?:[JFMASOND][a-z]{2,8}\.? \d|noon|midnight))",
        "to",
        when=lambda c: c.rule in ("date", "time") and c.last,
    ),
    Rule(
        "symbol",
        "-–",
        rf"(?<![^\s(\[{{=,:/×<>≤≥≈~+*^])[-–](?={OPERAND}[\d,.]* ?(?P<unit>\p{{L}}+)?)",
        _negative,
    ),
    Rule("symbol", "-", r"(?<=[\s(])--(?=\p{L})|(?<!.)--(?=\p{L})", "dash dash"),
    Rule(
        "symbol",
        "-–",
        r"(?<![^\s(=])[-–](?=[\p{L}(])",
        lambda m, c: "minus" if evidence.in_formula(c) else "dash",
        when=lambda c: c.count,
    ),
    Rule(
        "symbol",
        "-–",
        r"(?<= )[-–](?= (?:[\d(]|(?P<variable>[b-z])(?!\p{L})))|(?<=[\p{Ll})²³])-(?=\d)",
        _minus_in_algebra,
    ),
    Rule("symbol", "-", r"(?<=(?<!\w)\p{Ll})--(?![\w-]| \w\w)", "minus minus"),
    Rule("code", ":", rf"(?<=\p{{Ll}}):(\d{{4,5}}){END}", lambda m, c: f"colon {say.digits(m[1])}"),
    Rule("symbol", "-–", r"(?<= )[-–](?=[.,;?])", "minus", when=lambda c: c.after(FUNCTION_WORDS)),
    Rule("range", ":", r"(?<=\d):(?=\d)", _colon),
    Rule(
        "symbol",
        "x×",
        rf"(?:×|(?<!\p{{L}}{{3}})[xX])(?= ?(?>{say.NUMBER})(?={_SUM})(?: ?[x×] ?(?>{say.NUMBER}))*"
        r" ?(?P<unit>[\"”″'’′]|\p{L}++)?)",
        _x,
        when=lambda c: c.last or c.rule == "schedule",
    ),
    Rule("range", "/", r"/(?=\d\d(?:\d\d)?(?!\d))", "to", when=lambda c: c.rule == "year"),
    Rule("symbol", "/", rf"/(?=(?P<operand> ?[$(]?\d{_SUM}| ?\p{{L}}{END})?)", _slash),
)
