"""The reading rules, a file for each family. The first rule that reads a place wins."""

from voicekit.text.rules import (
    abbreviations,
    addresses,
    between,
    codes,
    dates,
    medicine,
    money,
    numbers,
    other_languages,
    phones,
    roman,
    slashes,
    symbols,
    times,
    units,
    web,
    weekdays,
    words,
)
from voicekit.text.rules.rule import Table

ENGLISH = Table(
    [
        *web.RULES,
        *phones.RULES,
        codes.ANNOUNCED,
        *dates.RULES,
        *weekdays.RULES,
        *times.RULES,
        *money.RULES,
        *medicine.RULES,
        *addresses.RULES,
        *codes.RULES,
        *slashes.RULES,
        *units.RULES,
        *numbers.RULES,
        *roman.RULES,
        *abbreviations.RULES,
        *between.RULES,
        *symbols.RULES,
        *words.RULES,
    ]
)
OTHER_LANGUAGES = Table(other_languages.RULES)
