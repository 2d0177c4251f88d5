"""Measures: a number with its unit, in the right plural."""

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import fractions, say
from voicekit.text.rules.rule import ANY_WORD, DIGIT, END, GAP, NEXT_WORD, SPACE, Rule
from voicekit.text.vocabulary import DETERMINERS, table, words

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
    "IU=international unit, mIU=milli-international unit, µIU=micro-international unit, U=unit, "
    "mEq=milliequivalent, ng=nanogram, pg=picogram, µmol=micromole, nmol=nanomole, pmol=picomole, "
    "µL=microliter, mcL=microliter, uL=microliter, fL=femtoliter, "
    "mOsm=milliosmole, pcs=piece, pts=point, kts=knot"
)
# Short symbols mean other things in another case ("5G", "PA"); the rest are taken in any.
_ANY_CASE = {key.lower(): name for key, name in reversed(UNITS.items()) if len(key) > 2}
_ANY_CASE |= {key.lower(): UNITS[key] for key in words("km kg mg cm ml dL lb oz ft KB MB GB TB Hz")}
_PLURALS = words("lbs kgs kms hrs mins secs yrs wks yds mos tsps tbsps")
_POWERS = table("2=square, ²=square, 3=cubic, ³=cubic, sq=square, cu=cubic, fl=fluid")
_LENGTHS = words("km m cm mm mi yd ft in")
# These are units even with no number before them.
_UNMISTAKABLE = words(
    "mg mcg µg ng kg km cm ml mL dL µL mmHg mEq mmol mIU lbs oz kWh mph kcal tsp tbsp bpm hrs mins"
)
_PER = classes.PERIODS | words("person user capita gallon mile dose serving share head seat unit")
_SIDES = table("L=long, W=wide, H=high, D=deep")
_MASSES = words("mg mcg µg g kg lb lbs oz")

_UNIT = (
    r"(?P<unit>(?:(?:sq|cu|fl)\.? ?)?(?:[%‰℃℉]|mm Hg|[°º](?: ?[CFNSEW](?!\w))?"
    r"|\p{L}{1,5}+(?:\^?[23²³])?"
    rf"(?:{END}|(?=x\d))(?!['’&]\p{{L}}|\.\p{{L}}{END}|-\p{{L}}{{3}}(?<=\p{{Lu}}-...))))"
)
_AMOUNT = rf"(?P<amount>{fractions.FRACTION}|{say.AMOUNT})(?P<scale> (?:[mb]|tr)illion)?"
_MEASURE = rf"{_AMOUNT}(?P<gap>{GAP}|-)?{_UNIT}(?=(?P<after>(?<=in)(?:\.? \w|\.|-\w))?)"


def name(unit: str, plural: bool) -> str | None:
    """What a unit's symbol stands for."""
    unit = unit.replace("º", "°").replace("μ", "µ").replace("° ", "°").replace("m H", "mH")
    parts = regex.fullmatch(r"(?:(sq|cu|fl)\.? ?(?=.))?(.+?)\^?([23²³])?", unit)
    if not parts:
        return None
    symbol, power = parts[2], _POWERS.get(parts[1] or parts[3])
    if symbol.lower() in _PLURALS:
        symbol = symbol[:-1]
    found = UNITS.get(symbol) or _ANY_CASE.get(symbol.lower())
    if symbol == "s" and power == "square":
        return "second squared"
    if found is None or (parts[3] and symbol not in _LENGTHS):
        return None
    one, _, several = found.partition("/")
    several = several or (one.replace("|", "s") if "|" in one else one + "s")
    return say.phrase(power, several if plural else one.replace("|", ""))


def is_unit(word: str | None) -> bool:
    """Whether the word after a number is surely a unit's symbol."""
    return bool(word and word != "in" and name(word, plural=False))


def _is_inches(match: Match, context: Context) -> bool:
    """ "5 in" is seldom inches: "1 in 5", "won 3 in May"."""
    after, rest = match["after"] or "", match.string[match.end() :]
    sized = context.spoken == "by" or context.spoken.endswith(("foot", "feet"))
    return sized or rest.startswith(")") or (after.startswith(". ") and after[-1].islower())


def _bare_m(match: Match, context: Context) -> str:
    """ "5m" may be meters, minutes or millions. With no evidence it stays a letter."""
    following, amount = match["next"] or "", match["amount"]
    if following in classes.COUNTABLE:
        return ""
    if following in classes.EXTENTS or context.spoken == "by":
        return "m"
    if following == "ago" or evidence.mentions(context, classes.WAITS):
        return "min"
    return "m" * (len(amount) > 2 or evidence.mentions(context, classes.EXTENTS))


def _measure(match: Match, context: Context) -> str | None:
    amount, unit, following = match["amount"], match["unit"], (match["next"] or "").lower()
    if unit == "in" and match["gap"] and not _is_inches(match, context):
        return None
    # "In 1995 L. Smith", "the 2012 SEC final", "the 1905s", "a 2U server", "5m users"
    doubtful = unit == "s" or (unit[0].isupper() and (len(unit) == 1 or unit not in UNITS))
    if doubtful and regex.fullmatch(r"(?:1[5-9]|20)\d\d(?<!00)", amount):
        return None
    if unit == "U" and not (evidence.is_dosing(context) or match.string[match.end() :][:1] == "/"):
        return None
    if unit == "m" and not match["gap"] and not (unit := _bare_m(match, context)):
        return None
    is_fraction = regex.fullmatch(fractions.FRACTION, amount)
    number = fractions.read(amount) if is_fraction else say.decimal(amount)
    below_one = is_fraction and " and " not in number and " over " not in number
    adjective = following in classes.DOSE_FORMS | classes.CONTAINERS or evidence.modifies(
        context, match["next"]
    )
    one = amount == "1" and context.rule != "range" and not match["scale"]
    adjective = adjective or match["gap"] == "-"
    if not (words := name(unit, plural=not (one or below_one or adjective))):
        return None
    if below_one:
        number = fractions.before(number, words, bool(adjective) or context.after(DETERMINERS))
    return f"{number}{match['scale'] or ''} {words}"


def _temperature(match: Match, context: Context) -> str | None:
    """With no degree sign, "14 C" may be a seat."""
    if "." in match[1] or evidence.mentions(context, classes.TEMPERATURE_WORDS):
        return f"{say.decimal(match[1])} {name('°' + match[2], plural=match[1] != '1')}"
    return None


def _per(match: Match, context: Context) -> str | None:
    unit, last = match["unit"], regex.sub(r"^[\d\W]+", "", context.last).lower()
    measured = context.rule in ("unit", "money", "number", "power", "strength", "times")
    if match["amount"]:  # but "10 lb/4.5 kg" says one thing twice, and "5 mg/10 mg" two things
        rated = context.rule == "money" or last in classes.DOSE_UNITS | words("kcal mmol l min")
        alike = last == unit.lower() or {last, unit.lower()} <= _MASSES - {"kg"}
        known = name(unit, plural=True) or unit.rstrip("s") in _PER
        return "per" if rated and known and not alike else None
    words_ = unit if unit.lower() in _PER else name(unit, plural=False)
    if not measured and (
        last in classes.PERIODS
        or len(unit) < 2
        or not (evidence.counts(last) or unit in ("sec", "min", "hr"))
    ):
        return None
    priced = context.rule in ("money", "unit") and len(unit) > 2 and unit.isalpha() and unit
    return f"per {words_ or priced}" if words_ or priced else None


def _alone(match: Match, context: Context) -> str | None:
    unit, single = match[0], context.after(words("per a an one each every"))
    after_number = context.rule in ("strength", "power") or context.last == "per"
    sure = len(unit) > 1 or single or match.string[match.end() :].startswith("/")
    if unit.rstrip("²³") in _UNMISTAKABLE or (after_number and unit != "in" and sure):
        return name(unit, plural=not single and (match["next"] or "") not in classes.DOSE_FORMS)
    return None


def _feet_or_inches(match: Match, context: Context) -> str | None:
    if ("'" if match[2] in _FEET else '"') in context.quotes:
        return None
    adjective = context.after(DETERMINERS) or context.spoken == "by"
    plural = match[1] != "1" and not (adjective and evidence.is_noun(match["next"]))
    is_fraction = regex.fullmatch(fractions.FRACTION, match[1])
    number = fractions.read(match[1]) if is_fraction else say.decimal(match[1])
    return f"{number} {name('ft' if match[2] in _FEET else 'in', plural)}"


def _arc(match: Match, context: Context) -> str:
    unit = "minute" if match[2] == "′" else "second"
    return f"{say.decimal(match[1])} {unit}{'s' * (match[1] != '1')}"


def _height(match: Match, context: Context) -> str:
    return f"{say.cardinal(match[1])} foot {say.cardinal(match[2])}"


_STARTS = (DIGIT, ".", *fractions.GLYPHS)
_FEET = "'’′"
_ALONE = rf"{_UNIT}(?<!\d){NEXT_WORD}"
RULES = (
    Rule(
        "symbol",
        [DIGIT],
        r"(\d+) %(?= \d+(?![\d%.,]| %))",
        lambda m, c: f"{say.cardinal(m[1])} modulo",
    ),
    Rule("unit", [DIGIT], rf"(?<=[°′] ?)({say.NUMBER})([′″])", _arc),
    Rule("height", [DIGIT], r"(\d)['’′] ?(1[01]|\d)(?:[\"”″]|''|(?![\d'’]))", _height),
    Rule(
        "unit",
        [DIGIT],
        rf"(?<![\"'‘“])({fractions.FRACTION}|{say.NUMBER})"
        rf"([\"”″′]|['’](?![\w'’])){NEXT_WORD}",
        _feet_or_inches,
    ),
    Rule("unit", _STARTS, rf"(?<![\w.](?=\.))(?>{_MEASURE}){NEXT_WORD}", _measure),
    Rule(
        "unit",
        map(str.lower, _SIDES),
        rf"[LWHD]{END}(?= ?[x×] ?\d|[.,;)]|(?!.))",
        lambda m, c: _SIDES[m[0]],
        when=lambda c: c.rule == "unit" and c.last and c.spoken.split()[-1] in classes.LENGTHS,
    ),
    Rule("unit", [DIGIT], rf"({say.NUMBER}) ?([CF]){END}", _temperature),
    Rule(
        "unit",
        [DIGIT],
        rf"({say.NUMBER}) ?[kK](?=/[µμum]c?L)",
        lambda m, c: f"{say.decimal(m[1])} thousand",
    ),
    Rule(
        "unit",
        "/",
        rf"/{SPACE}?(?:(?P<unit>\p{{L}}++[23²³]?){END}"
        rf"|(?=(?P<amount>{say.NUMBER}) ?(?P<unit>\p{{L}}++)))",
        _per,
        when=lambda c: c.last,
    ),
    Rule("unit", map(str.lower, _UNMISTAKABLE), _ALONE, _alone),
    Rule(
        "unit",
        [ANY_WORD],
        rf"{_UNIT}{NEXT_WORD}",
        _alone,
        when=lambda c: c.last == "per" or (c.last and c.rule in ("strength", "power")),
    ),
)
