"""Prescriptions and test results, as a pharmacist or a nurse says them."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, NEXT_WORD, Rule, RuleResult, either
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import tables, words


def _schedule(match: Match, context: Context) -> str | None:
    key, dotted = match["letters"].replace(".", "").lower(), "." in match["letters"]
    dosed = evidence.is_dosing(context) or context.kind is Kind.SCHEDULE
    after_dose = dosed and (
        context.kind in (Kind.UNIT, Kind.SCHEDULE) or context.after(words.dosing)
    )
    if key in tables.eyes_and_ears:
        return tables.eyes_and_ears[key] if evidence.mentions(context, words.drops) else None
    if key in tables.in_prescriptions:
        is_marked = dotted or match["more"]
        sure = after_dose or (dosed and is_marked)
        return tables.in_prescriptions[key] if sure and not match[0].istitle() else None
    is_prescribed = dotted or after_dose or (dosed and match[0].isupper())
    is_an_offer = key == "bid" and not is_prescribed
    if key not in tables.schedules or is_an_offer:
        return None
    if key == "prn" and evidence.is_noun(match["next"]) and not match["more"] and dosed:
        return "as needed for"
    return tables.schedules[key]


def _interval(match: Match, context: Context) -> str:
    unit = tables.short_periods.get(match["unit"].lower()) or match["unit"].lower().removesuffix(
        "s"
    )
    if match["low"] == "1" and not match["high"]:
        return f"every {unit}"
    high = match["high"] and f"to {say.cardinal(match['high'])}"
    return say.phrase("every", say.cardinal(match["low"]), high, unit + "s")


def _form(match: Match, context: Context) -> str | None:
    """A tab or a cap is a medicine beside a strength or a schedule, or if it is taken."""
    word, last = match[0].lower(), context.last.lower()
    strength = context.kind is Kind.UNIT and regex.sub(r"^[\d\W]+", "", last) in words.dose_units
    others = words.dosing - words.dose_forms
    counted = context.kind in (Kind.NUMBER, Kind.FRACTION) or last in words.numbers
    dosed = match["more"] or evidence.mentions(context, others) or word.startswith("gtt")
    if not (strength or (counted and dosed)):
        return None
    is_many_drops = word == "gtt" and last not in ("1", "one")
    return tables.short_dose_forms[word] + ("s" if is_many_drops else "")


def _strengths(match: Match, context: Context) -> str | None:
    """A tablet of two drugs, as in "Percocet 5-325". A range is rising, and not so wide."""
    low, high = float(match[1]), float(match[2])
    following = (match["next"] or "").lower()
    dosed = following in words.dose_units or (
        evidence.is_dosing(context) and not evidence.counts(following)
    )
    combined = low > high or (high >= 20 * low > 0 and evidence.after_drug(context))
    return f"{say.in_pairs(match[1])}, {say.in_pairs(match[2])}" if dosed and combined else None


def _sign(match: Match, context: Context) -> RuleResult | None:
    """After a letter or a name: O-, AB+, HIV-, a grade of B-. But not in "EU- and US-based"."""
    name, plus = context.last, match[0] == "+"
    is_symbol = sum(map(str.isupper, name)) > 1 or (len(name) < 3 and name.istitle())
    stated = (match["next"] or "").lower() in words.blood
    stated = stated or evidence.mentions(context, words.blood)
    stated = stated or evidence.carried(context) is Kind.TEST_RESULT
    known = name in ("AB", "O") or name.lower() in words.test_names
    typed = name in ("A", "B") or (is_symbol and len(name) > 2)
    is_result = known or (typed and stated)
    if is_result and "=" not in context.recent:
        return Kind.TEST_RESULT, "positive" if plus else "negative"
    suspended = len(name) > 1 and (match["next"] in ("and", "or", "to") or match["comma"])
    return ("plus" if plus else "minus") if is_symbol and not suspended else None


_KEYS = {*tables.schedules, *tables.in_prescriptions, *tables.eyes_and_ears}
_MORE = (  # of the same prescription
    rf"(?=(?P<more>\.? (?i:{either(_KEYS - {'os', 'im'})}"
    rf"|q\d+\w*|daily|twice|every|[bqt]\.[iod]){END})?)"
)
RULES = (
    Rule(
        Kind.SCHEDULE,
        rf"(?P<letters>\p{{L}}(?:\.\p{{L}}){{1,2}}|\p{{L}}{{2,4}}){END}(?!['’]| Box){_MORE}"
        rf"(?=(?:\.?{GAP}(?P<next>\p{{Ll}}++|\p{{Lu}}{{2,}}+))?)",
        _schedule,
        at=[*_KEYS, *"abhnopqst"],
    ),
    Rule(
        Kind.SCHEDULE,
        r"(?:(?P<small>q)|Q)\.? ?(?P<low>\d\d?)(?:[-–](?P<high>\d\d?))? ?"
        rf"(?P<unit>(?i:{either(tables.short_periods)})|(?(small)(?:hour|day|week|minute)s?|(*FAIL))){END}",
        _interval,
        at="q",
    ),
    Rule(
        Kind.SCHEDULE,
        rf"[xX] ?(\d{{1,3}}) ?(d|wks?|mo){END}",
        lambda m, c: f"for {say.cardinal(m[1])} {tables.short_periods[m[2]]}{'s' * (m[1] != '1')}",
        at="x",
        when=evidence.is_dosing,
    ),
    Rule(
        Kind.WORD,
        rf"\p{{L}}+{END}{_MORE}",
        _form,
        at=tables.short_dose_forms,
        when=lambda c: c.number_kind or c.after(words.numbers),
    ),
    Rule(
        Kind.STRENGTH,
        r"(\d{1,4}(?:\.\d)?)-(\d{1,4}(?:\.\d)?)(?![-./]?\d)(?= ?(?P<next>\p{L}+)?)",
        _strengths,
        when=lambda c: c.last[-1:].isalpha(),
    ),
    Rule(
        Kind.SYMBOL,
        rf"(?<=\p{{L}}\d?).(?![\w+(\p{{Sc}}-])(?=(?P<comma>,)?){NEXT_WORD}",
        _sign,
        at="-–−+",
        when=lambda c: c.last[:1].isalpha(),
    ),
    Rule(
        Kind.OTHER,
        rf"(\d{{1,3}})[ -]?(?:y/o|y\.o|yo){END}",
        lambda m, c: f"{say.cardinal(m[1])}{' years old' if c.last == 'is' else '-year-old'}",
    ),
)
