"""Measures: a number with its unit, in the right plural."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import ANY_WORD, DIGIT, END, GAP, NEXT_WORD, SPACE, Rule
from voicekit.text.languages.en import evidence, fractions, say
from voicekit.text.languages.en.vocabulary import rows, tables, words

# Short symbols mean other things in another case ("5G", "PA"); the rest are taken in any.
_ANY_CASE = {key.lower(): name for key, name in reversed(rows.units.items()) if len(key) > 2}
_ANY_CASE |= {key.lower(): rows.units[key] for key in words.units_in_any_case}
_PER = words.periods | words.after_per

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
    symbol, power = parts[2], tables.powers.get(parts[1] or parts[3])
    if symbol.lower() in words.plural_units:
        symbol = symbol[:-1]
    found = rows.units.get(symbol) or _ANY_CASE.get(symbol.lower())
    if symbol == "s" and power == "square":
        return "second squared"
    if found is None or (parts[3] and symbol not in words.short_lengths):
        return None
    one, several = found if len(found) > 1 else (found[0], found[0] + "s")
    return say.phrase(power, several if plural else one)


def is_unit(word: str | None) -> bool:
    """Whether the word after a number is surely a unit's symbol."""
    return bool(word and word != "in" and name(word, plural=False))


def _is_inches(match: Match, context: Context) -> bool:
    """ "5 in" is seldom inches: "1 in 5", "won 3 in May"."""
    after, rest = match["after"] or "", match.string[match.end() :]
    sized = context.spoken == "by" or context.spoken.endswith(("foot", "feet"))
    is_abbreviated = after.startswith(". ") and after[-1].islower()
    return sized or rest.startswith(")") or is_abbreviated


def _bare_m(match: Match, context: Context) -> str:
    """ "5m" may be meters, minutes or millions. With no evidence it stays a letter."""
    following, amount = match["next"] or "", match["amount"]
    if following in words.countable:
        return ""
    if following in words.extents or context.spoken == "by":
        return "m"
    if following == "ago" or evidence.mentions(context, words.waits):
        return "min"
    return "m" if len(amount) > 2 or evidence.mentions(context, words.extents) else ""


def _measure(match: Match, context: Context) -> str | None:
    amount, unit, following = match["amount"], match["unit"], (match["next"] or "").lower()
    if unit == "in" and match["gap"] and not _is_inches(match, context):
        return None
    # "In 1995 L. Smith", "the 2012 SEC final", "the 1905s", "a 2U server", "5m users"
    may_be_a_name = unit[0].isupper() and (len(unit) == 1 or unit not in rows.units)
    doubtful = unit == "s" or may_be_a_name
    if doubtful and regex.fullmatch(r"(?:1[5-9]|20)\d\d(?<!00)", amount):
        return None
    if unit == "U" and not (evidence.is_dosing(context) or match.string[match.end() :][:1] == "/"):
        return None
    if unit == "m" and not match["gap"] and not (unit := _bare_m(match, context)):
        return None
    is_fraction = regex.fullmatch(fractions.FRACTION, amount)
    number = fractions.read(amount) if is_fraction else say.decimal(amount)
    below_one = is_fraction and " and " not in number and " over " not in number
    adjective = following in words.dose_forms | words.containers or evidence.modifies(
        context, match["next"]
    )
    one = amount == "1" and context.kind is not Kind.RANGE and not match["scale"]
    adjective = adjective or match["gap"] == "-"
    if not (said := name(unit, plural=not (one or below_one or adjective))):
        return None
    if below_one:
        number = fractions.before(number, said, bool(adjective) or context.after(words.determiners))
    return f"{number}{match['scale'] or ''} {said}"


def _temperature(match: Match, context: Context) -> str | None:
    """With no degree sign, "14 C" may be a seat."""
    if "." in match[1] or evidence.mentions(context, words.temperature):
        return f"{say.decimal(match[1])} {name('°' + match[2], plural=match[1] != '1')}"
    return None


def _per(match: Match, context: Context) -> str | None:
    unit, last = match["unit"], regex.sub(r"^[\d\W]+", "", context.last).lower()
    measured = context.kind in (
        Kind.UNIT,
        Kind.MONEY,
        Kind.NUMBER,
        Kind.POWER,
        Kind.STRENGTH,
        Kind.TIMES,
    )
    if match["amount"]:  # but "10 lb/4.5 kg" says one thing twice, and "5 mg/10 mg" two things
        rated = context.kind is Kind.MONEY or last in words.dose_units | {
            "kcal",
            "mmol",
            "l",
            "min",
        }
        alike = last == unit.lower() or {last, unit.lower()} <= words.masses - {"kg"}
        known = name(unit, plural=True) or unit.rstrip("s") in _PER
        return "per" if rated and known and not alike else None
    said = unit if unit.lower() in _PER else name(unit, plural=False)
    may_be_rate = evidence.counts(last) or unit in ("sec", "min", "hr")
    is_rate = may_be_rate and last not in words.periods and len(unit) >= 2
    if not (measured or is_rate):
        return None
    priced = context.kind in (Kind.MONEY, Kind.UNIT) and len(unit) > 2 and unit.isalpha() and unit
    return f"per {said or priced}" if said or priced else None


def _alone(match: Match, context: Context) -> str | None:
    unit, single = match[0], context.after({"per", "a", "an", "one", "each", "every"})
    after_number = context.kind in (Kind.STRENGTH, Kind.POWER) or context.last == "per"
    sure = len(unit) > 1 or single or match.string[match.end() :].startswith("/")
    ends_a_quantity = after_number and unit != "in" and sure
    if unit.rstrip("²³") in words.unmistakable_units or ends_a_quantity:
        return name(unit, plural=not single and (match["next"] or "") not in words.dose_forms)
    return None


def _feet_or_inches(match: Match, context: Context) -> str | None:
    if ("'" if match[2] in _FEET else '"') in context.quotes:
        return None
    adjective = context.after(words.determiners) or context.spoken == "by"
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
        Kind.SYMBOL, r"(\d+) %(?= \d+(?![\d%.,]| %))", lambda m, c: f"{say.cardinal(m[1])} modulo"
    ),
    Rule(  # a waist and a leg
        Kind.OTHER,
        rf"(\d\d) ?W(?:,? | ?[x×/] ?)?(\d\d) ?L{END}",
        lambda m, c: f"{say.cardinal(m[1])} W, {say.cardinal(m[2])} L",
    ),
    Rule(Kind.UNIT, rf"(?<=[°′] ?)({say.NUMBER})([′″])", _arc),
    Rule(Kind.OTHER, r"(\d)['’′] ?(1[01]|\d)(?:[\"”″]|''|(?![\d'’]))", _height),
    Rule(
        Kind.UNIT,
        rf"(?<![\"'‘“])({fractions.FRACTION}|{say.NUMBER})"
        rf"([\"”″′]|['’](?![\w'’])){NEXT_WORD}",
        _feet_or_inches,
    ),
    Rule(Kind.UNIT, rf"(?<![\w.](?=\.))(?>{_MEASURE}){NEXT_WORD}", _measure, at=_STARTS),
    Rule(
        Kind.UNIT,
        rf"[LWHD]{END}(?= ?[x×] ?\d|[.,;)]|(?!.))",
        lambda m, c: tables.dimensions[m[0]],
        at=map(str.lower, tables.dimensions),
        when=lambda c: c.kind is Kind.UNIT and c.last and c.spoken.split()[-1] in words.lengths,
    ),
    Rule(Kind.UNIT, rf"({say.NUMBER}) ?([CF]){END}", _temperature),
    Rule(
        Kind.UNIT,
        rf"({say.NUMBER}) ?[kK](?=/[µμum]c?L)",
        lambda m, c: f"{say.decimal(m[1])} thousand",
    ),
    Rule(
        Kind.UNIT,
        rf"/{SPACE}?(?:(?P<unit>\p{{L}}++[23²³]?){END}"
        rf"|(?=(?P<amount>{say.NUMBER}) ?(?P<unit>\p{{L}}++)))",
        _per,
        at="/",
        when=lambda c: c.last,
    ),
    Rule(Kind.UNIT, _ALONE, _alone, at=map(str.lower, words.unmistakable_units)),
    Rule(
        Kind.UNIT,
        rf"{_UNIT}{NEXT_WORD}",
        _alone,
        at=[ANY_WORD],
        when=lambda c: c.last == "per" or (c.last and c.kind in (Kind.STRENGTH, Kind.POWER)),
    ),
)
