"""Two numbers around a slash: a date, a fraction, a score, a strength or a blood pressure."""

from math import gcd

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import dates, fractions, say, units
from voicekit.text.rules.rule import DIGIT, END, GAP, Rule, RuleResult
from voicekit.text.vocabulary import CALENDAR, DETERMINERS, MONTHS, words

IDIOMS = {"24/7": "twenty four seven", "50/50": "fifty fifty", "20/20": "twenty twenty"}
_DATE_BEFORE = CALENDAR | words("on until till since through thru starting effective")
_FRACTION_BEFORE = classes.APPROXIMATIONS | words("add use cut fill eat ate = + − × ÷ *")
_FRACTION_AFTER = words("a an full empty off way done as = + − × ÷ * more less")
_CARDS = classes.CARDS | words("license licence passport cvv")


class _Pair:
    """What the figures allow, and the words that follow them."""

    def __init__(self, match: Match) -> None:
        self.a, self.b = match["a"], match["b"]
        self.top, self.bottom = (float(say.plain(number)) for number in (self.a, self.b))
        self.whole = self.a.isdigit() and self.b.isdigit() and len(self.a + self.b) < 8
        self.padded = self.whole and "0" in (self.a[0] * len(self.a[1:]), self.b[0])
        self.proper = self.whole and 0 < self.top < self.bottom and not self.padded
        usual = self.bottom <= 8 or self.bottom in (16, 32, 64)
        self.common = self.proper and usual and gcd(int(self.a), int(self.b)) == 1
        self.is_date = self.whole and dates.month_and_day(self.a, self.b) is not None
        self.ahead = match["ahead"].split() if match.groupdict().get("ahead") else []
        self.unit = self.ahead[0].lstrip("-") if self.ahead else ""
        self.next = self.unit.lower()


def _read(match: Match, context: Context) -> RuleResult | None:
    pair = _Pair(match)
    if pair.whole and len(pair.a) == 4 and pair.bottom in (pair.top + 1, (pair.top + 1) % 100):
        return None  # a season, as in 2008/09
    if found := _in_a_field(pair, context):
        return found
    kind = _kind(pair, context)
    if kind == "date":
        return kind, dates.in_figures(pair.a, pair.b, "", context) or ""
    if kind == "score":
        return kind, f"{say.decimal(pair.a)} out of {say.decimal(pair.b)}"
    if kind == "fraction" and pair.whole:
        if units.is_unit(pair.unit):
            return None  # for the units to read
        said = fractions.read(f"{pair.a}/{pair.b}")
        single = pair.next in classes.MEASURES and not evidence.counts(pair.next)
        adjective = context.after(DETERMINERS) or match["ahead"].startswith("-")
        return kind, fractions.before(said, pair.next, adjective) if single else said
    return "number", f"{say.decimal(pair.a)} {'over' if kind else 'slash'} {say.decimal(pair.b)}"


def _in_a_field(pair: _Pair, context: Context) -> RuleResult | None:
    top, bottom, both = pair.top, pair.bottom, (say.in_pairs(pair.a), say.in_pairs(pair.b))
    prescribed = evidence.after_drug(context) and evidence.is_dosing(context) and not pair.is_date
    if (prescribed or pair.next in classes.DOSE_UNITS) and not (pair.common and bottom <= 8):
        return "strength", ", ".join(both)
    typical = 90 <= top <= 250 and 40 <= bottom <= min(140, top - 15)
    stated = pair.next == "mmhg" or evidence.mentions(context, classes.PRESSURE_WORDS)
    if (stated and top > bottom >= 20) or (typical and bottom != 100):
        return "strength", " over ".join(both)
    if pair.whole and 1 <= top <= 12:
        month = MONTHS[int(top) - 1]
        if regex.fullmatch(r"(?:19|20)\d\d", pair.b) and (pair.padded or top > 1):
            return "date", f"{month} {say.pairs(pair.b)}"
        if len(pair.b) == 2 and bottom >= 20 and evidence.mentions(context, classes.EXPIRY_WORDS):
            # Otherwise "September twenty seven" serves for the day and for the year.
            is_year = bottom > 31 or evidence.mentions(context, _CARDS)
            return "date", f"{month} {say.pairs('20' * is_year + pair.b)}"
    splits = pair.next in classes.SPLIT_WORDS or evidence.mentions(context, classes.SPLIT_WORDS)
    if (top + bottom == 100 and splits) or evidence.mentions(context, classes.SIGHT_WORDS):
        return "number", " ".join(both)
    if top <= bottom and context.after(classes.POSITION_WORDS) and not pair.padded:
        return "number", " of ".join(both)
    idiom = IDIOMS.get(f"{pair.a}/{pair.b}")
    return (idiom and not context.after(_DATE_BEFORE) and ("number", idiom)) or None


def _kind(pair: _Pair, context: Context) -> str:
    """What the nearest evidence says. Where it disagrees, nothing is guessed."""
    measure = pair.next in classes.MEASURES or units.is_unit(pair.unit)
    plural = evidence.counts(pair.next) and not units.is_unit(pair.unit)
    taken = pair.common and context.after(classes.DOSING_WORDS - classes.DOSE_FORMS)
    if taken or (pair.proper and (pair.next == "of" or (measure and not plural))):
        return "fraction"
    for votes in (_beside(pair, context, plural), _around(pair, context)):
        possible = {
            "date": pair.is_date,
            "score": pair.top <= pair.bottom,
            "fraction": not pair.padded,
        }
        if kinds := [kind for kind, vote in votes.items() if vote and possible[kind]]:
            return kinds[0] if len(kinds) == 1 else ""
    return "fraction" if pair.common and not pair.is_date else ""


def _beside(pair: _Pair, context: Context, plural: bool) -> dict[str, object]:
    carried, introducer = evidence.carried(context), evidence.introducer(context)
    clock = pair.next in ("at", "from", "between") and regex.match(
        r"\d|noon", "".join(pair.ahead[1:])
    )
    named_day = carried == "weekday" or context.spoken.lower() in CALENDAR or pair.next in CALENDAR
    # "On 1/2 power": a noun that follows may be what the fraction is of.
    announced = context.after(_DATE_BEFORE) or introducer in classes.TIME_WORDS
    announced = announced and not (pair.common and evidence.is_noun(pair.next or None))
    asks = "".join(context.recent[-2:-1]).lower() in ("how", "what")  # "How about 2/3?"
    measures = plural and pair.common and pair.next in classes.MEASURES
    return {
        "date": clock or named_day or pair.padded or carried == "date" or announced,
        "score": carried == "score"
        or introducer in classes.SCORE_WORDS
        or pair.next in classes.SCORE_WORDS
        or (introducer in classes.GRADE_WORDS and not pair.common)
        or (plural and not measures and pair.bottom != pair.top + 1),
        "fraction": carried == "fraction"
        or (context.after(_FRACTION_BEFORE) and not asks)
        or introducer in classes.MATH_WORDS
        or pair.next in _FRACTION_AFTER
        or (measures and pair.next.rstrip("s") not in classes.PERIODS),
    }


def _around(pair: _Pair, context: Context) -> dict[str, object]:
    other = regex.match(r"(?:or|and|to|through|[-–]) ?(\d\d?)/(\d\d?)(?!\d)", " ".join(pair.ahead))
    paired = other and dates.month_and_day(*other.groups())
    dated = evidence.mentions(context, classes.TIME_WORDS, classes.EXPIRY_WORDS)
    compared = not classes.MATH_WORDS.isdisjoint(pair.ahead)
    timed = context.after(classes.TIME_PREPOSITIONS)
    return {
        "date": (dated and timed) if pair.common else (dated or timed or paired),
        "score": evidence.mentions(context, classes.SCORE_WORDS)
        or (pair.bottom == 100 and pair.proper),
        "fraction": compared
        or evidence.in_formula(context)
        or evidence.mentions(context, classes.MATH_WORDS)
        or (pair.common and (pair.next == "the" or evidence.is_dosing(context))),
    }


_AHEAD = rf"(?=(?P<ahead>(?:(?:{GAP}|(?=[-–\p{{L}}]))[^\s.,;:!?()]++){{0,2}}))"
RULES = (
    Rule(
        "fraction",
        [DIGIT],
        rf"(\d{{1,2}}/\d{{1,3}})(?i:nd|rd|th)s?{END}",
        lambda m, c: fractions.read(m[1]),
    ),
    Rule(
        "number",
        [DIGIT],
        rf"(?<![/\d])(?P<a>{say.NUMBER})/(?P<b>(?>{say.NUMBER}))(?![/:]\d){_AHEAD}",
        _read,
    ),
    Rule(
        "strength",
        [DIGIT],
        r"(\d{2,3}) / (\d{2,3})(?!\d)",
        lambda m, c: f"{say.in_pairs(m[1])} over {say.in_pairs(m[2])}",
        when=lambda c: evidence.mentions(c, classes.PRESSURE_WORDS),
    ),
)
