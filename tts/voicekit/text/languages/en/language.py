"""English, behind the interface of a language."""

from voicekit.text.engine.context import Kind
from voicekit.text.engine.rule import Table
from voicekit.text.languages.en import (
    abbreviations,
    addresses,
    between,
    codes,
    dates,
    medicine,
    money,
    numbers,
    phones,
    plain_words,
    roman,
    say,
    say_as,
    slashes,
    symbols,
    times,
    units,
    web,
    weekdays,
)
from voicekit.text.languages.en.stops import EnglishStops
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.pronunciation import homographs, sounds
from voicekit.types import Sound

_IN_ORDER = (
    *(web.RULES, phones.RULES, [codes.ANNOUNCED], dates.RULES, weekdays.RULES, times.RULES),
    *(money.RULES, medicine.RULES, addresses.RULES, codes.RULES, slashes.RULES, units.RULES),
    *(numbers.RULES, roman.RULES, abbreviations.RULES, between.RULES, symbols.RULES),
    plain_words.RULES,
)


class English(EnglishStops):
    """The first rule that reads a place wins."""

    rules = Table([rule for family in _IN_ORDER for rule in family])
    names_signs, clause_openers, number_words = True, words.clause_openers, words.numbers

    def list_number(self, digits: str) -> str:
        return say.cardinal(digits)

    def sounds(self, reading: str, kind: Kind) -> tuple[Sound, ...]:
        if kind in (Kind.LETTER, Kind.CODE, Kind.MIXED):
            return sounds.spelled(reading)
        return sounds.known(reading) if kind in (Kind.WORD, Kind.CAPITALS) else ()

    def given_sounds(self, reading: str, spelled: bool) -> tuple[Sound, ...]:
        return sounds.spelled(reading) if spelled else sounds.respelled(reading)

    def has_homograph(self, reading: str, kind: Kind) -> bool:
        return kind in (Kind.WORD, Kind.CAPITALS) and homographs.occur_in(reading)

    def say_as(self, kind: str, form: str, text: str) -> str | None:
        if kind not in say_as.READERS:
            return super().say_as(kind, form, text)
        return say_as.READERS[kind](text, form) if text.replace("−", "-").isascii() else None

    def character(self, char: str) -> str:
        return say_as.character(char)

    def in_formula(self, english: str) -> str:
        return english
