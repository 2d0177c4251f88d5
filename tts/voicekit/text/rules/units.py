"""Measures: a number with its unit, in the right plural."""

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import fractions, say
from voicekit.text.rules.rule import ANY_WORD, DIGIT, END, GAP, SPACE, Rule
from voicekit.text.vocabulary import FUNCTION_WORDS, OPENERS, table, words

# "|" marks where the plural's s goes, if not at the end; "/" gives a plural of another shape.
UNITS = table(
    "%=percent/percent, ‰=per mille/per mille, °=degree, °C=degree| Celsius, ℃=degree| Celsius, "
    "°F=degree| Fahrenheit, ℉=degree| Fahrenheit, °N=degree| north, °S=degree| south, "
    "°E=degree| east, °W=degree| west, "
    "km=kilometer, m=meter, cm=centimeter, mm=millimeter, µm=micrometer, nm=nanometer, mi=mile, "
    "yd=yard, ft=foot/feet, in=inch/inches, ha=hectare, "
    "kg=kilogram, g=gram, mg=milligram, mcg=microgram, µg=microgram, lb=pound, oz=ounce, "
    "l=liter, L=liter, ml=milliliter, dL=deciliter, cl=centiliter, cc=C C/C C's, gal=gallon, "
    "qt=quart, tsp=teaspoon, tbsp=tablespoon, mol=mole, mmol=millimole, "
    "ns=nanosecond, µs=microsecond, ms=millisecond, s=second, sec=second, min=minute, h=hour, "
    "hr=hour, wk=week, mo=month, yr=year, "
    "mph=mile| per hour, kph=kilometer| per hour, mpg=mile| per gallon, kn=knot, "
    "rpm=revolution| per minute, bpm=beat| per minute, fps=frame| per second, "
    "ppm=part| per million, psi=pound| per square inch, dpi=dot| per inch, px=pixel, "
    "KB=kilobyte, MB=megabyte, GB=gigabyte, TB=terabyte, PB=petabyte, KiB=kibibyte, "
    "MiB=mebibyte, GiB=gibibyte, Mb=megabit, Gb=gigabit, Mbit=megabit, Gbit=gigabit, "
    "kbps=kilobit| per second, Mbps=megabit| per second, Gbps=gigabit| per second, "
    "Hz=hertz/hertz, kHz=kilohertz/kilohertz, MHz=megahertz/megahertz, GHz=gigahertz/gigahertz, "
    "W=watt, kW=kilowatt, MW=megawatt, mW=milliwatt, GW=gigawatt, Wh=watt hour, "
    "kWh=kilowatt hour, MWh=megawatt hour, GWh=gigawatt hour, TWh=terawatt hour, V=volt, "
    "kV=kilovolt, mV=millivolt, mA=milliamp, mAh=milliamp hour, Ω=ohm, hp=horsepower/horsepower, "
    "J=joule, kJ=kilojoule, cal=calorie, kcal=kilocalorie, Nm=newton meter, Pa=pascal, "
    "hPa=hectopascal, kPa=kilopascal, MPa=megapascal, mmHg=millimeter| of mercury, dB=decibel, "
    "IU=international unit"
)
# Short symbols mean other things in another case ("5G", "PA"); the rest are taken in any.
_ANY_CASE = {key.lower(): name for key, name in reversed(UNITS.items()) if len(key) > 2}
_ANY_CASE |= {key.lower(): UNITS[key] for key in words("km kg cm ml dL lb oz ft hr KB MB GB TB Hz")}
_PLURALS = words("lbs kgs kms hrs mins secs yrs wks yds mos tsps tbsps")
_POWERS = table("2=square, ²=square, 3=cubic, ³=cubic, sq=square, cu=cubic, fl=fluid")
_LENGTHS = words("km m cm mm mi yd ft in")
_PERIODS = words("second minute hour day night week month year person user capita gallon mile")
_ARTICLES = words("a an the this your my our their its each every")
_NOT_NOUNS = (
    FUNCTION_WORDS
    | OPENERS
    | words("ago away long wide tall high deep apart left remaining needed required more less")
)
_NOT_PLURALS = words("as is was has his its this thus us plus across perhaps always does series")

_UNIT = (
    r"(?P<unit>(?:(?:sq|cu|fl)\.? ?)?(?:[%‰℃℉]|[°º](?: ?[CFNSEW](?!\w))?|\p{L}{1,5}+(?:\^?[23²³])?"
    rf"{END}(?!['’&]\p{{L}}|\.\p{{L}}{END})))"
)
_AMOUNT = rf"(?P<amount>{fractions.FRACTION}|{say.NUMBER})(?P<scale> (?:[mb]|tr)illion)?"
_MEASURE = rf"{_AMOUNT}(?P<gap>{GAP}|-)?{_UNIT}(?=(?P<after>(?<=in)(?:\.? \w|\.|-\w))?)"
NOUN_FOLLOWS = rf"(?={GAP}(?P<noun>\p{{L}}++))"


def after_article(context: Context) -> bool:
    """Whether a measure here may be an adjective: "a 5 km run"."""
    return context.after(_ARTICLES)


def is_noun(word: str) -> bool:
    """A guess, for a word that follows an article and a measure."""
    return word.lower() not in _NOT_NOUNS


def counts(word: str | None) -> bool:
    """Whether the number before this word is likely a count of it."""
    if word is None or not word.islower() or word in _NOT_PLURALS:
        return False
    irregular = word in ("people", "men", "women", "children", "feet", "personnel", "million")
    return irregular or (word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3)


def name(unit: str, plural: bool) -> str | None:
    """What a unit's symbol stands for."""
    unit = unit.replace("º", "°").replace("μ", "µ").replace("° ", "°")
    parts = regex.fullmatch(r"(?:(sq|cu|fl)\.? ?(?=.))?(.+?)\^?([23²³])?", unit)
    assert parts
    symbol, power = parts[2], _POWERS.get(parts[1] or parts[3])
    if symbol.lower() in _PLURALS:
        symbol = symbol[:-1]
    found = UNITS.get(symbol) or _ANY_CASE.get(symbol.lower())
    if found is None or (parts[3] and symbol not in _LENGTHS):
        return None
    one, _, several = found.partition("/")
    several = several or (one.replace("|", "s") if "|" in one else one + "s")
    return say.phrase(power, several if plural else one.replace("|", ""))


def _measure(match: Match, context: Context, as_adjective: bool = False) -> str | None:
    amount, unit = match["amount"], match["unit"]
    if unit == "in" and match["gap"]:  # "5 in" is seldom inches: "1 in 5", "won 3 in May"
        after = match["after"] or ""
        bracketed = match.string[match.end() : match.end() + 1] == ")"
        if not (
            bracketed or context.rule == "unit" or (after.startswith(". ") and after[-1].islower())
        ):
            return None
    # "In 1995 L. Smith", "the 2012 SEC final", "the 1905s"
    doubtful = unit == "s" or (unit[0].isupper() and (len(unit) == 1 or unit not in UNITS))
    if doubtful and regex.fullmatch(r"(?:1[5-9]|20)\d\d(?<!00)", amount):
        return None
    is_fraction = regex.fullmatch(fractions.FRACTION, amount)
    number = fractions.read(amount) if is_fraction else say.decimal(amount)
    below_one = is_fraction and number and " and " not in number
    in_range = context.rule == "range"
    singular = (amount == "1" and not in_range and not match["scale"]) or below_one
    words = name(unit, plural=not (singular or as_adjective or match["gap"] == "-"))
    if not (number and words):
        return None
    if below_one and not number.endswith("half"):
        number += " of an" if words[0] in "aeio" or words == "hour" else " of a"
    return f"{number}{match['scale'] or ''} {words}"


def _per(match: Match, context: Context) -> str | None:
    unit = match["unit"]
    words = unit if unit in _PERIODS else name(unit, plural=False)
    priced = context.rule == "money" and len(unit) > 1 and unit.isalpha() and unit
    return f"per {words or priced}" if words or priced else None


def _arc(match: Match, context: Context) -> str:
    unit = "minute" if match[2] == "′" else "second"
    return f"{say.decimal(match[1])} {unit}{'s' * (match[1] != '1')}"


def _height(match: Match, context: Context) -> str:
    return f"{say.cardinal(match[1])} foot {say.cardinal(match[2])}"


_STARTS = (DIGIT, ".", *fractions.GLYPHS)
RULES = (
    Rule("unit", [DIGIT], rf"(?<=[°′] ?)({say.NUMBER})([′″])", _arc),
    Rule("height", [DIGIT], r"(\d)['’′] ?(1[01]|\d)(?:[\"”″]|'')", _height),
    Rule(
        "unit",
        _STARTS,
        rf"(?<![\w.](?=\.))(?>{_MEASURE}){NOUN_FOLLOWS}",
        lambda m, c: _measure(m, c, as_adjective=is_noun(m["noun"])),
        when=after_article,
    ),
    Rule("unit", _STARTS, rf"(?<![\w.](?=\.)){_MEASURE}", _measure),
    Rule(
        "unit",
        "/",
        rf"/{SPACE}?(?P<unit>\p{{L}}++[23²³]?){END}",
        _per,
        when=lambda c: c.rule in ("unit", "money", "number"),
    ),
    Rule(
        "unit",
        [ANY_WORD],
        _UNIT,
        lambda m, c: name(m[0], plural=False) if m[0] != "in" else None,
        when=lambda c: c.last == "per",
    ),
)
