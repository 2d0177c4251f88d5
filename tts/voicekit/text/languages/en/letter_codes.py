"""Capitals with no digit that identify something, such as the booking ZOTRAM."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, NEXT_WORD, ODD_WORD, Rule
from voicekit.text.languages.en import capitals, codes, evidence
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.pronunciation import dictionary, sounds

BOOKING_CODE_LETTERS = 6  # as all airlines have it

_ORDINARY = capitals.ORDINARY | words.code | words.record | words.cards | words.stressed


def _is_word(letters: str) -> bool:
    lower = letters.lower()
    if lower in _ORDINARY or letters in words.acronyms or lower in sounds.names():
        return True
    return len(letters) > 3 and dictionary.is_word(letters)


def _is_stressed(word: str, following: str) -> bool:
    """Whether a word after "code" speaks of the code, as in "the code is EXPIRED"."""
    inflected = (
        word.endswith(("ED", "ING", "LY", "ABLE", "IBLE")) or word.lower() in words.not_plurals
    )
    return inflected or word.lower() in _ORDINARY - words.short or following in words.determiners


def _read(match: Match, context: Context) -> str | None:
    letters, following = match[0], match["next"] or ""
    if letters in context.codes:
        return codes.spelled(letters)
    beside_capitals = len(following) > 1 and following.isupper() and _is_word(following)
    shouting = beside_capitals or (context.shouted and context.last.isupper())
    if all(map(_is_word, letters.split("-"))):
        named = evidence.introducer(context) in words.spelled_as_words
        is_code = named and not shouting and not _is_stressed(letters, following)
    elif evidence.identifier(context) in (Kind.CODE, Kind.RECORD) or match["code"]:
        is_code = len(letters) > 3
    else:
        is_code = len(letters) == BOOKING_CODE_LETTERS and letters.isalpha() and not shouting
    return codes.spelled(letters) if is_code else None


_CODE_FOLLOWS = r"(?=(?P<code>(?:,|,? (?:and|or)) (?=[A-Z\d]*\d)(?=[A-Z\d]*[A-Z])[A-Z\d]{5})?)"
RULE = Rule(
    Kind.CODE,
    rf"[A-Z]{{3,}}+(?:-[A-Z]{{2,}}+)*+{END}(?![-_'’]\w){_CODE_FOLLOWS}{NEXT_WORD}",
    _read,
    at=[ODD_WORD],
)
