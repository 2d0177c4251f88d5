"""Two numbers around a slash: a date, a fraction, a score, a strength or a blood pressure."""

from math import gcd

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, Rule, RuleResult
from voicekit.text.languages.en import dates, evidence, fractions, say, units
from voicekit.text.languages.en.vocabulary import MONTHS, tables, words

_DATE_BEFORE = words.calendar | words.before_date
_FRACTION_BEFORE = words.approximations | words.before_fraction
_CARDS = words.cards | {"license", "licence", "passport", "cvv"}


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
    if kind is Kind.DATE:
        return kind, dates.in_figures(pair.a, pair.b, "", context) or ""
    if kind is Kind.SCORE:
        return kind, f"{say.decimal(pair.a)} out of {say.decimal(pair.b)}"
    if kind is Kind.FRACTION and pair.whole:
        if units.is_unit(pair.unit):
            return None  # for the units to read
        said = fractions.read(f"{pair.a}/{pair.b}")
        single = pair.next in words.measures and not evidence.counts(pair.next)
        adjective = context.after(words.determiners) or match["ahead"].startswith("-")
        return kind, fractions.before(said, pair.next, adjective) if single else said
    return Kind.NUMBER, f"{say.decimal(pair.a)} {'over' if kind else 'slash'} {say.decimal(pair.b)}"


def _in_a_field(pair: _Pair, context: Context) -> RuleResult | None:
    top, bottom, both = pair.top, pair.bottom, (say.in_pairs(pair.a), say.in_pairs(pair.b))
    prescribed = evidence.after_drug(context) and evidence.is_dosing(context) and not pair.is_date
    is_fraction = pair.common and bottom <= 8
    if (prescribed or pair.next in words.dose_units) and not is_fraction:
        return Kind.STRENGTH, ", ".join(both)
    typical = 90 <= top <= 250 and 40 <= bottom <= min(140, top - 15)
    stated = pair.next == "mmhg" or evidence.mentions(context, words.pressure)
    is_pressure = (stated and top > bottom >= 20) or (typical and bottom != 100)
    if is_pressure:
        return Kind.STRENGTH, " over ".join(both)
    if pair.whole and 1 <= top <= 12:
        month = MONTHS[int(top) - 1]
        if regex.fullmatch(r"(?:19|20)\d\d", pair.b) and (pair.padded or top > 1):
            return Kind.DATE, f"{month} {say.pairs(pair.b)}"
        if len(pair.b) == 2 and bottom >= 20 and evidence.mentions(context, words.expiry):
            # Otherwise "September twenty seven" serves for the day and for the year.
            is_year = bottom > 31 or evidence.mentions(context, _CARDS)
            return Kind.DATE, f"{month} {say.pairs('20' + pair.b if is_year else pair.b)}"
    splits = pair.next in words.split or evidence.mentions(context, words.split)
    if (top + bottom == 100 and splits) or evidence.mentions(context, words.sight):
        return Kind.NUMBER, " ".join(both)
    if top <= bottom and context.after(words.position) and not pair.padded:
        return Kind.NUMBER, " of ".join(both)
    idiom = tables.slashed_idioms.get(f"{pair.a}/{pair.b}")
    return (Kind.NUMBER, idiom) if idiom and not context.after(_DATE_BEFORE) else None


def _kind(pair: _Pair, context: Context) -> Kind | None:
    """What the nearest evidence says. Where it disagrees, nothing is guessed."""
    measure = pair.next in words.measures or units.is_unit(pair.unit)
    plural = evidence.counts(pair.next) and not units.is_unit(pair.unit)
    taken = pair.common and context.after(words.dosing - words.dose_forms)
    is_of_something = pair.next == "of" or (measure and not plural)
    if taken or (pair.proper and is_of_something):
        return Kind.FRACTION
    for votes in (_beside(pair, context, plural), _around(pair, context)):
        possible = {
            Kind.DATE: pair.is_date,
            Kind.SCORE: pair.top <= pair.bottom,
            Kind.FRACTION: not pair.padded,
        }
        if kinds := [kind for kind, vote in votes.items() if vote and possible[kind]]:
            return kinds[0] if len(kinds) == 1 else None
    return Kind.FRACTION if pair.common and not pair.is_date else None


def _beside(pair: _Pair, context: Context, plural: bool) -> dict[Kind, object]:
    carried, introducer = evidence.carried(context), evidence.introducer(context)
    clock = pair.next in ("at", "from", "between") and regex.match(
        r"\d|noon", "".join(pair.ahead[1:])
    )
    named_day = (
        carried is Kind.WEEKDAY
        or context.spoken.lower() in words.calendar
        or pair.next in words.calendar
    )
    # "On 1/2 power": a noun that follows may be what the fraction is of.
    announced = context.after(_DATE_BEFORE) or introducer in words.time
    announced = announced and not (pair.common and evidence.is_noun(pair.next or None))
    asks = "".join(context.recent[-2:-1]).lower() in ("how", "what")  # "How about 2/3?"
    measures = plural and pair.common and pair.next in words.measures
    dated = clock or named_day or pair.padded or announced
    scored = introducer in words.score or pair.next in words.score
    graded = introducer in words.grade and not pair.common
    counts_things = plural and not measures and pair.bottom != pair.top + 1
    led_in = (context.after(_FRACTION_BEFORE) and not asks) or introducer in words.math
    measures_amount = measures and pair.next.rstrip("s") not in words.periods
    led_out = pair.next in words.after_fraction or measures_amount
    return {
        Kind.DATE: carried is Kind.DATE or dated,
        Kind.SCORE: carried is Kind.SCORE or scored or graded or counts_things,
        Kind.FRACTION: carried is Kind.FRACTION or led_in or led_out,
    }


def _around(pair: _Pair, context: Context) -> dict[Kind, object]:
    other = regex.match(r"(?:or|and|to|through|[-–]) ?(\d\d?)/(\d\d?)(?!\d)", " ".join(pair.ahead))
    paired = other and dates.month_and_day(other[1], other[2])
    dated = evidence.mentions(context, words.time, words.expiry)
    compared = not words.math.isdisjoint(pair.ahead)
    timed = context.after(words.time_prepositions)
    in_maths = evidence.in_formula(context) or evidence.mentions(context, words.math)
    is_share = pair.common and (pair.next == "the" or evidence.is_dosing(context))
    return {
        Kind.DATE: (dated and timed) if pair.common else (dated or timed or paired),
        Kind.SCORE: evidence.mentions(context, words.score) or (pair.bottom == 100 and pair.proper),
        Kind.FRACTION: compared or in_maths or is_share,
    }


def _spaced(match: Match, context: Context) -> RuleResult | None:
    """With spaces, a slash may also part two things. So it takes evidence of a score."""
    pair = _Pair(match)
    is_score = _kind(pair, context) is Kind.SCORE and not evidence.in_formula(context)
    return f"{say.decimal(pair.a)} out of {say.decimal(pair.b)}" if is_score else None


_AHEAD = rf"(?=(?P<ahead>(?:(?:{GAP}|(?=[-–\p{{L}}]))[^\s.,;:!?()]++){{0,2}}))"
RULES = (
    Rule(
        Kind.FRACTION,
        rf"(\d{{1,2}}/\d{{1,3}})(?i:nd|rd|th)s?{END}",
        lambda m, c: fractions.read(m[1]),
    ),
    Rule(
        Kind.NUMBER,
        rf"(?<![/\d])(?P<a>{say.NUMBER})/(?P<b>(?>{say.NUMBER}))(?![/:]\d){_AHEAD}",
        _read,
    ),
    Rule(
        Kind.SCORE,
        rf"(?P<a>{say.NUMBER}) / (?P<b>(?>{say.NUMBER}))(?! ?[/:=] ?\d){_AHEAD}",
        _spaced,
    ),
    Rule(
        Kind.STRENGTH,
        r"(\d{2,3}) / (\d{2,3})(?!\d)",
        lambda m, c: f"{say.in_pairs(m[1])} over {say.in_pairs(m[2])}",
        when=lambda c: evidence.mentions(c, words.pressure),
    ),
)
