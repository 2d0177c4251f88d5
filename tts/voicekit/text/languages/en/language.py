"""English, behind the interface of a language."""

import functools

from voicekit.text.engine.context import Kind
from voicekit.text.engine.rule import Table
from voicekit.text.languages import other_scripts
from voicekit.text.languages.en import (
    abbreviations,
    addresses,
    between,
    codes,
    dates,
    letter_codes,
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
from voicekit.text.pronunciation import dictionary, homographs, sounds
from voicekit.types import Sound

MONTH_FIRST_REGIONS = ("", "US", "CA", "PH", "PR", "GU", "VI", "AS", "MP", "UM")

_IN_ORDER = (
    *(
        web.RULES,
        phones.RULES,
        [codes.ANNOUNCED, letter_codes.RULE],
        dates.RULES,
        weekdays.RULES,
        times.RULES,
    ),
    *(money.RULES, medicine.RULES, addresses.RULES, codes.RULES, slashes.RULES, units.RULES),
    *(numbers.RULES, roman.RULES, abbreviations.RULES, between.RULES, symbols.RULES),
    *([other_scripts.rule()], plain_words.RULES),
)


@functools.lru_cache(maxsize=4096)
def _known(reading: str) -> tuple[Sound, ...]:
    return sounds.known(reading, homographs.senses())


class English(EnglishStops):
    """The first rule that reads a place wins."""

    rules = Table([rule for family in _IN_ORDER for rule in family])
    footnote = "Footnote"
    names_signs, clause_openers, number_words = True, words.clause_openers, words.numbers

    def __init__(self, region: str = "") -> None:
        self.day_first = region not in MONTH_FIRST_REGIONS
        if region == "IN":
            self.rules = Table([money.CRORES, *self.rules.rules])

    def is_common_word(self, word: str) -> bool:
        return dictionary.is_word(word) and word not in sounds.names()

    def list_number(self, digits: str) -> str:
        return say.cardinal(digits)

    def sounds(self, reading: str, kind: Kind) -> tuple[Sound, ...]:
        if kind in (Kind.LETTER, Kind.CODE, Kind.MIXED):
            return sounds.spelled(reading)
        return _known(reading) if kind in (Kind.WORD, Kind.CAPITALS) else sounds.letter_z(reading)

    def given_sounds(self, reading: str, spelled: bool) -> tuple[Sound, ...]:
        return sounds.spelled(reading) if spelled else sounds.respelled(reading)

    def has_homograph(self, reading: str, kind: Kind) -> bool:
        return kind in (Kind.WORD, Kind.CAPITALS) and homographs.occur_in(reading)

    def say_as(self, kind: str, form: str, text: str) -> str | None:
        if kind == "nato":
            return say_as.nato(text)
        if kind not in say_as.READERS:
            return super().say_as(kind, form, text)
        if kind == "date" and self.day_first:
            return say_as.date(text, form, "dmy")
        return say_as.READERS[kind](text, form) if text.replace("−", "-").isascii() else None

    def character(self, char: str) -> str:
        return say_as.character(char)

    def in_formula(self, english: str) -> str:
        return english
