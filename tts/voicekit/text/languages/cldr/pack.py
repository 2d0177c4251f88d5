"""What a language must give: words, and a little grammar. The rest comes from CLDR."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, get_decimal_symbol
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

from voicekit.language.word_lists import Lists
from voicekit.text.engine.context import Context
from voicekit.text.engine.rule import Rule

MAX_DIGITS = 15  # a longer number is read digit by digit
MAX_BARE_ORDINAL = 20  # "3° andar" is a floor, and "180° ventilato" an oven


class Pack:
    """A language sets the class attributes, and overrides the hooks where its grammar differs.

    Words that are looked up are in lower case. `noun` is the word that a number counts, or "".
    Its TOML file has these lists, and any that its hooks need:

        names            signs, and the words that join numbers: "to", "and", "per" and so on
        abbreviations    these may end a sentence
        leading          what follows these belongs to them, as to a title
        units            its own short forms, to CLDR's names of units
        money            a code's everyday name for one and several, and the same for its hundredth
        scales           "million" as it is written, to its name for one and several
        function         none is a noun, and with a capital each opens a sentence
        linking          a line that ends in one was only wrapped
        labels           a number after these is a name, and agrees with nothing
        code, links      a number after the first goes digit by digit; the second may stand between
        date             "3/4" after these is a date
        time             "9.30" after these is a time
        articles         "3°" after these is an ordinal, if the pack keeps `ordinal` as it is
        of               "3/4" before these may be a fraction
        between          "1-2" after these is "one and two"
        clause_openers   a clause may be cut before these
    """

    words: ClassVar[Lists[frozenset[str]]]
    tables: ClassVar[Lists[dict[str, str]]]
    rows: ClassVar[Lists[dict[str, list[str]]]]
    with_cents: ClassVar[str]  # a template of {main}, and {cents} or the {bare} number of them
    date_of = "(?!)"  # a pattern for what joins a date's parts
    ordinal_mark: ClassVar[str]  # a pattern for what follows an ordinal's digits
    clock_word: ClassVar[str]  # a pattern for what may follow a time
    half_of_day = r"(?P<half>[aApP])\.? ?[mM]"
    plural_endings: ClassVar[tuple[str, ...]] = ("",)  # of every noun after a large number
    script = "Latin"  # others, but for Latin, are transliterated
    capital_nouns = False
    dotted_ordinals = False  # "3." is "third"

    def __init__(self, language: str, region: str) -> None:
        self.language, self.region = language, region
        self.locale, self._engine = Locale.parse(language), RbnfEngine.for_language(language)
        with suppress(UnknownLocaleError, ValueError):
            self.locale = Locale.parse(f"{language}_{region}")
            regional = RbnfEngine.for_language(str(self.locale))
            self._engine = regional if "spellout-numbering" in regional.rulesets else self._engine
        self.decimal_sign = get_decimal_symbol(self.locale)
        self.months: Mapping[int, str] = dict(self.locale.months["format"]["wide"])
        self.month_numbers = _numbers(self.locale.months) | {"sep": 9, "sept": 9}
        self.weekday_numbers = _numbers(Locale.parse(language).days) | _numbers(self.locale.days)
        self.names = self.tables.names

    def spelled(self, number: int, ruleset: str = "numbering") -> str:
        """A number in words, by one of CLDR's rule sets."""
        return self._engine.format_number(number, ruleset_names=[f"spellout-{ruleset}"]).text

    def digits(self, text: str) -> str:
        """Read digits one by one."""
        return " ".join(self.spelled(int(char)) for char in text if char.isdecimal())

    def whole(self, digits: str) -> str:
        """Read digits as a quantity, unless they are too many or start with a zero."""
        plain = len(digits) <= MAX_DIGITS and (int(digits[0]) or len(digits) == 1)
        return self.spelled(int(digits)) if plain else self.digits(digits)

    def is_plural(self, value: float) -> bool:
        """Whether a noun is, after this number."""
        return self.locale.plural_form(value) != "one"

    def unit(self, name: str, plural: bool) -> str:
        """`name` is CLDR's."""
        name, _, per = name.partition("/")
        if per:
            return f"{self.unit(name, plural)} {self.names['per']} {self.unit(per, False)}"
        said = format_unit(2 if plural else 1, name, length="long", locale=self.locale)
        return " ".join(re.sub(r"^\d", "", said).split())

    def currency(self, code: str, plural: bool, by_sign: bool) -> str:
        """A sign stands for the everyday name, and a code for the full one."""
        if code in self.rows.money and (by_sign or code != "USD"):
            return self.rows.money[code][1 if plural else 0]
        name = get_currency_name(code, 2 if plural else 1, self.locale)
        if not self.capital_nouns:
            name = name[0].lower() + name[1:]
        return name.split()[0] if by_sign else name

    def cents(self, code: str) -> list[str]:
        """The name for one and for several of a currency's hundredths."""
        return self.rows.money.get(code, self.rows.money["USD"])[2:4]

    def is_noun(self, word: str | None) -> bool:
        """Whether a number before this word may count it."""
        fits = bool(word and (word[0].isupper() == self.capital_nouns))
        return fits and str(word).lower() not in self.words.function

    # The hooks.

    def own_rules(self) -> list[Rule]:
        """The rules that no other language needs. They go before the shared ones."""
        return []

    def is_feminine(self, noun: str) -> bool:
        """A guess, from its ending and two lists of exceptions."""
        stem = noun.lower().split()[0].removesuffix("s")
        fits = stem.endswith(tuple(self.words.feminine_endings))
        return stem in self.words.feminine or (fits and stem not in self.words.masculine)

    def counting(self, number: int, noun: str, context: Context) -> str:
        """A whole number that agrees with its noun."""
        gender = "feminine" if self.is_feminine(noun) else "masculine"
        return self.spelled(number, f"cardinal-{gender}")

    def ordinal(self, number: int, mark: str, noun: str, context: Context) -> str | None:
        """`mark` is as written. None if, in this place, it is no ordinal."""
        counts = self.is_noun(noun) or noun in self.month_numbers
        is_rank = context.after(self.words.articles) or (counts and number <= MAX_BARE_ORDINAL)
        if mark == "°" and not is_rank:
            return None
        is_feminine = mark[-1] in "ª^"
        return self.spelled(number, "ordinal-feminine" if is_feminine else "ordinal-masculine")

    def fraction(self, whole: int | None, over: int, under: int, noun: str) -> str:
        """A fraction in words, with whatever joins it to its noun."""
        raise NotImplementedError

    def decimals(self, digits: str) -> str:
        """What follows the decimal sign."""
        rest = digits.lstrip("0")
        if len(rest) > 3:
            return self.digits(digits)
        return f"{self.digits(digits[: len(digits) - len(rest)])} {rest and self.whole(rest)}"

    def decimal_word(self, written: str) -> str:
        """The word for the decimal sign, whichever sign was written."""
        return self.names[","]

    def groups_by(self, sign: str, digits: str, is_money: bool) -> bool | None:
        """Whether the sign in a number such as 1,000 parts thousands. None if either may be."""
        return sign != self.decimal_sign

    def day(self, day: int, context: Context) -> str:
        """A day of the month, in words."""
        return self.spelled(day, "ordinal-masculine" if day == 1 else "numbering")

    def year(self, year: int) -> str:
        """A year with its century, in words."""
        return self.spelled(year)

    def is_year(self, number: int, context: Context) -> bool:
        """Needed only where a year is not said as a quantity is."""
        return False

    def date(self, day: str, month: str, year: str) -> str:
        """Join a date's parts, which are in words. The day or the year may be empty."""
        return f"{day} {month} {year}"

    def time(self, hour: int, minute: int, half: str) -> str:
        """`half` is "a" or "p" if it was written with a.m. or p.m."""
        raise NotImplementedError

    def span(self, first: int | None, last: int | None, counted: bool) -> str:
        """The word for the dash of a range. A pack with a name for "or" says "one or two"."""
        are_neighbours = counted and first is not None and first < 6 and last == first + 1
        return self.names["or" if are_neighbours and "or" in self.names else "to"]

    def agrees_before(self, link: str) -> bool:
        """Whether the first number of a range agrees with the noun too."""
        return True

    def of(self, number_word: str, noun: str) -> str:
        """What stands between a word such as "million" and its noun, with its space."""
        return ""

    def phone_group(self, digits: str) -> str:
        """Read one group of a phone number."""
        return self.digits(digits)

    def list_number(self, number: int) -> str:
        """An item's marker."""
        return self.spelled(number)


def _numbers(names: Any) -> dict[str, int]:
    """Those of the months or the weekdays, by their names and short names in lower case."""
    forms = (names["format"][width].items() for width in ("abbreviated", "wide"))
    return {name.lower().rstrip("."): number for form in forms for number, name in form}
