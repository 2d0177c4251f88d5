"""The words for URLs, mail addresses, file names and paths."""

import regex

from voicekit.text.languages import web
from voicekit.text.languages.en import say
from voicekit.text.languages.en.capitals import has_no_vowel
from voicekit.text.languages.en.vocabulary import tables, words


def spell_out(address: str) -> str:
    """Words as words, digits one by one, and each sign by its name."""
    parts = []
    for part in regex.findall(r"\p{L}+|.", address):
        if part.isalpha():
            spelled = has_no_vowel(part) or part.lower() in words.spelled_in_address or part == "a"
            parts.append(say.letters(part) if spelled else part)
        else:
            parts.append(tables.address_signs.get(part) or say.digits(part))
    return say.phrase(*parts)


RULES = web.rules(lambda m, c: spell_out(web.without_scheme(m[0])), web.words.domains)
