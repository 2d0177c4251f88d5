"""Signs between two numbers or words: a dash, an x, a colon or a slash."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import AFTER_OPENING_QUOTE, END, PAUSE, SPACE, Rule, RuleResult
from voicekit.text.languages.en import dates, evidence, say, units
from voicekit.text.languages.en.vocabulary import WEEKDAYS, words

OPERAND = r"[$€£¥]?\.?\d"
_NUMERIC = {
    Kind.NUMBER,
    Kind.YEAR,
    Kind.DECADE,
    Kind.MONEY,
    Kind.UNIT,
    Kind.TIME,
    Kind.FRACTION,
    Kind.ORDINAL,
    Kind.LABEL,
    Kind.DATE,
    Kind.VERSION,
    Kind.POWER,
}


def after_number(context: Context) -> bool:
    """Whether a number stands just before."""
    return context.kind in _NUMERIC and bool(context.last)


def _unit_before(context: Context) -> str:
    return regex.sub(r"^[\d\W]+", "", context.last).lower() or context.last[-1:]


def _dash(match: Match, context: Context) -> RuleResult:
    """A range has the same kind of thing at both ends."""
    spaced, following = " " in match[0], (match["unit"] or "").lower()
    if match["sum"] or context.kind is Kind.POWER:
        return Kind.SYMBOL, "minus"
    if not match["high"]:
        return "to"
    if regex.fullmatch(say.NUMBER, context.last) and context.kind in (
        Kind.NUMBER,
        Kind.YEAR,
        Kind.LABEL,
    ):
        return _between_numbers(match, context)
    if spaced and evidence.in_formula(context):
        return Kind.SYMBOL, "minus"
    alike: dict[Kind | None, object] = {
        Kind.MONEY: match["currency"],
        Kind.TIME: following in words.after_hour,
        Kind.UNIT: following == _unit_before(context),
        Kind.DATE: following in ("/", "-") or following in dates.MONTH_NAMES,
    }
    return "to" if not spaced or alike.get(context.kind, True) else PAUSE


def _between_numbers(match: Match, context: Context) -> RuleResult:
    """A range rises, and not too steeply. Scores, hours and the years of a season need not."""
    spaced, following = " " in match[0], match["unit"] or ""
    low, high = float(say.plain(context.last)), float(say.plain(match["high"]))
    before = "".join(context.recent[-2:-1])
    if spaced and before.lower() in words.position | words.labels:
        return PAUSE
    if low < high and (evidence.counts(following) or units.is_unit(following)):
        return "to"
    if evidence.in_formula(context) and before.lower() not in words.before_range:
        return Kind.SYMBOL, "minus"
    years = context.kind is Kind.YEAR and (low < high or high < 100)
    listed = low < high and evidence.counts(before.lower())  # "problems 1-15"
    model = low >= 100 and context.count > 2 and before.istitle()  # "Boeing 737-800"
    is_plausible_end = high <= 10 * max(low, 1) or high % 10 == 0
    rises = low < high and is_plausible_end and not model
    scored = evidence.mentions(context, words.score, words.ratio) or following in words.score
    hours = max(low, high) <= 12 and evidence.mentions(context, words.time, words.phone)
    is_range = years or rises or listed or hours
    announced = following.lower() in words.after_hour or before.lower() in words.before_range
    if is_range or scored or announced:
        return "to"
    if spaced:
        return PAUSE if following.isalpha() else (Kind.SYMBOL, "minus")
    return Kind.SYMBOL, "dash"


def _negative(match: Match, context: Context) -> str:
    """No dose is below zero, so after a drug's name the dash only parts the two."""
    named = evidence.looks_like_drug(context.last)
    return PAUSE if named and (match["unit"] or "").lower() in words.dose_units else "minus"


def _minus_in_algebra(match: Match, context: Context) -> str | None:
    last, before = context.last, behind(match).rstrip()
    after_variable = len(last) == 1 and last.islower() and last != "a"
    if after_variable or regex.search(r"\w\(\w*\)\Z", before):
        return "minus"  # after a variable or a call
    operand = after_number(context) or before.endswith(")")
    return "minus" if operand and (match["variable"] or evidence.in_formula(context)) else None


def _x(match: Match, context: Context) -> str | None:
    unit, glued = (match["unit"] or "").lower(), behind(match)[-1:] != " "
    if not after_number(context) or (
        context.kind is Kind.UNIT and unit.rstrip("s") in words.periods
    ):
        if unit.rstrip("s") in words.periods and evidence.is_dosing(context):
            return "for"
        item = len(context.last) > 2 and evidence.is_noun(context.last) and not match["sum"]
        return "times" if match[0] == "×" or (item and not evidence.in_formula(context)) else None
    sides = {unit, _unit_before(context)}
    measured = not sides.isdisjoint(words.lengths | set("\"”″'’′"))
    before = context.recent[-2].lower() if len(context.recent) > 1 else ""
    thing = (
        before in words.determiners | {"size", "x", "×"}
        and evidence.carried(context)
        and not match["sum"]
    )
    plain = match[0] != "×" and glued and not match["sum"] and not evidence.in_formula(context)
    sized = thing and (before not in ("x", "×") or context.recent[-4:-3] in (("a",), ("size",)))
    is_size = measured or sized or (plain and unit not in words.dose_units)
    return "by" if is_size else "times"


def _colon(match: Match, context: Context) -> str:
    """ "Psalm 23:1" is no ratio."""
    named = len(context.recent) > 1 and context.recent[-2].istitle() and context.count > 1
    ratio = evidence.mentions(context, words.ratio) or context.recent[-2:-1] in (
        ("A",),
        ("The",),
    )
    return PAUSE if named and not ratio else "to"


def _slash(match: Match, context: Context) -> str:
    has_operands = match["operand"] and context.last != "*"
    if has_operands and (match["sum"] or evidence.in_formula(context)):
        return "divided by"
    return "or" if context.after(words.alternatives) and not match["operand"] else "slash"


_SUM = r"(?P<sum>[-+×x*/ \d,.%$€£]*=)?"
RULES = (
    Rule(
        Kind.RANGE,
        rf"(?:(?<! )[-–]|[-–—]{SPACE}(?<= ..))(?=(?P<currency>[$€£¥])?(?P<high>(?>{say.NUMBER}))"
        rf"(?={_SUM})(?: ?(?P<unit>[%°:/-]|\p{{L}}++))?|present{END})",
        _dash,
        at="-–—",
        when=after_number,
    ),
    Rule(
        Kind.RANGE,
        r"[-–](?= ?[MTWFS][a-zA-Z]{2})",
        "to",
        at="-–",
        when=lambda c: c.spoken.title() in WEEKDAYS and c.last,
    ),
    Rule(
        Kind.RANGE,
        r"[-–](?= ?(?:[JFMASOND][a-z]{2,8}\.? \d|noon|midnight))",
        "to",
        at="-–",
        when=lambda c: c.kind in (Kind.DATE, Kind.TIME) and c.last,
    ),
    Rule(
        Kind.SYMBOL,
        rf"(?:(?<![^\s(\[{{=,:/×<>≤≥≈~+*^])|{AFTER_OPENING_QUOTE})"
        rf"[-–](?={OPERAND}[\d,.]* ?(?P<unit>\p{{L}}+)?)",
        _negative,
        at="-–",
    ),
    Rule(Kind.SYMBOL, r"(?<=[\s(])--(?=\p{L})|(?<!.)--(?=\p{L})", "dash dash", at="-"),
    Rule(
        Kind.SYMBOL,
        r"(?<![^\s(=])[-–](?=[\p{L}(])",
        lambda m, c: "minus" if evidence.in_formula(c) else "dash",
        at="-–",
        when=lambda c: c.count,
    ),
    Rule(
        Kind.SYMBOL,
        r"(?<= )[-–](?= (?:[\d(]|(?P<variable>[b-z])(?!\p{L})))|(?<=[\p{Ll})²³])-(?=\d)",
        _minus_in_algebra,
        at="-–",
    ),
    Rule(Kind.SYMBOL, r"(?<=(?<!\w)\p{Ll})--(?![\w-]| \w\w)", "minus minus", at="-"),
    Rule(
        Kind.CODE,
        rf"(?<=\p{{Ll}}):(\d{{4,5}}){END}",
        lambda m, c: f"colon {say.digits(m[1])}",
        at=":",
    ),
    Rule(
        Kind.SYMBOL,
        r"(?<= )[-–](?=[.,;?])",
        "minus",
        at="-–",
        when=lambda c: c.after(words.function),
    ),
    Rule(Kind.RANGE, r"(?<=\d):(?=\d)", _colon, at=":"),
    Rule(
        Kind.SYMBOL,
        rf"(?:×|(?<!\p{{L}}{{3}})[xX])(?= ?(?>{say.NUMBER})(?={_SUM})(?: ?[x×] ?(?>{say.NUMBER}))*"
        r" ?(?P<unit>[\"”″'’′]|\p{L}++)?)",
        _x,
        at="x×",
        when=lambda c: c.last or c.kind is Kind.SCHEDULE,
    ),
    Rule(Kind.RANGE, r"/(?=\d\d(?:\d\d)?(?!\d))", "to", at="/", when=lambda c: c.kind is Kind.YEAR),
    Rule(Kind.SYMBOL, rf"/(?=(?P<operand> ?[$(]?\d{_SUM}| ?\p{{L}}{END})?)", _slash, at="/"),
)
