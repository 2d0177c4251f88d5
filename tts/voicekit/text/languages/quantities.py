"""A number, a fraction or a range, with its sign, its scale, and its unit or currency."""

from collections.abc import Callable
from functools import partial

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.languages import figures
from voicekit.text.languages.figures import FRACTION, NUMBER
from voicekit.text.languages.pack import Pack
from voicekit.text.rules.rule import DIGIT, END, GAP, NEXT_WORD, SPACE, Rule, RuleResult, any_of
from voicekit.text.vocabulary import table, words

# By CLDR's names. A pack adds short forms of its own.
UNITS = table(
    "mm=millimeter, cm=centimeter, m=meter, km=kilometer, ft=foot, m²=square-meter, "
    "m2=square-meter, km²=square-kilometer, cm²=square-centimeter, m³=cubic-meter, m3=cubic-meter, "
    "cm³=cubic-centimeter, ml=milliliter, mL=milliliter, cl=centiliter, dl=deciliter, "
    "dL=deciliter, l=liter, L=liter, µg=microgram, μg=microgram, mcg=microgram, mg=milligram, "
    "g=gram, kg=kilogram, lb=pound, oz=ounce, ms=millisecond, s=duration-second, "
    "min=duration-minute, h=hour, km/h=kilometer-per-hour, mph=mile-per-hour, "
    "m/s=meter-per-second, °C=celsius, ºC=celsius, ° C=celsius, ℃=celsius, °F=fahrenheit, "
    "ºF=fahrenheit, ° F=fahrenheit, °=angle-degree, º=angle-degree, %=percent, ‰=permille, W=watt, "
    "kW=kilowatt, MW=megawatt, kWh=kilowatt-hour, V=volt, mA=milliampere, Hz=hertz, kHz=kilohertz, "
    "MHz=megahertz, GHz=gigahertz, hPa=hectopascal, mbar=millibar, mmHg=millimeter-ofhg, "
    "kwh=kilowatt-hour, µm=micrometer, μm=micrometer, kcal=kilocalorie, kJ=kilojoule, "
    "ppm=part-per-1e6, lx=lux, kB=kilobyte, KB=kilobyte, MB=megabyte, GB=gigabyte, TB=terabyte, "
    "Mbit=megabit, Gbit=gigabit"
)
SIGNS = table("€=EUR, £=GBP, ¥=JPY, ₹=INR, US$=USD, MX$=MXN, R$=BRL, CA$=CAD, $=$")
SIGNS |= {code.lower(): code for code in ("EUR", "USD", "GBP", "CHF", "MXN")}  # these are no words
CODES = words(
    "EUR USD GBP CHF JPY CNY CAD AUD MXN ARS COP CLP PEN UYU BOB CRC DOP GTQ HNL NIO PAB PYG VES "
    "BRL SEK NOK DKK PLN CZK HUF RON TRY INR MAD DZD TND HKD"
)
_NO_CENTS = words("JPY CLP PYG")
_COMMON_DENOMINATORS = (2, 3, 4, 6, 8)
_SIGNS = {"-": "−", "–": "−"}


def _code(written: str, pack: Pack) -> str:
    """ "$" is the region's own currency, where that is written so."""
    if written != "$":
        return SIGNS.get(written) or pack.units.get(written) or written
    own = (code for code in CODES if pack.locale.currency_symbols.get(code) == "$")
    return next(own, "USD")


def _money(figure: figures.Figure, code: str, by_sign: bool, pack: Pack, context: Context) -> str:
    """With hundredths."""
    units, cents = int(figure.whole), int(figure.decimals.ljust(2, "0"))
    name = pack.currency(code, pack.is_plural(units), by_sign)
    main = f"{pack.counting(units, name, context)} {name}"
    if not cents:
        return main
    usual = "USD" if code not in pack.money else code
    small = pack.money[usual].split("|")[2 + (cents > 1)]
    rest = f"{pack.counting(cents, small, context)} {small}"
    if not units:
        return rest
    return pack.names["money"].format(main=main, cents=rest, bare=pack.spelled(cents))


def _amount(text: str, noun: str, is_money: bool, pack: Pack, context: Context) -> str:
    if not regex.fullmatch(FRACTION, text):
        return figures.said(figures.parse(text, pack, is_money), noun, pack, context)
    whole, over, under = figures.fraction_parts(text)
    common = under in _COMMON_DENOMINATORS or (noun and under <= 16) or "/" not in text
    if over < under and over and common:
        return pack.fraction(whole, over, under, noun)
    first = "" if whole is None else f"{pack.spelled(whole)}, "
    link = pack.names["out of" if over <= under else "over"]
    return f"{first}{pack.spelled(over)} {link} {pack.spelled(under)}"


def _value(text: str, pack: Pack, is_money: bool) -> float:
    if not regex.fullmatch(FRACTION, text):
        return figures.parse(text, pack, is_money).value
    whole, over, under = figures.fraction_parts(text)
    return whole + over / under if whole else max(1, over / under)  # half of one thing


def _measure(match: Match, pack: Pack) -> Callable[[bool], str] | None:
    """The unit or the currency, for a plural or not."""
    if written := match["before"] or match["currency"]:
        return partial(pack.currency, _code(written, pack), by_sign=len(written) == 1)
    return partial(_unit, match["unit"], pack) if match["unit"] else None


def _unit(written: str, pack: Pack, plural: bool) -> str:
    name = pack.units.get(written) or UNITS.get(written)
    return pack.unit(name, plural) if name else written


def _link(first: str, last: str, counted: bool, pack: Pack, context: Context) -> str:
    """Only a rising pair is surely a range."""
    ends = [int(text) if text.isdecimal() and len(text) < 9 else None for text in (first, last)]
    if context.after(pack.between):
        return pack.names["and"]
    if _value(first, pack, False) > _value(last, pack, False) and ends[0]:
        return pack.names["-"]
    return pack.span(ends[0], ends[1], counted)


def _quantity(pack: Pack, match: Match, context: Context) -> RuleResult:
    first, last, currency = match["first"], match["last"], match["before"] or match["currency"]
    value, measure = _value(last or first, pack, bool(currency)), _measure(match, pack)
    plural, tail = pack.is_plural(value), ""
    if match["scale"]:
        noun = tail = pack.scales[match["scale"].lower()].split("|")[plural]
        if measure:
            name = measure(True)
            tail += f" {pack.of(noun, name)}{name}"
    elif measure:
        noun = tail = measure(plural)
    else:
        counts = pack.is_noun(match["next"]) and not context.after(pack.labels)
        noun = match["next"] if counts and not match["per"] else ""
    words = _amount(last or first, noun, bool(currency), pack, context)
    figure = (
        None if regex.fullmatch(FRACTION, first) else figures.parse(first, pack, bool(currency))
    )
    if last:
        subtracts = match["equals"] or context.last == "="
        low = "0" if match["sign"] else first
        link = pack.names["−"] if subtracts else _link(low, last, bool(noun), pack, context)
        agrees = noun if pack.agrees_before(link) else ""
        words = f"{_amount(first, agrees, bool(currency), pack, context)} {link} {words}"
    elif figure and currency and not match["scale"] and (code := _code(currency, pack)):
        if 0 < len(figure.decimals) <= 2 and len(figure.whole) < 16 and code not in _NO_CENTS:
            words, tail = _money(figure, code, len(currency) == 1, pack, context), ""
    elif figure and figure.integer and not tail and first.isdecimal() and not match["sign"]:
        words = pack.year(figure.integer) if pack.is_year(figure.integer, context) else words
    if measure and tail and not match["scale"]:
        tail = pack.of(words.split()[-1], tail) + tail
    sign = match["sign"] and pack.names[_SIGNS.get(match["sign"], match["sign"])]
    per = match["per"] and f"{pack.names['per']} {_unit(match['per'], pack, False)}"
    said = " ".join(" ".join(filter(None, [sign, words, tail, per])).split())
    return ("abbreviation" if match["unit"] or match["scale"] or currency else "number"), said


def rules(pack: Pack) -> list[Rule]:
    """One rule, since all of a quantity's parts agree with each other."""
    own_money = {written for written, name in pack.units.items() if name in CODES}
    units = any_of({*UNITS, *pack.units} - own_money)
    money = any_of(currencies := {*SIGNS, *CODES, *own_money})
    amount, sign = rf"(?:{FRACTION}|{NUMBER})", r"(?P<sign>[-−–+±])"
    after = r"(?![\p{L}\p{N}'’]|-\p{L})"
    scales = any_of(pack.scales.keys() - {"k", "m"})  # those two count only as in 5 k€
    no_cents = r"(?:[.,][-–—]{1,2})?"  # as in "25,- €"
    pattern = (
        rf"(?:(?<![^\s(\[:=<>≤≥~]){sign})?(?:(?P<before>{money})\.?{SPACE}?{sign}?)?"
        rf"(?P<first>{amount})(?:(?:[-–]|{SPACE}[-–]{SPACE})(?(before){money}?)(?P<last>{amount}))?"
        rf"(?:{GAP}?(?P<scale>(?i:{scales}){END}|[kM](?=\p{{Sc}}))"
        rf"(?:\.(?= ?(?:{money}|{units}){after}))?)?"
        rf"(?(before){no_cents}"
        rf"|(?:{no_cents}{SPACE}?(?:(?P<currency>{money})|(?P<unit>{units})){after})?)"
        rf"(?:/(?P<per>{units}{after}|\p{{L}}++))?(?=(?P<equals>{SPACE}?=)?){NEXT_WORD}"
    )
    starts = {DIGIT, *"-−–+±", *figures.FIRST_SIGNS}
    starts |= {regex.findall(r"\p{L}+|.", each)[0].lower() for each in currencies}
    ordinal = (
        rf"(?P<number>[1-9]\d{{0,2}}(?:(?:\.|{SPACE})\d{{3}})+|\d{{1,9}})"
        rf"(?P<mark>{pack.ordinal_mark})(?=(?:\.?\s(?P<next>\p{{L}}++))?)"
    )
    return [
        Rule("ordinal", [DIGIT], ordinal, partial(_ordinal, pack)),
        Rule("number", starts, pattern, partial(_quantity, pack)),
    ]


def _ordinal(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    digits = regex.sub(r"\D", "", match["number"])
    if len(digits) > 12 or not int(digits):
        return None
    said = pack.ordinal(int(digits), match["mark"], match["next"] or "", context)
    return said and ("ordinal" if match["mark"] else "abbreviation", said)
