"""The words for URLs, mail addresses, file names and paths."""

import regex

from voicekit.text.languages import web
from voicekit.text.languages.en import capitals, say
from voicekit.text.languages.en.vocabulary import tables, words
from voicekit.text.pronunciation import dictionary


def spell_out(address: str) -> str:
    """Words as words, digits one by one, and each sign by its name."""
    first, *rest = regex.findall(r"\p{L}+|.", address) or [""]
    return say.phrase(_first_part(first), *map(_part, rest))


def _first_part(part: str) -> str:
    """A word is read as it is anywhere, since it may have been said before its dot was known."""
    if part.isupper() and len(part) > 1:
        return capitals.read(part)
    return part if len(part) > 1 and dictionary.is_word(part) else _part(part)


def _part(part: str) -> str:
    if not part.isalpha():
        return tables.address_signs.get(part) or say.digits(part)
    spelled = capitals.has_no_vowel(part) or part.lower() in words.spelled_in_address or part == "a"
    return say.letters(part) if spelled else part


RULES = web.rules(lambda m, c: spell_out(web.without_scheme(m[0])), web.words.domains)
