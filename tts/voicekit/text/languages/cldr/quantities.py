"""A number, a fraction or a range, with its sign, its scale, and its unit or currency."""

from collections.abc import Callable
from functools import partial

import regex

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import (
    AFTER_OPENING_QUOTE,
    DIGIT,
    END,
    GAP,
    NEXT_WORD,
    SPACE,
    Rule,
    RuleResult,
    any_of,
    starts_of,
)
from voicekit.text.languages.cldr import figures
from voicekit.text.languages.cldr.figures import FRACTION, NUMBER
from voicekit.text.languages.cldr.pack import Pack

words, tables, _ = word_lists.beside(__file__)

_COMMON_DENOMINATORS = (2, 3, 4, 6, 8)
_SIGNS = {"-": "−", "–": "−"}


def _code(written: str, pack: Pack) -> str:
    """ "$" is the region's own currency, where that is written so."""
    if written != "$":
        return tables.signs.get(written) or pack.tables.units.get(written) or written
    own = (code for code in words.codes if pack.locale.currency_symbols.get(code) == "$")
    return next(own, "USD")


def _money(figure: figures.Figure, code: str, by_sign: bool, pack: Pack, context: Context) -> str:
    """With hundredths."""
    units, cents = int(figure.whole), int(figure.decimals.ljust(2, "0"))
    name = pack.currency(code, pack.is_plural(units), by_sign)
    count = pack.counting(units, name, context)
    main = f"{count} {pack.of(count.split()[-1], name)}{name}"
    if not cents:
        return main
    one_cent, many_cents = pack.cents(code)
    small = many_cents if cents > 1 else one_cent
    rest = f"{pack.counting(cents, small, context)} {small}"
    if not units:
        return rest
    return pack.with_cents.format(main=main, cents=rest, bare=pack.spelled(cents))


def _amount(text: str, noun: str, is_money: bool, pack: Pack, context: Context) -> str:
    if not regex.fullmatch(FRACTION, text):
        return figures.said(figures.parse(text, pack, is_money), noun, pack, context)
    whole, over, under = figures.fraction_parts(text)
    is_measure = noun and under <= 16
    common = under in _COMMON_DENOMINATORS or is_measure or "/" not in text
    if over < under and over and common:
        return pack.fraction(whole, over, under, noun)
    first = "" if whole is None else f"{pack.spelled(whole)}, "
    link = pack.names["out of" if over <= under else "over"]
    return f"{first}{pack.spelled(over)} {link} {pack.spelled(under)}"


def _value(text: str, pack: Pack, is_money: bool) -> float:
    if not regex.fullmatch(FRACTION, text):
        return figures.parse(text, pack, is_money).value
    whole, over, under = figures.fraction_parts(text)
    if whole:
        return whole + over / under
    return over if over > under else 1  # a pair of figures, or else a part of one thing


def _measure(match: Match, pack: Pack) -> Callable[[bool], str] | None:
    """The unit or the currency, for a plural or not."""
    if written := match["before"] or match["currency"]:
        return partial(pack.currency, _code(written, pack), by_sign=len(written) == 1)
    return partial(_unit, match["unit"], pack) if match["unit"] else None


def _unit(written: str, pack: Pack, plural: bool) -> str:
    name = pack.tables.units.get(written) or tables.units.get(written)
    return pack.unit(name, plural) if name else written


def _link(first: str, last: str, counted: bool, pack: Pack, context: Context) -> str:
    """Only a rising pair is surely a range."""
    ends = [int(text) if text.isdecimal() and len(text) < 9 else None for text in (first, last)]
    if context.after(pack.words.between):
        return pack.names["and"]
    if _value(first, pack, False) > _value(last, pack, False) and ends[0]:
        return pack.names["-"]
    return pack.span(ends[0], ends[1], counted)


def _quantity(pack: Pack, match: Match, context: Context) -> RuleResult:
    first, last, currency = match["first"], match["last"], match["before"] or match["currency"]
    value, measure = _value(last or first, pack, bool(currency)), _measure(match, pack)
    plural, tail = pack.is_plural(value), ""
    if match["scale"]:
        noun = tail = pack.rows.scales[match["scale"].lower()][1 if plural else 0]
        if measure:
            name = measure(True)
            tail += f" {pack.of(noun, name)}{name}"
    elif measure:
        noun = tail = measure(plural)
    else:
        counts = pack.is_noun(match["next"]) and not context.after(pack.words.labels)
        noun = match["next"] if counts and not match["per"] else ""
    amount = _amount(last or first, noun, bool(currency), pack, context)
    figure = (
        None if regex.fullmatch(FRACTION, first) else figures.parse(first, pack, bool(currency))
    )
    if last:
        subtracts = match["equals"] or context.last == "="
        low = "0" if match["sign"] else first
        link = pack.names["−"] if subtracts else _link(low, last, bool(noun), pack, context)
        agrees = noun if pack.agrees_before(link) else ""
        amount = f"{_amount(first, agrees, bool(currency), pack, context)} {link} {amount}"
    elif figure and currency and not match["scale"] and (code := _code(currency, pack)):
        if 0 < len(figure.decimals) <= 2 and len(figure.whole) < 16 and code not in words.no_cents:
            amount, tail = _money(figure, code, len(currency) == 1, pack, context), ""
    elif figure and figure.integer:
        is_bare = first.isdecimal() and not tail and not match["sign"]
        if is_bare and pack.is_year(figure.integer, context):
            amount = pack.year(figure.integer)
    if measure and tail and not match["scale"]:
        tail = pack.of(amount.split()[-1], tail) + tail
    sign = match["sign"] and pack.names[_SIGNS.get(match["sign"], match["sign"])]
    per = match["per"] and f"{pack.names['per']} {_unit(match['per'], pack, False)}"
    said = " ".join(" ".join(filter(None, [sign, amount, tail, per])).split()).replace("' ", "'")
    return (Kind.ABBREVIATION if match["unit"] or match["scale"] or currency else Kind.NUMBER), said


def rules(pack: Pack) -> list[Rule]:
    """The rule for quantities. It is only one, since all of a quantity's parts must agree."""
    own_money = {written for written, name in pack.tables.units.items() if name in words.codes}
    units = any_of({*tables.units, *pack.tables.units} - own_money)
    money = any_of(currencies := {*tables.signs, *words.codes, *own_money})
    amount, sign = rf"(?:{FRACTION}|{NUMBER})", r"(?P<sign>[-−–+±])"
    after = r"(?![\p{L}\p{N}\p{Mc}'’]|-\p{L})"
    # A scale of one letter may be a unit, so it needs a currency beside it: 5 k€, or ₹15L.
    scales = any_of(scale for scale in pack.rows.scales if len(scale) > 1)
    letters = "".join(scale + scale.upper() for scale in pack.rows.scales if len(scale) == 1)
    no_cents = r"(?:[.,/][-–—]{1,2}(?!\d))?"  # as in "25,- €"
    pattern = (
        rf"(?:(?:(?<![^\s(\[:=<>≤≥~])|{AFTER_OPENING_QUOTE}){sign})?"
        rf"(?:(?P<before>{money})\.?{SPACE}?{sign}?)?"
        rf"(?P<first>{amount})(?:(?:[-–]|{SPACE}[-–]{SPACE})(?(before){money}?)(?P<last>{amount}))?"
        rf"(?:{GAP}?(?P<scale>(?i:{scales}){END}(?!\p{{M}})"
        rf"|[kM](?=\p{{Sc}})|(?(before)(?<=\d)[{letters}]{END}|(?!)))"
        rf"(?:\.(?= ?(?:{money}|{units}){after}))?)?"
        rf"(?(before){no_cents}"
        rf"|(?:{no_cents}{SPACE}?(?:(?P<currency>{money})|(?P<unit>{units})){after})?)"
        rf"(?:/(?P<per>{units}{after}|[\p{{L}}\p{{M}}]++))?(?=(?P<equals>{SPACE}?=)?){NEXT_WORD}"
    )
    starts = {DIGIT, *"-−–+±", *figures.FIRST_SIGNS}
    starts |= starts_of(currencies)
    ordinal = (
        rf"(?P<number>[1-9]\d{{0,2}}(?:(?:\.|{SPACE})\d{{3}})+|\d{{1,9}})"
        rf"(?P<mark>{pack.ordinal_mark})(?=(?:\.?\s(?P<next>\p{{L}}++))?)"
    )
    return [
        Rule(Kind.ORDINAL, ordinal, partial(_ordinal, pack)),
        Rule(Kind.NUMBER, pattern, partial(_quantity, pack), at=starts),
    ]


def _ordinal(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    digits = regex.sub(r"\D", "", match["number"])
    if len(digits) > 12 or not int(digits):
        return None
    said = pack.ordinal(int(digits), match["mark"], match["next"] or "", context)
    return said and (Kind.ORDINAL if match["mark"] else Kind.ABBREVIATION, said)
