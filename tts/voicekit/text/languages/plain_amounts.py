"""Prices, ranges and codes in a language with no rules, rewritten so that espeak reads them right.

Left alone, it takes any dash before a digit for a minus, and a space for the end of a number.
"""

from contextlib import suppress
from datetime import date

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.dates import format_date
from babel.numbers import (
    format_compact_decimal,
    get_currency_name,
    get_decimal_symbol,
    get_territory_currencies,
)
from babel.units import format_compound_unit

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, PAUSE, SPACE, Rule, RuleResult, any_of, starts_of
from voicekit.text.languages import tagged
from voicekit.text.languages.cldr import quantities
from voicekit.text.languages.cldr.figures import NUMBER

_GROUPS = r"\+?\d+(?:-\d+)+|\+\d+(?:[ -]\d+)*|0\d+(?: \d\d+)+|0\d\d+"


class Amounts:
    """`to` and `slash` are the language's words, or empty if they are not known."""

    def __init__(self, language: str, region: str, to: str, slash: str) -> None:
        self._locale = Locale("root")
        for code in (language, f"{language}_{region}"):
            with suppress(UnknownLocaleError, ValueError):
                self._locale = Locale.parse(code)
        self._point = get_decimal_symbol(self._locale)
        self._currencies = self._currency_codes(region or _likely_region(language))
        self._to, self._per = to or PAUSE, self._per_word() or slash or PAUSE
        self._slash = slash or self._per

    def rules(self) -> list[Rule]:
        """These go before the rule for words."""
        money = any_of(self._currencies)
        number = rf"(?!\d{{21}})(?P<amount>{NUMBER})"  # a longer one is cut into groups
        amount = rf"{number}(?:[-–](?(before){money}?){number})?"
        price = (
            rf"(?:(?P<before>{money}){SPACE}?(?P<minus>[-−])?)?{amount}(?:[.,/][-–](?!\d))?"
            rf"(?(before)(?:{SPACE}?(?P<scale>{any_of(self._scales())}{END}))?"
            rf"|{SPACE}?(?P<after>{money})(?![\p{{L}}\p{{M}}\p{{N}}]))"
        )
        return [
            Rule(Kind.DATE, r"[12]\d{3}-\d\d-\d\d(?![-\d])", self._date),
            Rule(Kind.MONEY, price, self._price, at={DIGIT, *starts_of(self._currencies)}),
            Rule(Kind.CODE, rf"(?>{_GROUPS})(?![.,:]\d)", _code, at=[DIGIT, "+"]),
            Rule(Kind.NUMBER, rf"{NUMBER}(?![\w:]|-\p{{L}})", lambda m, c: self._number(m[0])),
            Rule(
                Kind.SYMBOL,
                r"(?<=[\w%\p{Sc}])[-–](?=\p{Sc}?\d)",
                self._to,
                at="-–",
                when=lambda c: c.kind is Kind.MONEY or c.last[-1:].isdigit() or c.last == "%",
            ),
            Rule(
                Kind.SYMBOL,
                r"/(?=\p{L})",
                self._per,
                at="/",
                when=lambda c: c.number_kind and c.words_since_number <= 1,
            ),
            Rule(Kind.SYMBOL, "[/⁄]+", self._slash, at="/⁄"),
        ]

    def _currency_codes(self, region: str) -> dict[str, str]:
        """By their signs. Letters, as in "kr", are a sign only for the region's own currency."""
        codes = {code: code for code in quantities.words.codes} | quantities.tables.signs
        symbols = self._locale.currency_symbols
        codes |= {sign: code for code, sign in symbols.items() if regex.search(r"\p{Sc}", sign)}
        codes["$"] = "USD"
        for own in get_territory_currencies(region):
            codes |= {own: own, symbols.get(own, own).rstrip("."): own}
        return codes

    def _scales(self) -> set[str]:
        """The words for "million" and the like. A currency's name must go after them."""
        amounts = (count * 1000**power for count in (1, 1.5, 2, 5) for power in (1, 2, 3, 4))
        written = (
            format_compact_decimal(amount, format_type=form, locale=self._locale, fraction_digits=1)
            for amount in amounts
            for form in ("long", "short")
        )
        return {*"kKM", *regex.findall(r"\p{L}[\p{L}\p{M}]+", " ".join(written))}

    def _per_word(self) -> str:
        """CLDR's, where it stands between the two units."""
        pattern = format_compound_unit("X", None, "Y", None, "long", locale=self._locale) or ""
        between = regex.fullmatch(r"X ([\p{L}\p{M} ]+) Y", pattern)
        return between[1] if between else ""

    def _number(self, text: str, is_money: bool = False) -> str:
        """With no sign between its thousands, and the language's own before its decimals."""
        grouped = regex.fullmatch(
            r"([1-9]\d{0,2}(?:(\D)\d\d\d?)(?:\2\d\d\d?)*)(?:([.,])(\d+))?", text
        )
        if not grouped or grouped[2] == grouped[3] or not grouped[1][-3:].isdecimal():
            return text
        is_decimal = grouped[2] == self._point and text.count(self._point) == 1 and not grouped[3]
        is_address = text.count(".") == 3 or regex.search(r"\.\d\d\.", text)
        if (is_address or is_decimal) and not is_money:
            return text
        whole = grouped[1].replace(grouped[2], "")
        return f"{whole}{self._point}{grouped[4]}" if grouped[3] else whole

    def _price(self, match: Match, context: Context) -> str:
        amounts = [self._number(each, is_money=True) for each in match.captures("amount")]
        amounts = [regex.sub(r"[.,]00$", "", each) for each in amounts]
        last = amounts[-1]
        count = int(last) if last.isdecimal() and len(last) < 16 and not match["scale"] else 2.5
        code = self._currencies[match["before"] or match["after"]]
        name = get_currency_name(code, count, self._locale)
        said = f" {self._to} ".join(amounts).replace(f" {PAUSE}", PAUSE)
        return " ".join(filter(None, [match["minus"] and "−", said, match["scale"], name]))

    def _date(self, match: Match, context: Context) -> str | None:
        try:
            return format_date(date.fromisoformat(match[0]), "long", self._locale).rstrip(".")
        except ValueError:
            return None


def _likely_region(language: str) -> str:
    return str(get_global("likely_subtags").get(language, "")).rpartition("_")[2]


def _code(match: Match, context: Context) -> RuleResult | None:
    """Digit by digit, unless it is a range."""
    text, groups = match[0], regex.findall(r"\d+", match[0])
    is_padded = any(len(group) > 1 and group[0] == "0" for group in groups)
    if len(groups) == 2 and text[0] != "+" and not is_padded:
        first, last = (int(group[:20]) for group in groups)
        is_short = sum(map(len, groups)) < 7
        if first < last and (is_short or last % 100 == 0 or 1000 <= first < last < 2200):
            return None
        if is_short:  # such as a score
            return Kind.NUMBER, ", ".join(groups)
    return tagged.spelled(text, str)
