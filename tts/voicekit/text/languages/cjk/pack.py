"""What Mandarin or Japanese must give: words, and how a number joins its counter."""

import re
from typing import ClassVar

from babel.numbers import get_currency_name
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

from voicekit.language.word_lists import Lists
from voicekit.text.engine.rule import Rule
from voicekit.text.languages.cldr import quantities
from voicekit.text.languages.cldr.pack import MAX_DIGITS


class CjkPack:
    """A language sets the class attributes, and overrides the hooks.

    Its TOML file has these lists:

        names        signs, and the words that join numbers; letters too, if it has its own names
        units        short forms, to a template of how they are said; CLDR has the others
        money        a currency's sign, to its everyday name
        counters     what a number counts; the two are read as one word
        scales       ten thousand, and the like
        code, links  a number after the first goes digit by digit; the second may stand between
        date         "3/4" before these is a date
    """

    words: ClassVar[Lists[frozenset[str]]]
    tables: ClassVar[Lists[dict[str, str]]]
    script: ClassVar[str]  # for a pattern's brackets
    word: ClassVar[str]  # a pattern for as much as is said as one word
    digit_names: ClassVar[tuple[str, ...]]  # in a code
    hour: ClassVar[str]  # the counter

    def __init__(self, language: str) -> None:
        self.language, self.names = language, self.tables.names
        self._engine = RbnfEngine.for_language(language)

    def spelled(self, number: int, ruleset: str = "cardinal") -> str:
        """A number in words, by one of CLDR's rule sets."""
        return self._engine.format_number(number, ruleset_names=[f"spellout-{ruleset}"]).text

    def digits(self, text: str) -> str:
        """Read a code's digits one by one."""
        return " ".join(self.digit_names[int(char)] for char in text if char.isdecimal())

    def number(self, written: str, counter: str = "") -> str:
        """Read a whole number or a decimal, and the counter after it."""
        whole, _, decimals = written.replace(",", "").partition(".")
        if len(whole) > MAX_DIGITS:
            said = self.digits(whole)
        elif decimals:
            said = self.spelled(int(whole))
        else:
            return self.counting(int(whole), counter)
        return (f"{said}点{self.decimals(decimals)}" if decimals else said) + counter

    def unit(self, written: str) -> str:
        """A template, since some units go before their number."""
        if written in self.tables.units:
            return self.tables.units[written]
        names = quantities.tables.units[written].split("/")
        said, *per = (format_unit(2, name, "long", locale=self.language) for name in names)
        said += "".join(self.names["per"] + each.replace("2", "") for each in per)
        return re.sub(r"\s", "", said).replace("2", "{}")

    def currency(self, written: str) -> str:
        """The name for a sign or a code."""
        code = quantities.tables.signs.get(written, written)
        name = self.tables.money.get(written) or get_currency_name(code, locale=self.language)
        return name.replace(" ", "")

    def character(self, char: str) -> str:
        """A character's name, for spelling."""
        if char.isdecimal():
            return self.digits(char)
        return self.names.get(char.upper(), char.upper())

    # The hooks.

    def own_rules(self) -> list[Rule]:
        """The rules that the other language does not need. They go before the shared ones."""
        return []

    def counting(self, number: int, counter: str) -> str:
        """A whole number with its counter, which may be empty."""
        raise NotImplementedError

    def decimals(self, digits: str) -> str:
        """What follows the decimal point."""
        return "".join(self.spelled(int(digit)) for digit in digits)

    def ordinal(self, number: int, counter: str) -> str:
        """A number that follows 第."""
        return self.counting(number, counter)

    def day(self, day: int) -> str:
        """A day of the month, with its counter."""
        return self.counting(day, "日")

    def minutes(self, minutes: int) -> str:
        """Of a time of day, with their counter."""
        return self.counting(minutes, "分")

    def signed(self, sign: str, unit: str) -> str:
        """The word for a plus or minus before an amount of this unit, as written."""
        return self.names["+" if sign == "+" else "±" if sign == "±" else "−"]
