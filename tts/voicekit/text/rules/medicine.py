"""Prescriptions and test results, as a pharmacist or a nurse says them."""

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, GAP, NEXT_WORD, Rule, RuleResult, either
from voicekit.text.vocabulary import table, words

SCHEDULES = table(
    "bid=twice a day, tid=three times a day, qid=four times a day, qd=once a day, "
    "qod=every other day, qhs=at bedtime, qam=every morning, qpm=every evening, prn=as needed, "
    "npo=nothing by mouth, qh=every hour, qwk=once a week, subq=under the skin"
)
# These mean something else, or nothing, outside a prescription.
IN_PRESCRIPTIONS = table(
    "po=by mouth, hs=at bedtime, ac=before meals, pc=after meals, sl=under the tongue, "
    "sq=under the skin, sc=under the skin, im=into the muscle, bd=twice a day, "
    "tds=three times a day, qds=four times a day"
)
# Only after drops: of a tablet, OD means once a day.
SIDES = table("ou=in both eyes, od=in the right eye, os=in the left eye, au=in both ears")
FORMS = table("tab=tablet, tabs=tablets, cap=capsule, caps=capsules, gtt=drop, gtts=drops")
_PERIODS = table("h=hour, hr=hour, hrs=hour, d=day, wk=week, wks=week, min=minute, mo=month")
_DROPS = words("drop drops gtt gtts instill")


def _schedule(match: Match, context: Context) -> str | None:
    key, dotted = match["letters"].replace(".", "").lower(), "." in match["letters"]
    dosed = evidence.is_dosing(context) or context.rule == "schedule"
    after_dose = dosed and (
        context.rule in ("unit", "schedule") or context.after(classes.DOSING_WORDS)
    )
    if key in SIDES:
        return SIDES[key] if evidence.mentions(context, _DROPS) else None
    if key in IN_PRESCRIPTIONS:
        sure = after_dose or (dosed and (dotted or match["more"]))
        return IN_PRESCRIPTIONS[key] if sure and not match[0].istitle() else None
    if key not in SCHEDULES or (
        key == "bid" and not (dotted or after_dose or (dosed and match[0].isupper()))
    ):
        return None
    if key == "prn" and evidence.is_noun(match["next"]) and not match["more"] and dosed:
        return "as needed for"
    return SCHEDULES[key]


def _interval(match: Match, context: Context) -> str:
    unit = _PERIODS.get(match["unit"].lower()) or match["unit"].lower().removesuffix("s")
    if match["low"] == "1" and not match["high"]:
        return f"every {unit}"
    high = match["high"] and f"to {say.cardinal(match['high'])}"
    return say.phrase("every", say.cardinal(match["low"]), high, unit + "s")


def _form(match: Match, context: Context) -> str | None:
    """A tab or a cap is a medicine beside a strength or a schedule, or if it is taken."""
    word, last = match[0].lower(), context.last.lower()
    strength = context.rule == "unit" and regex.sub(r"^[\d\W]+", "", last) in classes.DOSE_UNITS
    others = classes.DOSING_WORDS - classes.DOSE_FORMS
    counted = context.rule in ("number", "fraction") or last in classes.NUMBER_WORDS
    dosed = match["more"] or evidence.mentions(context, others) or word.startswith("gtt")
    if not (strength or (counted and dosed)):
        return None
    return FORMS[word] + "s" * (word == "gtt" and last not in ("1", "one"))


def _strengths(match: Match, context: Context) -> str | None:
    """A tablet of two drugs, as in "Percocet 5-325". A range is rising, and not so wide."""
    low, high = float(match[1]), float(match[2])
    following = (match["next"] or "").lower()
    dosed = following in classes.DOSE_UNITS or (
        evidence.is_dosing(context) and not evidence.counts(following)
    )
    combined = low > high or (high >= 20 * low > 0 and evidence.after_drug(context))
    return f"{say.in_pairs(match[1])}, {say.in_pairs(match[2])}" if dosed and combined else None


def _sign(match: Match, context: Context) -> RuleResult | None:
    """After a letter or a name: O-, AB+, HIV-, a grade of B-. But not in "EU- and US-based"."""
    name, plus = context.last, match[0] == "+"
    is_symbol = sum(map(str.isupper, name)) > 1 or (len(name) < 3 and name.istitle())
    stated = (match["next"] or "").lower() in classes.BLOOD_WORDS
    stated = stated or evidence.mentions(context, classes.BLOOD_WORDS)
    stated = stated or evidence.carried(context) == "test result"
    known = name in ("AB", "O") or name.lower() in classes.TEST_NAMES
    typed = name in ("A", "B") or (is_symbol and len(name) > 2)
    if (known or (typed and stated)) and "=" not in context.recent:
        return "test result", "positive" if plus else "negative"
    suspended = len(name) > 1 and (match["next"] in ("and", "or", "to") or match["comma"])
    return ("plus" if plus else "minus") if is_symbol and not suspended else None


_KEYS = {*SCHEDULES, *IN_PRESCRIPTIONS, *SIDES}
_MORE = (  # of the same prescription
    rf"(?=(?P<more>\.? (?i:{either(_KEYS - {'os', 'im'})}"
    rf"|q\d+\w*|daily|twice|every|[bqt]\.[iod]){END})?)"
)
RULES = (
    Rule(
        "schedule",
        [*_KEYS, *"abhnopqst"],
        rf"(?P<letters>\p{{L}}(?:\.\p{{L}}){{1,2}}|\p{{L}}{{2,4}}){END}(?!['’]| Box){_MORE}"
        rf"(?=(?:\.?{GAP}(?P<next>\p{{Ll}}++|\p{{Lu}}{{2,}}+))?)",
        _schedule,
    ),
    Rule(
        "schedule",
        "q",
        r"(?:(?P<small>q)|Q)\.? ?(?P<low>\d\d?)(?:[-–](?P<high>\d\d?))? ?"
        rf"(?P<unit>(?i:{either(_PERIODS)})|(?(small)(?:hour|day|week|minute)s?|(*FAIL))){END}",
        _interval,
    ),
    Rule(
        "schedule",
        "x",
        rf"[xX] ?(\d{{1,3}}) ?(d|wks?|mo){END}",
        lambda m, c: f"for {say.cardinal(m[1])} {_PERIODS[m[2]]}{'s' * (m[1] != '1')}",
        when=evidence.is_dosing,
    ),
    Rule(
        "word",
        FORMS,
        rf"\p{{L}}+{END}{_MORE}",
        _form,
        when=lambda c: c.number_rule or c.after(classes.NUMBER_WORDS),
    ),
    Rule(
        "strength",
        [DIGIT],
        r"(\d{1,4}(?:\.\d)?)-(\d{1,4}(?:\.\d)?)(?![-./]?\d)(?= ?(?P<next>\p{L}+)?)",
        _strengths,
        when=lambda c: c.last[-1:].isalpha(),
    ),
    Rule(
        "symbol",
        "-–−+",
        rf"(?<=\p{{L}}\d?).(?![\w+(\p{{Sc}}-])(?=(?P<comma>,)?){NEXT_WORD}",
        _sign,
        when=lambda c: c.last[:1].isalpha(),
    ),
    Rule(
        "age",
        [DIGIT],
        rf"(\d{{1,3}})[ -]?(?:y/o|y\.o|yo){END}",
        lambda m, c: f"{say.cardinal(m[1])}{' years old' if c.last == 'is' else '-year-old'}",
    ),
)
