"""The reading rules, a file for each family. The first rule that reads a place wins."""

from voicekit.text.rules import (
    abbreviations,
    addresses,
    codes,
    dates,
    money,
    numbers,
    roman,
    symbols,
    times,
    units,
    web,
    words,
)
from voicekit.text.rules.rule import Table

ENGLISH = Table(
    [
        *web.RULES,
        *dates.RULES,
        *times.RULES,
        *money.RULES,
        *codes.RULES,
        *addresses.RULES,
        *units.RULES,
        *numbers.RULES,
        *roman.RULES,
        *abbreviations.RULES,
        *symbols.RULES,
        *words.RULES,
    ]
)
OTHER_LANGUAGES = Table(words.AS_WRITTEN)
